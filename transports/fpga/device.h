/* A card as an unprivileged process sees it: what a kernel driver grants, and no more. The PCIe
 * device and the simulator each implement this, and the same user-space driver runs on both.
 *
 * A function that returns an int gives 0 or an errno value: ENOSPC where the card has no more of
 * what was asked for, ENOMEM where RLIMIT_MEMLOCK is too low, EFAULT for memory that cannot be
 * pinned, and ENODEV once the card is gone; card.c words these and a few rarer ones. Any thread may
 * call any function, but calls of `ring` and `push` for one queue do not overlap. All that a
 * process holds is taken back when it ends.
 *
 * A flag that needs an option which `info` does not list gives EINVAL. */
#ifndef STRATA_TRANSPORTS_FPGA_DEVICE_H
#define STRATA_TRANSPORTS_FPGA_DEVICE_H

#include "base/message.h"
#include "transports/fpga/device_types.h"

struct strata_fpga_queue {
    uint32_t index;
    uint32_t ring_order;
    char *memory;    /* the page of status and receipts, then the ring; zero at first */
    void *doorbells; /* these two are the device's own affair */
    void *store_window;
};

/* An implementation puts this first in a structure of its own. */
struct strata_fpga_device {
    const struct strata_fpga_device_ops *ops;
    struct strata_fpga_card_info info;
};

struct strata_fpga_device_ops {
    /* Leaves the domain, gives back all that the process holds, and frees the device. */
    void (*close)(struct strata_fpga_device *device);

    /* These three need no domain. A queue or channel that is closed reports zeros, and one that is
     * another user's gives EPERM. */
    int (*read_counters)(struct strata_fpga_device *device, struct strata_fpga_counters *counters);
    int (*inspect_queue)(struct strata_fpga_device *device, uint32_t index,
                         struct strata_nic_queue_report *report);
    int (*inspect_channel)(struct strata_fpga_device *device, uint32_t index,
                           struct strata_nic_channel_report *report);

    /* Joins this user's protection domain with that secret, which is created if there is none. It
     * lasts until its last member leaves. Call this once, before any of the rest. */
    int (*join)(struct strata_fpga_device *device, const struct strata_fpga_secret *secret);

    /* Channels belong to the domain: any member's queue may use them, and they go when it does. */
    int (*reserve_channels)(struct strata_fpga_device *device, uint32_t count,
                            struct strata_fpga_channels *channels);
    int (*open_channel)(struct strata_fpga_device *device, uint32_t index,
                        const struct strata_fpga_peer *peer);
    /* For good: a channel is opened once for each time that it is reserved. */
    int (*close_channel)(struct strata_fpga_device *device, uint32_t index);

    /* Any address and size but 0. The simulator takes only shared mappings of files, memfds
     * included. Once deregister_memory returns, the card no longer touches the memory. */
    int (*register_memory)(struct strata_fpga_device *device, void *base, size_t size,
                           unsigned rights, struct strata_fpga_memory *memory);
    int (*deregister_memory)(struct strata_fpga_device *device, uint32_t key);

    /* With STRATA_NIC_OPTION_CARD_MEMORY. A survey needs no domain. A block is whole pages of
     * zeros, comes registered, and is freed by deregister_memory; ENOMEM means that there is no
     * room. Any member of the domain may map it, over `address`. Loads and stores there keep their
     * order, with doorbells too. Once the block is freed, no mapping of it reaches the card's
     * memory. */
    int (*survey_memory)(struct strata_fpga_device *device, struct strata_fpga_memory_use *use);
    int (*allocate_memory)(struct strata_fpga_device *device, size_t size, unsigned rights,
                           struct strata_fpga_memory *memory);
    int (*map_memory)(struct strata_fpga_device *device, uint32_t key, void *address, size_t size);
    /* Returns when the card has taken the caller's earlier stores to its memory, so that whatever
     * reads there later sees them. NULL where a store takes effect at once. */
    void (*await_stores)(struct strata_fpga_device *device, const struct strata_fpga_queue *queue);

    /* `flags` are STRATA_NIC_QUEUE_*: a service mode and an order of completion. */
    int (*open_queue)(struct strata_fpga_device *device, uint32_t ring_order, unsigned flags,
                      struct strata_fpga_queue *queue);
    void (*close_queue)(struct strata_fpga_device *device, struct strata_fpga_queue *queue);

    /* These write 8 bytes and a line at `offset` in the queue's doorbell page. The card sees them
     * soon, in the order of the calls, and after the caller's earlier stores to memory. */
    void (*ring)(struct strata_fpga_device *device, const struct strata_fpga_queue *queue,
                 uint32_t offset, uint64_t value);
    void (*push)(struct strata_fpga_device *device, const struct strata_fpga_queue *queue,
                 uint32_t offset, const void *line);

    /* With STRATA_NIC_OPTION_LOAD_STORE: gives the queue one of the card's windows, which closes
     * with it. A store is of 1, 2, 4 or 8 aligned bytes, and keeps order as `ring` does. */
    int (*open_store_window)(struct strata_fpga_device *device, struct strata_fpga_queue *queue);
    void (*store)(struct strata_fpga_device *device, const struct strata_fpga_queue *queue,
                  uint32_t offset, uint64_t value, size_t size);

    /* For a caller that has rung DOORBELL_ARM with `completed`. Returns at once if the queue's
     * status has another count or an error. Else it sleeps until the card interrupts, or the time
     * is up, which is no error. It may wake early. */
    int (*sleep)(struct strata_fpga_device *device, const struct strata_fpga_queue *queue,
                 uint32_t completed, uint64_t timeout_ns);

    /* See device_groups.h. NULL if the kernel has none to grant. */
    const struct strata_fpga_group_ops *groups;
};

/* The machine's PCIe cards are numbered from 0. Opening one gives NULL on failure. */
int strata_fpga_pci_count(void);
struct strata_fpga_device *strata_fpga_pci_open(int number, struct strata_reason *why);

#endif
