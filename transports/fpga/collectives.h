/* Barriers and small reductions by the cards' collectives application. */
#ifndef STRATA_TRANSPORTS_FPGA_COLLECTIVES_H
#define STRATA_TRANSPORTS_FPGA_COLLECTIVES_H

#include "transports/offload.h"

extern const struct strata_offload_ops strata_fpga_collectives STRATA_HIDDEN;

/* Once every group is closed. */
void strata_fpga_collectives_close(void);

#endif
