/* How a process talks to the simulator: requests over a local socket, where the kernel driver has
 * ioctls, and a ring in shared memory, where the card has doorbell pages. C and C++ include this.
 */
#ifndef STRATA_TRANSPORTS_FPGA_SIMULATED_PROTOCOL_H
#define STRATA_TRANSPORTS_FPGA_SIMULATED_PROTOCOL_H

#include "transports/fpga/device_types.h"

/* The socket has an abstract name, so no file is left: this, then "UID.JOB.RANDOM". JOB is the
 * process ID of the PE that started the simulator. */
#define STRATA_SIM_NAME_PREFIX "strata-cardsim."

/* Of each card, as on an Alveo U50. Only what is touched takes up room. */
#define STRATA_SIM_MEMORY_BYTES (UINT64_C(8) << 30)

enum {
    STRATA_SIM_OWNER_SOCKET = 3, /* the simulator's descriptor for the PE that starts it */
    STRATA_SIM_WRITES = 1024,
    STRATA_SIM_GROUP_PAGES = 1 << 16, /* as the queue of a write: its offset is in the BAR */
};

struct strata_sim_address {
    char name[64];
    struct strata_fpga_secret secret;
};

/* The simulator's one message to the PE that starts it. */
struct strata_sim_greeting {
    struct strata_sim_address address;
    char failure[400]; /* empty, or "cause; remedy" */
};

/* The first request is OBSERVE or ATTACH, and an observer may make only the next three and
 * SURVEY_MEMORY. The rest are as in device.h. */
enum strata_sim_call {
    STRATA_SIM_OBSERVE,
    STRATA_SIM_READ_COUNTERS,
    STRATA_SIM_INSPECT_QUEUE,
    STRATA_SIM_INSPECT_CHANNEL,
    STRATA_SIM_ATTACH, /* the reply brings the file of a strata_sim_doorbells */
    STRATA_SIM_JOIN,
    STRATA_SIM_RESERVE_CHANNELS,
    STRATA_SIM_OPEN_CHANNEL,
    STRATA_SIM_CLOSE_CHANNEL,
    STRATA_SIM_REGISTER, /* brings the file that holds the memory */
    STRATA_SIM_DEREGISTER,
    STRATA_SIM_OPEN_QUEUE, /* the reply brings the file of the queue's memory */
    STRATA_SIM_CLOSE_QUEUE,
    STRATA_SIM_LEAVE,
    STRATA_SIM_WAKE, /* has no reply */
    STRATA_SIM_OPEN_STORE_WINDOW,
    STRATA_SIM_SURVEY_MEMORY,
    STRATA_SIM_ALLOCATE_MEMORY,
    STRATA_SIM_MAP_MEMORY, /* the reply brings the file of the block */
    STRATA_SIM_OPEN_GROUP,
    STRATA_SIM_CLOSE_GROUP,
    STRATA_SIM_REPORT_GROUP,
};

struct strata_sim_range {
    uint64_t file_offset;
    uint64_t size;
};

struct strata_sim_group {
    uint32_t index;
    uint32_t key;
};

struct strata_sim_request {
    uint32_t call;
    uint32_t number; /* a card, index, count, key, ring order or set of rights */
    union {
        struct strata_fpga_secret secret;
        struct strata_fpga_peer peer;
        struct strata_sim_range range;
        uint32_t queue_flags;
        uint32_t result_line;
    };
};

struct strata_sim_reply {
    int32_t error;
    uint32_t number; /* of cards, or a queue's index */
    union {
        struct strata_fpga_card_info info;
        struct strata_fpga_counters counters;
        struct strata_nic_queue_report queue;
        struct strata_nic_channel_report channel;
        struct strata_fpga_channels channels;
        struct strata_fpga_memory memory;
        struct strata_fpga_memory_use memory_use;
        struct strata_sim_group group;
        struct strata_nic_group_report group_report;
    };
};

struct strata_sim_write {
    uint32_t queue;
    uint32_t offset; /* in its doorbell page, or its window */
    uint32_t size;   /* 8 or a line; a store may be shorter */
    uint32_t is_store;
    uint8_t data[STRATA_NIC_LINE_BYTES];
};

/* Before it sleeps, the simulator sets `is_asleep` and looks at `written` again. A process that
 * finds it set after raising `written` clears it and sends WAKE. */
struct strata_sim_doorbells {
    uint32_t written;
    uint32_t is_asleep;
    struct strata_sim_write writes[STRATA_SIM_WRITES];
    uint32_t taken;
};

#endif
