/* The channels between a job's nodes. */
#ifndef STRATA_TRANSPORTS_FPGA_CHANNELS_H
#define STRATA_TRANSPORTS_FPGA_CHANNELS_H

#include "transports/fpga/device.h"

/* Collective. Joins the node's domain, whose first PE opens channels to every node, its own too,
 * and fills in the rest of strata_fpga_card. They may be used after the launcher's next exchange.
 */
void strata_fpga_card_connect(const struct strata_fpga_secret *domain);

#endif
