/* Programs read back what they have written with no fence between, though OpenSHMEM promises
 * nothing. Windows and twins would let the read pass, so one that may touch such bytes is fenced.
 * The caller holds the queue's lock. */
#ifndef STRATA_TRANSPORTS_FPGA_UNFENCED_H
#define STRATA_TRANSPORTS_FPGA_UNFENCED_H

#include "transports/fpga/queue.h"

/* Covers every write of one era, and perhaps more. */
struct fpga_unfenced {
    uint64_t era;
    uint64_t slices; /* a bit for each hash of channel and key */
    uint64_t first, end;
};

static inline uint64_t fpga_slice_bit(struct strata_nic_head head)
{
    return UINT64_C(1) << ((head.key + head.channel * 0x9e37U) * 0x9e3779b1U >> 26);
}

/* Call this after posting, since another thread may fence meanwhile. */
static inline void fpga_note_write(struct fpga_unfenced *writes, const struct fpga_queue *queue,
                                   struct strata_nic_head head, size_t size)
{
    uint64_t era = strata_fpga_queue_era(queue);
    if (writes->era != era) *writes = (struct fpga_unfenced){.era = era, .first = UINT64_MAX};
    writes->slices |= fpga_slice_bit(head);
    writes->first = strata_min(writes->first, head.address);
    writes->end = strata_max(writes->end, head.address + size);
}

static inline void fpga_follow(const struct fpga_unfenced *writes, struct fpga_queue *queue,
                               struct strata_nic_head head, size_t size)
{
    if (writes->era == strata_fpga_queue_era(queue) && (writes->slices & fpga_slice_bit(head)) &&
        head.address < writes->end && writes->first < head.address + size)
        strata_fpga_queue_begin_era(queue);
}

#endif
