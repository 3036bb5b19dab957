/* Flush and fence. Puts and atomics ask for FI_DELIVERY_COMPLETE, so a flush need only queue behind
 * them. On InfiniBand and RoCE, though, the card acknowledges a write that may still be on its way
 * to memory. There a flush also reads a word from each peer written to: this probe cannot pass the
 * writes, on the wire or on PCIe. */
#include "transports/ofi/operations.h"

#include "transports/ofi/port.h"

#include <rdma/fi_rma.h>

void strata_ofi_note_write(struct strata_fabric_link *link)
{
    if (link->probe_key == NULL || link->is_unflushed) return;
    link->is_unflushed = true;
    SLIST_INSERT_HEAD(&link->port->unflushed, link, in_unflushed);
}

static bool start_probe(struct strata_fabric_link *link)
{
    /* One that is in flight was sent ahead of the latest writes. */
    if (link->is_probing || strata_ofi_port_is_full(link->port)) return false;
    struct strata_ofi_request *probe =
        strata_ofi_request_init(&link->probe, link, STRATA_OFI_PROBE);
    struct strata_ofi_local local;
    ssize_t code = strata_ofi_request_stage(probe, sizeof(uint64_t), &local);
    if (code == 0) {
        const struct fi_rma_iov target = {link->probe_key->base, local.span.iov_len,
                                          link->probe_key->value};
        const struct fi_msg_rma message = {
            .msg_iov = &local.span,
            .desc = &local.descriptor,
            .iov_count = 1,
            .addr = link->address,
            .rma_iov = &target,
            .rma_iov_count = 1,
            .context = probe,
        };
        code = fi_readmsg(link->port->endpoint, &message, FI_COMPLETION);
    }
    link->is_probing = strata_ofi_request_posted(probe, code) == STRATA_FABRIC_PENDING;
    return link->is_probing;
}

enum strata_fabric_status strata_ofi_flush(struct strata_fabric_port *port,
                                           struct strata_fabric_op *op)
{
    /* Probes that start before a BUSY are not wasted: the next try queues behind them. */
    while (!SLIST_EMPTY(&port->unflushed)) {
        struct strata_fabric_link *link = SLIST_FIRST(&port->unflushed);
        if (!start_probe(link)) return STRATA_FABRIC_BUSY;
        link->is_unflushed = false;
        SLIST_REMOVE_HEAD(&port->unflushed, in_unflushed);
    }
    if (TAILQ_EMPTY(&port->writes)) return STRATA_FABRIC_DONE;
    struct strata_ofi_request *flush =
        strata_ofi_request_init(strata_ofi_request_of(op), NULL, STRATA_OFI_FLUSH);
    TAILQ_INSERT_TAIL(&port->writes, flush, in_port);
    return STRATA_FABRIC_PENDING;
}

bool strata_ofi_fence(struct strata_fabric_port *port)
{
    return strata_ofi.keeps_order || (TAILQ_EMPTY(&port->writes) && SLIST_EMPTY(&port->unflushed));
}
