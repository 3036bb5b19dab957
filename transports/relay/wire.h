/* The relay's messages. Every PE of a job has the same byte order. */
#ifndef STRATA_TRANSPORTS_RELAY_WIRE_H
#define STRATA_TRANSPORTS_RELAY_WIRE_H

#include <stdint.h>

enum strata_wire_type {
    STRATA_WIRE_HELLO,    /* the body is the address of the sender's port */
    STRATA_WIRE_BATCH,    /* the body is records */
    STRATA_WIRE_BULK_PUT, /* the body is data */
    STRATA_WIRE_BULK_GET,
    STRATA_WIRE_REPLY /* the body is what the request's gets and atomics fetched, in order */
};

struct strata_wire_header {
    uint64_t cookie; /* the job's secret; a message without it is dropped */
    uint32_t pe;
    uint16_t port;
    uint8_t type;
    uint8_t wants_reply;
    uint32_t sequence; /* on this link; messages take effect in this order */
    uint32_t window;   /* this and the next two are for bulk transfers */
    uint64_t offset;
    uint64_t size;
};

enum strata_wire_action { STRATA_WIRE_PUT, STRATA_WIRE_GET, STRATA_WIRE_UPDATE, STRATA_WIRE_FETCH };

/* Followed by a put's data, or by an atomic's operand and, for a compare-swap, its expected value.
 */
struct strata_wire_record {
    uint8_t action;
    uint8_t atomic_op;
    uint16_t size;
    uint32_t window;
    uint64_t offset;
};

#endif
