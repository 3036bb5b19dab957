/* The operations of a queue that leave the driver something to do when they complete: to copy out
 * a result, to free a piece of the bounce ring, or to release a caller. Each has a ticket, which
 * picks its receipt. The caller holds the queue's lock. */
#ifndef STRATA_TRANSPORTS_FPGA_LEDGER_H
#define STRATA_TRANSPORTS_FPGA_LEDGER_H

#include "transports/fpga/queue.h"

enum {
    FPGA_LEDGER_ENTRIES = STRATA_NIC_RECEIPTS - 1,
    FPGA_BOUNCE_PIECE = 32 * 1024, /* the most that one entry takes of the bounce ring */
};

struct fpga_entry {
    void *dest;          /* NULL if there is nothing to copy out */
    char *bytes;         /* its piece of the bounce ring, or where the card puts a small result */
    uint64_t bounce_end; /* the ring is free up to here once this entry is gone */
    ptrdiff_t dest_stride;
    uint32_t block_size; /* 0, or `dest` takes the bytes in blocks of this size */
    uint32_t size;
    uint16_t channel;
    uint8_t receipt; /* 0: it is known to be complete only when the whole queue is */
    bool is_settled;
};

struct fpga_ledger {
    struct fpga_queue *queue;
    uint64_t oldest; /* tickets */
    uint64_t next;
    struct {
        char *base; /* NULL until it is needed */
        struct strata_fpga_memory memory;
        uint64_t taken; /* bytes, ever */
        uint64_t freed;
    } bounce;
    struct fpga_entry entries[FPGA_LEDGER_ENTRIES];
};

struct fpga_claim {
    uint16_t channel;
    void *dest;
    size_t size;
    size_t block_size;
    ptrdiff_t dest_stride;
    bool needs_bounce;
    bool needs_line; /* for a GET_LINE */
    bool lacks_receipt;
};

/* Adds an entry, waiting for room if need be. Post its descriptor before any other call. */
const struct fpga_entry *strata_fpga_ledger_add(struct fpga_ledger *ledger,
                                                struct fpga_claim claim);

/* The entry's piece of the bounce ring, as a descriptor names it. */
struct strata_nic_transfer strata_fpga_ledger_transfer(const struct fpga_ledger *ledger,
                                                       const struct fpga_entry *entry);

/* Waits for the entries from ticket `first` to the newest, and lets go of the lock meanwhile. */
void strata_fpga_ledger_await(struct fpga_ledger *ledger, uint64_t first);

/* Completes everything in the queue. */
void strata_fpga_ledger_drain(struct fpga_ledger *ledger);

bool strata_fpga_ledger_open_bounce(struct fpga_ledger *ledger, struct strata_reason *why);
void strata_fpga_ledger_close(struct fpga_ledger *ledger);

#endif
