/* One of the card's queues: writes descriptors to its ring, and waits on its status. The caller
 * holds the queue's lock, except where a function says otherwise. */
#ifndef STRATA_TRANSPORTS_FPGA_QUEUE_H
#define STRATA_TRANSPORTS_FPGA_QUEUE_H

#include "base/wait.h"
#include "transports/fpga/device.h"

#include <pthread.h>

struct fpga_queue {
    pthread_mutex_t lock;
    struct strata_fpga_queue granted;
    uint64_t era;      /* from 1; each fence begins the next */
    uint64_t busy_era; /* in which it was last given a descriptor with none outstanding */
    uint32_t posted;   /* what the status will count up to */
    uint16_t tail;
    uint16_t rung; /* the tail that the card knows */
    unsigned batches;
    bool is_batching; /* descriptors wait in the ring until there are many, or somebody rings */
};

/* Half of a line. Most descriptors are one of these, and a put with a signal is two. */
struct fpga_request {
    struct strata_nic_head head;
    union {
        struct strata_nic_transfer transfer;
        struct strata_nic_operands operands;
        uint8_t data[STRATA_NIC_SIGNAL_INLINE_BYTES];
    };
};

union fpga_descriptor {
    struct fpga_request requests[2];
    struct {
        struct strata_nic_head head;
        uint8_t data[STRATA_NIC_INLINE_BYTES];
    } inline_put;
    struct {
        struct fpga_request first;
        struct strata_nic_strides strides;
    } strided;
};

/* These two need no lock. `flags` are STRATA_NIC_QUEUE_*. */
bool strata_fpga_queue_open(struct fpga_queue *queue, unsigned flags, struct strata_reason *why);
void strata_fpga_queue_close(struct fpga_queue *queue);

/* Posts the first `size` bytes of the descriptor, waiting for room if need be. Its `op` may have
 * any of STRATA_NIC_ORDER_*. */
void strata_fpga_queue_post(struct fpga_queue *queue, const union fpga_descriptor *descriptor,
                            size_t size);

/* Tells the card of what a batch has held back. Every wait does this. */
void strata_fpga_queue_ring(struct fpga_queue *queue);

/* Needs no lock. `error_channel` is filled in only with an error. */
struct strata_nic_status strata_fpga_queue_status(const struct fpga_queue *queue);

/* These two need no lock. The second returns the new era. */
static inline uint64_t strata_fpga_queue_era(const struct fpga_queue *queue)
{
    return __atomic_load_n(&queue->era, __ATOMIC_RELAXED);
}

static inline uint64_t strata_fpga_queue_begin_era(struct fpga_queue *queue)
{
    return __atomic_add_fetch(&queue->era, 1, __ATOMIC_RELAXED);
}

static inline struct strata_nic_receipt *strata_fpga_queue_receipt(const struct fpga_queue *queue,
                                                                   unsigned number)
{
    return (struct strata_nic_receipt *)queue->granted.memory + number;
}

/* A wait for the card:
 *
 *     struct fpga_wait wait = strata_fpga_wait_begin(queue);
 *     while (!condition && strata_fpga_wait_step(&wait)) continue;
 */
struct fpga_wait {
    struct fpga_queue *queue;
    struct strata_nic_status status; /* read before the condition was last tested */
    bool shares_queue;               /* set this to let other threads post meanwhile */
    uint64_t nap_ns;                 /* set this to wait for something that raises no interrupt */
    struct strata_wait polling;
};

static inline struct fpga_wait strata_fpga_wait_begin(struct fpga_queue *queue)
{
    return (struct fpga_wait){.queue = queue, .status = strata_fpga_queue_status(queue)};
}

/* An error is fatal, unless the job is ending; then this returns false. */
bool strata_fpga_wait_step(struct fpga_wait *wait);

/* Whether this thread is in a wait that has rung the queue and holds its lock. Needs no lock. */
bool strata_fpga_queue_is_held_in_wait(const struct fpga_queue *queue);

/* Waits until all that was posted is visible. The card counts completions in any order, so no
 * other thread may post meanwhile. */
void strata_fpga_queue_drain(struct fpga_queue *queue);

#endif
