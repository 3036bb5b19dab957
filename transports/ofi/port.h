/* A port is an endpoint with its own completion queue, address vector and buffers. A link is an
 * entry in that vector. */
#ifndef STRATA_TRANSPORTS_OFI_PORT_H
#define STRATA_TRANSPORTS_OFI_PORT_H

#include "transports/ofi/request.h"

struct strata_fabric_link {
    struct strata_fabric_port *port;
    fi_addr_t address;
    int pe;
    SLIST_ENTRY(strata_fabric_link) in_port;

    /* For a provider that flushes by reading. */
    struct strata_fabric_key *probe_key;
    bool is_unflushed;
    bool is_probing;
    SLIST_ENTRY(strata_fabric_link) in_unflushed;
    struct strata_ofi_request probe;
};

struct strata_fabric_port {
    void *owner;
    struct fid_ep *endpoint;
    struct fid_cq *cq;
    struct fid_av *av;
    int descriptor; /* -1 if there is none to wait on */

    size_t in_flight;
    size_t in_flight_limit;
    struct strata_ofi_requests writes; /* puts, atomics, probes and flushes, oldest first */
    struct strata_ofi_requests others;
    SLIST_HEAD(, strata_fabric_link) links;
    SLIST_HEAD(, strata_fabric_link) unflushed;

    struct strata_ofi_pool receives; /* a free one is waiting to be posted */
    struct fi_context2 receive_contexts[STRATA_OFI_POOL_LIMIT];
    struct strata_ofi_pool small; /* these two are for staging */
    struct strata_ofi_pool large;

    struct strata_fabric_memory *probe_target;
    unsigned char *address;
    size_t address_size;
};

struct strata_fabric_port *strata_ofi_port_open(void *owner, struct strata_reason *why);
void strata_ofi_port_close(struct strata_fabric_port *port);
const void *strata_ofi_port_address(struct strata_fabric_port *port, size_t *size);
struct strata_fabric_link *strata_ofi_link_open(struct strata_fabric_port *port,
                                                const void *address, size_t size, int pe,
                                                struct strata_reason *why);

/* Not every provider guards its completion queue against overflow. */
static inline bool strata_ofi_port_is_full(const struct strata_fabric_port *port)
{
    return port->in_flight >= port->in_flight_limit;
}

/* progress.c. The first returns libfabric's code; buffers that must wait for room are no error. */
ssize_t strata_ofi_post_receives(struct strata_fabric_port *port);
bool strata_ofi_progress(struct strata_fabric_port *port);
bool strata_ofi_arm(struct strata_fabric_port *port, int *descriptor);

#endif
