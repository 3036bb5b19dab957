/* Writes to a group's page go through the ring of doorbells, and the rest are requests. */
#include "transports/fpga/simulated/groups.h"

static int open_group(struct strata_fpga_device *device, const struct strata_fpga_queue *queue,
                      uint32_t line, struct strata_fpga_group *group)
{
    const struct strata_sim_request request = {
        .call = STRATA_SIM_OPEN_GROUP, .number = queue->index, .result_line = line};
    struct strata_sim_group granted;
    int error = strata_sim_call(device, request, &granted, sizeof granted);
    *group = (struct strata_fpga_group){.index = granted.index, .key = granted.key};
    return error;
}

static void close_group(struct strata_fpga_device *device, struct strata_fpga_group *group)
{
    const struct strata_sim_request request = {.call = STRATA_SIM_CLOSE_GROUP,
                                               .number = group->index};
    strata_sim_call(device, request, NULL, 0);
}

static void write_page(struct strata_fpga_device *device, const struct strata_fpga_group *group,
                       uint32_t offset, uint64_t value)
{
    const struct strata_sim_write write = {.queue = STRATA_SIM_GROUP_PAGES,
                                           .offset = STRATA_NIC_GROUP_PAGES +
                                                     group->index * STRATA_NIC_PAGE_BYTES + offset,
                                           .size = sizeof value};
    strata_sim_write(device, write, &value);
}

static int report_group(struct strata_fpga_device *device, const struct strata_fpga_group *group,
                        struct strata_nic_group_report *report)
{
    const struct strata_sim_request request = {.call = STRATA_SIM_REPORT_GROUP,
                                               .number = group->index};
    return strata_sim_call(device, request, report, sizeof *report);
}

const struct strata_fpga_group_ops strata_sim_group_ops = {
    .open = open_group,
    .close = close_group,
    .write = write_page,
    .report = report_group,
};
