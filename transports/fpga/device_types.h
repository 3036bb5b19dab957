/* The plain values that pass between a process and its device. The simulator includes this too. */
#ifndef STRATA_TRANSPORTS_FPGA_DEVICE_TYPES_H
#define STRATA_TRANSPORTS_FPGA_DEVICE_TYPES_H

#include "gateware/abi/strata_nic_abi.h"

struct strata_fpga_secret {
    uint8_t bytes[16];
};

struct strata_fpga_card_info {
    char name[48]; /* for people, such as a device's path */
    uint64_t mac;
    uint32_t ip;
    uint32_t queues;
    uint32_t channels;
    uint32_t regions;
    uint32_t state_bytes;
    uint32_t mtu_order;
    uint32_t tick_cycles;
    uint32_t give_up_ticks;
    uint32_t options; /* STRATA_NIC_OPTION_*: those that the card has and its kernel can grant */
    uint32_t network; /* STRATA_NIC_NETWORK_* */
    uint8_t ports[2]; /* STRATA_NIC_PORT_*, as the device was opened */
};

struct strata_fpga_counters {
    uint64_t cycles;
    uint64_t values[STRATA_NIC_COUNTER_COUNT];
};

/* How descriptors name registered memory. */
struct strata_fpga_memory {
    uint64_t address; /* of the first byte */
    uint32_t key;
};

/* Of the card's own memory. The counts are the ABI's. */
struct strata_fpga_memory_use {
    uint64_t bytes;
    uint64_t free;
    uint64_t failed_reads;
    uint64_t lost_writes;
};

/* Consecutive channels. The Nth has the index `first` + N, and `first_qp` + N on the wire. With
 * STRATA_NIC_OPTION_ORDERING, an even number of them start at an even index, and so are twins. */
struct strata_fpga_channels {
    uint32_t first;
    uint32_t first_qp;
};

/* The other end of a channel. The device makes it a loopback channel if `ip` is the card's own. */
struct strata_fpga_peer {
    uint64_t mac;
    uint32_t ip;
    uint32_t qp;
    uint32_t send_psn; /* ours; the peer expects it */
    uint32_t receive_psn;
    uint32_t flags; /* STRATA_NIC_CHANNEL_*, but not OPEN or LOOPBACK */
    uint32_t zero;  /* in place of padding, which would be sent uninitialised */
};

#endif
