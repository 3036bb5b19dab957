/* Where twin channels lead to a node, one for each port, this picks the twin of each descriptor and
 * the least order that it needs. The caller holds the queue's lock.
 *
 * A channel keeps its own order. So only the first descriptor on a twin after a fence must be
 * strict, and only if the other twin has had work before that fence. */
#ifndef STRATA_TRANSPORTS_FPGA_TWINS_H
#define STRATA_TRANSPORTS_FPGA_TWINS_H

#include "transports/fpga/queue.h"

/* A descriptor's length has 32 bits. */
#define FPGA_LONGEST_PIECE STRATA_GIB

/* What a descriptor can do without. With neither, it goes on the stream's home twin, and so atomics
 * keep their order with no fence. */
enum fpga_freedom {
    FPGA_EITHER_TWIN = 1, /* such descriptors take turns */
    FPGA_BATCH_TWIN = 2,  /* whole batches take turns, so that their puts can share frames */
    FPGA_UNFENCED = 4,    /* no later fence covers it: it is a get, or its caller waits for it */
};

struct fpga_twins {
    const struct fpga_queue *queue;
    uint64_t settled_era; /* all that was posted in earlier ones is complete */
    unsigned home, turn;
    /* By node and twin: the era of its oldest descriptor that the other twin does not yet follow.
     * NULL if no node has twins. */
    uint64_t (*unfollowed)[2];
};

void strata_fpga_twins_open(struct fpga_twins *twins, const struct fpga_queue *queue,
                            unsigned home);
void strata_fpga_twins_close(struct fpga_twins *twins);

/* The descriptor names the first twin, and has no tag yet. */
void strata_fpga_twins_steer(struct fpga_twins *twins, union fpga_descriptor *descriptor,
                             unsigned freedoms);

uint16_t strata_fpga_twins_home(const struct fpga_twins *twins, uint16_t first);

/* The most that one descriptor should move of a transfer of `size` bytes. */
size_t strata_fpga_twins_piece(uint16_t channel, size_t size);

#endif
