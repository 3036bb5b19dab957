/* The environment variables: one table defines, parses and documents them. */
#ifndef STRATA_BASE_SETTINGS_H
#define STRATA_BASE_SETTINGS_H

#include "base/message.h"
#include "base/text.h"

#include <stdio.h>

#define STRATA_SETTING_UNSET SIZE_MAX
#define STRATA_PARTITION_SETTING "SYMMETRIC_PARTITION"

enum strata_offload {
    STRATA_OFFLOAD_AUTO,
    STRATA_OFFLOAD_NONE,
    STRATA_OFFLOAD_RMA,
    STRATA_OFFLOAD_ALL
};

enum strata_wait_policy { STRATA_WAIT_AUTO, STRATA_WAIT_SPIN, STRATA_WAIT_YIELD };
enum strata_fpga_port { STRATA_BOTH_PORTS, STRATA_PORT_0, STRATA_PORT_1 };

/* A text has length 0 where its variable is not set. */
struct strata_settings {
    size_t symmetric_size; /* or STRATA_SETTING_UNSET */
    bool version;
    bool info;
    bool debug;
    bool warn_when_full;
    bool check;
    struct strata_text memory_kinds;
    struct strata_text profile;
    struct strata_text fam_pool;
    struct strata_text transport;
    struct strata_text fpga_pcap;
    struct strata_text fpga_faults;
    struct strata_text fpga_waves;
    struct strata_text fpga_without;
    enum strata_fpga_port fpga_port;
    bool fpga_counters;
    bool fpga_collectives;
    enum strata_offload network_offload;
    enum strata_wait_policy wait_policy;
    int virtual_nodes; /* or 0 */
    int peer_timeout;  /* seconds; 0 waits for ever */
};
extern struct strata_settings strata_settings;

bool strata_settings_read(struct strata_reason *why);

/* Warns of each variable whose name is one typo away from a setting's. */
void strata_settings_suggest(void);

void strata_settings_describe(FILE *out);

/* What follows SHMEM_ or SMA_ in a variable's name; NULL if it starts with neither. */
const char *strata_settings_stem(const char *name);

#endif
