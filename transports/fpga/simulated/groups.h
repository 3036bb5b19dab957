/* The simulated device's groups. */
#ifndef STRATA_TRANSPORTS_FPGA_SIMULATED_GROUPS_H
#define STRATA_TRANSPORTS_FPGA_SIMULATED_GROUPS_H

#include "transports/fpga/device_groups.h"
#include "transports/fpga/simulated/protocol.h"

extern const struct strata_fpga_group_ops strata_sim_group_ops STRATA_HIDDEN;

/* What they need of the rest of the device. `result` receives the reply's content. */
int strata_sim_call(struct strata_fpga_device *device, struct strata_sim_request request,
                    void *result, size_t size);
void strata_sim_write(struct strata_fpga_device *device, struct strata_sim_write write,
                      const void *data);

#endif
