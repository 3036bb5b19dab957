/* What the relay's files share. A port's lock covers the port, its links and its operations. */
#ifndef STRATA_TRANSPORTS_RELAY_STATE_H
#define STRATA_TRANSPORTS_RELAY_STATE_H

#include "transports/relay/relay.h"
#include "transports/relay/wire.h"

#include <pthread.h>
#include <string.h>

enum {
    /* The main port, and one for each of this many private contexts; further ones share. */
    RELAY_PORTS = 1 + 16,
    RELAY_BUFFER_BYTES = 8192,
    /* A transfer up to this size is copied, which frees its buffer at once. */
    RELAY_COPY_LIMIT = 2048,
    /* In the buffer of an offloaded get or atomic. */
    RELAY_RESULT_OFFSET = 2 * sizeof(uint64_t)
};

/* A message, or an operation that the fabric does itself. */
struct relay_op {
    struct strata_fabric_op fabric; /* first, so that a completion finds the rest */
    struct relay_op *next;          /* in an outbox or the free list */
    struct relay_op *next_in_flight, **in_flight_at;
    bool holds_quiet; /* a quiet must wait for it */
    bool is_awaited;  /* one does */
    bool was_seen;    /* by strata_port_has_old_op */
    unsigned *countdown;
    void *result; /* of an offloaded get or atomic */
    unsigned result_size;
    struct strata_fabric_buffer body;
    struct strata_fabric_memory *memory; /* of what follows */
    struct strata_wire_header header;
    _Alignas(8) char buffer[RELAY_BUFFER_BYTES];
};

/* A private copy of an address or a key. */
struct relay_blob {
    void *data;
    size_t size;
};

static inline struct relay_blob relay_blob_of(const void *data, size_t size)
{
    return (struct relay_blob){memcpy(strata_allocate(size, 1), data, size), size};
}

/* Where the next bytes of the replies belong. */
struct relay_result {
    void *dest;
    size_t size;
};

/* The conversation between one of this PE's ports and one of another's. */
struct relay_link {
    struct relay_port *port;
    struct relay_link *next_to_pe;
    int pe;
    unsigned peer_port;
    struct relay_blob peer_address;    /* of a port other than the main one */
    struct strata_fabric_link *fabric; /* opened at first use */

    uint32_t sent;
    uint32_t received;
    struct relay_early *early; /* messages that overtook others */

    struct relay_op *batch; /* being filled */
    size_t batch_results;   /* bytes that its reply will hold */
    struct relay_op *outbox, *outbox_last;
    uint32_t paced_batch; /* these three are for is_eager in gather.c */
    uint64_t last_batch_ns;
    unsigned burst;

    unsigned unconfirmed; /* requests since the last that asked for a reply */
    uint64_t asked;
    uint64_t answered;
    uint64_t goal; /* a quiet waits for this many answers */
    struct relay_result *results;
    size_t results_capacity, results_taken, results_given;

    bool is_busy; /* has a batch or an outbox */
    bool is_open; /* has requests that may not have taken effect */
    struct relay_link *next_busy, *next_open;

    uint32_t watched_received;
    unsigned silent_ticks;
};

struct relay_port {
    pthread_mutex_t lock;
    unsigned number;
    int channels;
    unsigned polled_visits; /* in a row; the background thread's own */
    bool was_polled; /* by the program, since the background thread last looked; needs no lock */
    struct strata_fabric_port *fabric;
    struct relay_link **links; /* by PE */
    struct relay_link *busy, *open;

    struct relay_slab *slabs;
    struct relay_op *free_ops;
    struct relay_op *in_flight;
    unsigned ops_in_flight;

    bool needs_flush; /* offloaded puts or atomics have been started since the last */
    unsigned unmet;   /* links and operations that a quiet waits for */
    uint64_t settled; /* how often that has come down to 0 */
};

struct strata_channel {
    struct relay_port *port;
    bool is_batching;
};

struct relay_host_name {
    char text[40];
};

struct strata_relay {
    const struct strata_fabric *fabric;
    struct strata_fabric_traits traits; /* what every PE's fabric can do */
    struct strata_transport_job job;
    uint64_t cookie;
    struct relay_blob *addresses;       /* of the main ports, by PE */
    struct relay_host_name *host_names; /* by PE, for messages */
    bool offloads_rma;
    bool offloads_atomics;
    struct relay_port ports[RELAY_PORTS];
    unsigned port_count;
};
extern struct strata_relay strata_relay STRATA_HIDDEN;

#define RELAY_MAIN_PORT (&strata_relay.ports[0])

#endif
