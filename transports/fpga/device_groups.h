/* The part of a device that grants groups of the collectives application. The rules of device.h
 * hold here too. */
#ifndef STRATA_TRANSPORTS_FPGA_DEVICE_GROUPS_H
#define STRATA_TRANSPORTS_FPGA_DEVICE_GROUPS_H

#include "transports/fpga/device.h"

struct strata_fpga_group {
    uint32_t index;
    uint32_t key; /* of its boxes */
    void *page;   /* the device's own affair */
};

struct strata_fpga_group_ops {
    /* The group's messages count in the queue's status, and its results go to that line, from 1, of
     * the queue's first page. EOPNOTSUPP if the card has another application, or none. A queue with
     * groups closes them as it closes. */
    int (*open)(struct strata_fpga_device *device, const struct strata_fpga_queue *queue,
                uint32_t line, struct strata_fpga_group *group);
    void (*close)(struct strata_fpga_device *device, struct strata_fpga_group *group);

    /* Writes to the group's page, as `ring` does to a queue's. */
    void (*write)(struct strata_fpga_device *device, const struct strata_fpga_group *group,
                  uint32_t offset, uint64_t value);
    /* It may be from before the latest writes. */
    int (*report)(struct strata_fpga_device *device, const struct strata_fpga_group *group,
                  struct strata_nic_group_report *report);
};

#endif
