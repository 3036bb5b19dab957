/* What transport.h calls a channel is here a stream, since on the card a channel joins two nodes.
 * Each context gets a stream of its own while the PE's share of the card's queues lasts. */
#ifndef STRATA_TRANSPORTS_FPGA_STREAMS_H
#define STRATA_TRANSPORTS_FPGA_STREAMS_H

#include "transports/fpga/ledger.h"
#include "transports/fpga/stores.h"
#include "transports/fpga/twins.h"
#include "transports/fpga/unfenced.h"
#include "transports/transport.h"

struct fpga_stream {
    struct fpga_queue queue;
    bool has_loopback; /* an atomic on this node may be under way */
    unsigned users;
    struct fpga_twins twins;
    struct fpga_stores stores;
    struct fpga_unfenced puts, atomics; /* apart, since atomics keep their order anyway */
    struct fpga_ledger ledger;
};

static inline struct fpga_stream *strata_fpga_stream_of(struct strata_channel *channel)
{
    return (struct fpga_stream *)channel;
}

/* Opens the first stream, so that a context can always be had. Failure is fatal. */
void strata_fpga_streams_open(void);
void strata_fpga_streams_close(void);

/* Streams are numbered from 0 and stay until the end. NULL past the last. */
struct fpga_stream *strata_fpga_stream_at(size_t number);

struct strata_channel *strata_fpga_stream_acquire(bool exclusive);
void strata_fpga_stream_release(struct strata_channel *channel);

#endif
