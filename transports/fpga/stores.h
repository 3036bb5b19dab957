/* Sends a scalar put as one store to a window of the card's BAR, where that is faster than a
 * descriptor. The caller holds the queue's lock.
 *
 * The two paths keep no order with each other. So a put that a fence has placed after an
 * outstanding descriptor is a descriptor too, and a descriptor waits for the stores that a fence
 * has placed before it. */
#ifndef STRATA_TRANSPORTS_FPGA_STORES_H
#define STRATA_TRANSPORTS_FPGA_STORES_H

#include "transports/fpga/queue.h"

struct fpga_stores {
    struct fpga_queue *queue;
    bool is_open;
    bool has_run_dry;    /* of credits, since the queue was last idle */
    uint16_t made;       /* what the status will count up to */
    uint64_t oldest_era; /* of those that may be outstanding; 0 if none is */
    unsigned refusals;   /* puts that are still to go as descriptors */
    unsigned aimed;      /* panes */
    unsigned next_pane;
    uint64_t aims[STRATA_NIC_WINDOW_PANES];
};

/* Takes a window if the card has one left. It goes with the queue. */
void strata_fpga_stores_open(struct fpga_stores *stores);

/* Returns false if the put must go as a descriptor. */
bool strata_fpga_stores_try(struct fpga_stores *stores, struct strata_nic_head head,
                            const void *source, size_t size);

/* Call this before posting a descriptor. */
void strata_fpga_stores_honour_fences(struct fpga_stores *stores);

uint16_t strata_fpga_stores_outstanding(const struct fpga_stores *stores);

/* Waits until every store is visible. */
void strata_fpga_stores_drain(struct fpga_stores *stores);

#endif
