/* The machines of a job, from --host or --hostfile, and how many PEs each one gets. */
#ifndef STRATA_OSHRUN_HOSTS_H
#define STRATA_OSHRUN_HOSTS_H

#include "tools/oshrun/options.h"

struct strata_host {
    char *name;
    int slots;
    int pes;
};

struct strata_hosts {
    struct strata_host *items; /* in the order given, each with at least one PE */
    int count;
    int pes;
};

/* Exits on bad input. */
struct strata_hosts strata_hosts_plan(const struct strata_options *options);

#endif
