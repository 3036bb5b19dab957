/* Reads a port's completion queue, which also drives the provider, and keeps its receive buffers
 * posted. */
#include "transports/ofi/choice.h"
#include "transports/ofi/port.h"

#include <stdio.h>

enum { BATCH = 16 };

static void fail_port(struct strata_fabric_port *port, const char *what, const char *error)
{
    char cause[256];
    snprintf(cause, sizeof(cause), "%s failed in libfabric: %s", what, error);
    strata_ofi.host.failed(port->owner, -1, cause);
}

ssize_t strata_ofi_post_receives(struct strata_fabric_port *port)
{
    struct strata_ofi_pool *pool = &port->receives;
    while (pool->free != 0) {
        unsigned index = strata_ofi_pool_take(pool);
        ssize_t code =
            fi_recv(port->endpoint, strata_ofi_pool_buffer(pool, index), pool->buffer_size,
                    pool->memory->descriptor, FI_ADDR_UNSPEC, &port->receive_contexts[index]);
        if (code != 0) {
            strata_ofi_pool_give(pool, index);
            return code == -FI_EAGAIN ? 0 : code;
        }
    }
    return 0;
}

/* The flags of a completion would not do: a provider may leave them out after an error. */
static bool is_receive(const struct strata_fabric_port *port, const void *context, unsigned *index)
{
    if (!STRATA_IS_ENTRY(port->receive_contexts, context)) return false;
    *index = (unsigned)((const struct fi_context2 *)context - port->receive_contexts);
    return true;
}

static void take_completion(struct strata_fabric_port *port, const struct fi_cq_msg_entry *entry)
{
    unsigned index;
    if (is_receive(port, entry->op_context, &index)) {
        const char *message = strata_ofi_pool_buffer(&port->receives, index);
        if (entry->len <= STRATA_OFI_MESSAGE_LIMIT)
            strata_ofi.host.received(port->owner, message, entry->len, message + entry->len, 0);
        strata_ofi_pool_give(&port->receives, index);
    } else if (entry->op_context != NULL && !(entry->flags & (FI_REMOTE_READ | FI_REMOTE_WRITE))) {
        strata_ofi_request_complete(entry->op_context);
    }
}

/* Anyone who can reach the endpoint can cause an error on the receiving side, so only errors in
 * what this port started are failures. */
static void take_error(struct strata_fabric_port *port)
{
    struct fi_cq_err_entry entry = {0};
    if (fi_cq_readerr(port->cq, &entry, 0) != 1) return;

    char error[200];
    char room[128] = "";
    const char *detail = NULL;
    /* A card's own code says more than libfabric's. The TCP providers give a stale errno. */
    if (entry.prov_errno != 0 && strata_ofi_provider_has(strata_ofi.provider, STRATA_OFI_HARDWARE))
        detail = fi_cq_strerror(port->cq, entry.prov_errno, entry.err_data, room, sizeof(room));
    if (detail != NULL && detail[0] != '\0')
        snprintf(error, sizeof(error), "%s (%s)", strata_ofi_error(entry.err), detail);
    else
        snprintf(error, sizeof(error), "%s", strata_ofi_error(entry.err));

    unsigned index;
    if (is_receive(port, entry.op_context, &index)) {
        strata_ofi.host.debug("libfabric dropped an incoming message: %s", error);
        strata_ofi_pool_give(&port->receives, index);
    } else if (entry.op_context != NULL) {
        strata_ofi_request_fail(entry.op_context, error);
    } else if (entry.flags & FI_SEND) {
        fail_port(port, "a message", error); /* an injected one, whose peer is not on record */
    } else {
        strata_ofi.host.debug("libfabric reports an error in no operation of ours: %s", error);
    }
}

bool strata_ofi_progress(struct strata_fabric_port *port)
{
    struct fi_cq_msg_entry entries[BATCH];
    ssize_t count = fi_cq_read(port->cq, entries, BATCH);
    for (ssize_t i = 0; i < count; i++)
        take_completion(port, &entries[i]);
    if (count == -FI_EAVAIL)
        take_error(port);
    else if (count < 0 && count != -FI_EAGAIN && count != -FI_EINTR)
        fail_port(port, "reading completions", strata_ofi_error(count));

    ssize_t code = strata_ofi_post_receives(port);
    if (code != 0) fail_port(port, "posting a receive buffer", strata_ofi_error(code));
    return count > 0 || count == -FI_EAVAIL;
}

bool strata_ofi_arm(struct strata_fabric_port *port, int *descriptor)
{
    *descriptor = port->descriptor;
    if (port->descriptor < 0) return true;
    struct fid *cq = &port->cq->fid;
    int code = fi_trywait(strata_ofi.fabric, &cq, 1);
    if (code != 0 && code != -FI_EAGAIN) *descriptor = -1;
    return code != -FI_EAGAIN;
}
