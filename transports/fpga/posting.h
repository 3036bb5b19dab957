/* The steps that every operation takes on its way to a stream's queue. */
#ifndef STRATA_TRANSPORTS_FPGA_POSTING_H
#define STRATA_TRANSPORTS_FPGA_POSTING_H

#include "transports/fpga/streams.h"
#include "transports/fpga/watchdog.h"

static inline struct fpga_stream *fpga_enter(struct strata_channel *channel)
{
    struct fpga_stream *stream = strata_fpga_stream_of(channel);
    pthread_mutex_lock(&stream->queue.lock);
    return stream;
}

static inline void fpga_leave(struct fpga_stream *stream)
{
    if (stream->queue.rung != stream->queue.tail) strata_fpga_watchdog_hurry();
    pthread_mutex_unlock(&stream->queue.lock);
}

/* The twins that a put or get of this many bytes may take. One of less than a packet stays at home,
 * where a fence after it is free, unless a session has asked for batches. */
static inline unsigned fpga_freedom_of(const struct fpga_stream *stream, size_t size)
{
    if (size >= STRATA_NIC_PAGE_BYTES) return FPGA_EITHER_TWIN;
    return stream->queue.is_batching ? FPGA_BATCH_TWIN : 0;
}

static inline void fpga_post(struct fpga_stream *stream, union fpga_descriptor *descriptor,
                             size_t size, unsigned freedoms)
{
    strata_fpga_stores_honour_fences(&stream->stores);
    strata_fpga_twins_steer(&stream->twins, descriptor, freedoms);
    strata_fpga_queue_post(&stream->queue, descriptor, size);
}

static inline void fpga_follow_writes(struct fpga_stream *stream, struct strata_nic_head head,
                                      size_t size)
{
    fpga_follow(&stream->puts, &stream->queue, head, size);
    fpga_follow(&stream->atomics, &stream->queue, head, size);
}

static inline struct fpga_request fpga_request_for(struct strata_nic_head head, uint8_t op,
                                                   size_t offset)
{
    head.op = op;
    head.address += offset;
    return (struct fpga_request){.head = head};
}

/* Gives the request a receipt, whose first `size` bytes go to `dest` unless that is NULL. */
static inline void fpga_add_receipt(struct fpga_stream *stream, struct fpga_request *request,
                                    void *dest, size_t size)
{
    const struct fpga_claim claim = {.channel = request->head.channel,
                                     .dest = dest,
                                     .size = size,
                                     .needs_line = request->head.op == STRATA_NIC_OP_GET_LINE};
    request->head.detail = strata_fpga_ledger_add(&stream->ledger, claim)->receipt;
}

/* Makes a piece of the bounce ring the request's local side, and returns that piece. */
static inline char *fpga_add_bounce(struct fpga_stream *stream, struct fpga_request *request,
                                    struct fpga_claim claim)
{
    claim.channel = request->head.channel;
    claim.needs_bounce = true;
    const struct fpga_entry *entry = strata_fpga_ledger_add(&stream->ledger, claim);
    request->head.detail = entry->receipt;
    request->transfer = strata_fpga_ledger_transfer(&stream->ledger, entry);
    return entry->bytes;
}

#endif
