/* Strided and interleaved-block transfers, for a card with STRATA_NIC_OPTION_STRIDES. */
#ifndef STRATA_TRANSPORTS_FPGA_STRIDED_H
#define STRATA_TRANSPORTS_FPGA_STRIDED_H

#include "transports/transport.h"

void strata_fpga_put_blocks(struct strata_channel *channel, const struct strata_target *target,
                            const char *source, const struct strata_blocks *blocks);
void strata_fpga_get_blocks(struct strata_channel *channel, const struct strata_target *target,
                            char *dest, const struct strata_blocks *blocks);

#endif
