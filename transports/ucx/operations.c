/* Messages and one-sided operations. UCP queues what it cannot start, so none is ever busy. */
#include "transports/ucx/ucx.h"

#include <string.h>

/* Lives in the operation's scratch words. */
struct pending {
    struct strata_fabric_port *port;
    int pe;
};

static void on_completion(void *request, ucs_status_t status, void *argument)
{
    struct pending pending;
    memcpy(&pending, argument, sizeof pending);
    ucp_request_free(request);
    if (status != UCS_OK)
        strata_ucx_fail(pending.port, pending.pe, status);
    else if (!pending.port->is_closing)
        strata_ucx.host->completed(pending.port->owner, argument);
}

static ucp_request_param_t prepare(struct strata_fabric_port *port, int pe,
                                   struct strata_fabric_op *op)
{
    const struct pending pending = {port, pe};
    memcpy(op->scratch, &pending, sizeof pending);
    return (ucp_request_param_t){.op_attr_mask = UCP_OP_ATTR_FIELD_CALLBACK |
                                                 UCP_OP_ATTR_FIELD_USER_DATA |
                                                 UCP_OP_ATTR_FIELD_MEMORY_TYPE,
                                 .cb.send = on_completion,
                                 .user_data = op,
                                 .memory_type = UCS_MEMORY_TYPE_HOST};
}

static enum strata_fabric_status outcome(const struct strata_fabric_op *op,
                                         ucs_status_ptr_t request)
{
    if (!request) return STRATA_FABRIC_DONE;
    struct pending pending;
    memcpy(&pending, op->scratch, sizeof pending);
    if (UCS_PTR_IS_ERR(request)) strata_ucx_fail(pending.port, pending.pe, UCS_PTR_STATUS(request));
    return STRATA_FABRIC_PENDING;
}

enum strata_fabric_status strata_ucx_send(struct strata_fabric_link *link,
                                          struct strata_fabric_buffer head,
                                          struct strata_fabric_buffer body,
                                          struct strata_fabric_op *op)
{
    ucp_request_param_t params = prepare(link->port, link->pe, op);
    params.op_attr_mask |= UCP_OP_ATTR_FIELD_FLAGS;
    params.flags = UCP_AM_SEND_FLAG_EAGER;
    return outcome(op, ucp_am_send_nbx(link->endpoint, UCX_MESSAGE_ID, head.data, head.size,
                                       body.data, body.size, &params));
}

enum strata_fabric_status strata_ucx_put(struct strata_fabric_remote remote,
                                         struct strata_fabric_buffer source,
                                         struct strata_fabric_op *op)
{
    const ucp_request_param_t params = prepare(remote.link->port, remote.link->pe, op);
    return outcome(op, ucp_put_nbx(remote.link->endpoint, source.data, source.size,
                                   remote.key->base + remote.offset, remote.key->rkey, &params));
}

enum strata_fabric_status strata_ucx_get(struct strata_fabric_remote remote,
                                         struct strata_fabric_buffer dest,
                                         struct strata_fabric_op *op)
{
    const ucp_request_param_t params = prepare(remote.link->port, remote.link->pe, op);
    return outcome(op, ucp_get_nbx(remote.link->endpoint, dest.data, dest.size,
                                   remote.key->base + remote.offset, remote.key->rkey, &params));
}

enum strata_fabric_status strata_ucx_atomic(struct strata_fabric_remote remote,
                                            enum strata_atomic_op kind, unsigned width,
                                            bool fetching, struct strata_fabric_buffer words,
                                            struct strata_fabric_op *op)
{
    static const ucp_atomic_op_t opcodes[] = {[STRATA_FETCH] = UCP_ATOMIC_OP_ADD,
                                              [STRATA_SWAP] = UCP_ATOMIC_OP_SWAP,
                                              [STRATA_COMPARE_SWAP] = UCP_ATOMIC_OP_CSWAP,
                                              [STRATA_ADD] = UCP_ATOMIC_OP_ADD,
                                              [STRATA_AND] = UCP_ATOMIC_OP_AND,
                                              [STRATA_OR] = UCP_ATOMIC_OP_OR,
                                              [STRATA_XOR] = UCP_ATOMIC_OP_XOR};
    uint64_t *operand = words.data, *expected = operand + 1, *old = operand + 2;
    if (kind == STRATA_FETCH) *operand = 0;
    /* UCP takes a compare-swap's new value from the reply buffer. */
    if (kind == STRATA_COMPARE_SWAP) *old = *operand;

    ucp_request_param_t params = prepare(remote.link->port, remote.link->pe, op);
    params.op_attr_mask |=
        UCP_OP_ATTR_FIELD_DATATYPE | (fetching ? UCP_OP_ATTR_FIELD_REPLY_BUFFER : 0);
    params.datatype = ucp_dt_make_contig(width);
    params.reply_buffer = old;
    return outcome(op,
                   ucp_atomic_op_nbx(remote.link->endpoint, opcodes[kind],
                                     kind == STRATA_COMPARE_SWAP ? expected : operand, 1,
                                     remote.key->base + remote.offset, remote.key->rkey, &params));
}

enum strata_fabric_status strata_ucx_flush(struct strata_fabric_port *port,
                                           struct strata_fabric_op *op)
{
    const ucp_request_param_t params = prepare(port, -1, op);
    return outcome(op, ucp_worker_flush_nbx(port->worker, &params));
}

/* ucp_worker_fence is not relied on. Up to 1.13 at least it orders each lane alone and passes over
 * what UCP still queues, although a put and an atomic may take different lanes. Later releases make
 * it safe by blocking, which a plug-in must not do. */
bool strata_ucx_fence(struct strata_fabric_port *port)
{
    (void)port;
    return false;
}
