/* Reads SHMEM_FPGA_WITHOUT: the options that the simulated kernel keeps from a job. */
#ifndef STRATA_TRANSPORTS_FPGA_SIMULATED_HIDING_H
#define STRATA_TRANSPORTS_FPGA_SIMULATED_HIDING_H

#include "base/message.h"
#include "base/text.h"

struct strata_sim_hiding {
    unsigned options;
    int card; /* -1 for all */
};

bool strata_sim_read_hiding(struct strata_text text, int cards, struct strata_sim_hiding *hiding,
                            struct strata_reason *why);

#endif
