/* Messages, puts and gets. */
#include "transports/ofi/operations.h"

#include "transports/ofi/port.h"

#include <rdma/fi_rma.h>
#include <string.h>

/* Beyond this, joining head and body costs more than a completion does. */
enum { JOIN_LIMIT = 256 };

static void join(char *message, struct strata_fabric_buffer head, struct strata_fabric_buffer body)
{
    memcpy(message, head.data, head.size);
    if (body.size > 0) memcpy(message + head.size, body.data, body.size);
}

static ssize_t inject(struct strata_fabric_link *link, struct strata_fabric_buffer head,
                      struct strata_fabric_buffer body)
{
    char message[JOIN_LIMIT];
    join(message, head, body);
    return fi_inject(link->port->endpoint, message, head.size + body.size, link->address);
}

static ssize_t post_message(struct strata_ofi_request *request, struct strata_fabric_buffer head,
                            struct strata_fabric_buffer body)
{
    struct strata_fabric_port *port = request->link->port;
    if (strata_ofi_port_is_full(port)) return -FI_EAGAIN;
    struct strata_ofi_local parts[2] = {0};
    size_t count = body.size > 0 ? 2 : 1;
    if (count > strata_ofi.info->tx_attr->iov_limit ||
        !strata_ofi_is_ready(port, head, &parts[0]) ||
        (count == 2 && !strata_ofi_is_ready(port, body, &parts[1]))) {
        ssize_t code = strata_ofi_request_stage(request, head.size + body.size, &parts[0]);
        if (code != 0) return code;
        join(parts[0].span.iov_base, head, body);
        count = 1;
    }
    const struct iovec spans[] = {parts[0].span, parts[1].span};
    void *descriptors[] = {parts[0].descriptor, parts[1].descriptor};
    const struct fi_msg message = {
        .msg_iov = spans,
        .desc = descriptors,
        .iov_count = count,
        .addr = request->link->address,
        .context = request,
    };
    return fi_sendmsg(port->endpoint, &message, FI_COMPLETION | FI_INJECT_COMPLETE);
}

enum strata_fabric_status strata_ofi_send(struct strata_fabric_link *link,
                                          struct strata_fabric_buffer head,
                                          struct strata_fabric_buffer body,
                                          struct strata_fabric_op *op)
{
    /* The provider may need progress to get an injected message out, and only the main port is sure
     * of progress while nothing is in flight. */
    bool injects =
        link->port == strata_ofi.main_port &&
        head.size + body.size <= strata_min(strata_ofi.info->tx_attr->inject_size, JOIN_LIMIT);
    ssize_t code = injects ? inject(link, head, body) : 0;
    if (injects && code == 0) return STRATA_FABRIC_DONE;

    struct strata_ofi_request *request =
        strata_ofi_request_init(strata_ofi_request_of(op), link, STRATA_OFI_SEND);
    return strata_ofi_request_posted(request, injects ? code : post_message(request, head, body));
}

/* Puts are never injected: only a completion can say that one has arrived, or to which peer it has
 * not. */
static enum strata_fabric_status transfer(struct strata_fabric_remote remote,
                                          struct strata_fabric_buffer buffer,
                                          enum strata_ofi_kind kind, struct strata_fabric_op *op)
{
    if (buffer.size == 0) return STRATA_FABRIC_DONE;
    struct strata_ofi_request *request =
        strata_ofi_request_init(strata_ofi_request_of(op), remote.link, kind);
    bool is_put = kind == STRATA_OFI_PUT;
    struct strata_ofi_local local;
    ssize_t code = strata_ofi_request_prepare(request, buffer, is_put ? FI_WRITE : FI_READ, &local);
    if (code != 0) return strata_ofi_request_posted(request, code);

    const struct fi_rma_iov target = {remote.key->base + remote.offset, buffer.size,
                                      remote.key->value};
    const struct fi_msg_rma message = {
        .msg_iov = &local.span,
        .desc = &local.descriptor,
        .iov_count = 1,
        .addr = remote.link->address,
        .rma_iov = &target,
        .rma_iov_count = 1,
        .context = request,
    };
    struct fid_ep *endpoint = remote.link->port->endpoint;
    code = is_put ? fi_writemsg(endpoint, &message, FI_COMPLETION | FI_DELIVERY_COMPLETE)
                  : fi_readmsg(endpoint, &message, FI_COMPLETION);
    if (is_put && code == 0) strata_ofi_note_write(remote.link);
    return strata_ofi_request_posted(request, code);
}

enum strata_fabric_status strata_ofi_put(struct strata_fabric_remote remote,
                                         struct strata_fabric_buffer source,
                                         struct strata_fabric_op *op)
{
    return transfer(remote, source, STRATA_OFI_PUT, op);
}

enum strata_fabric_status strata_ofi_get(struct strata_fabric_remote remote,
                                         struct strata_fabric_buffer dest,
                                         struct strata_fabric_op *op)
{
    return transfer(remote, dest, STRATA_OFI_GET, op);
}
