/* Workers and endpoints. */
#include "transports/ucx/ucx.h"

#include <stdlib.h>

void strata_ucx_fail(const struct strata_fabric_port *port, int pe, ucs_status_t status)
{
    if (!port->is_closing) strata_ucx.host->failed(port->owner, pe, ucs_status_string(status));
}

static ucs_status_t on_message(void *argument, const void *head, size_t head_size, void *body,
                               size_t body_size, const ucp_am_recv_param_t *param)
{
    const struct strata_fabric_port *port = argument;
    /* No PE sends by rendezvous. */
    if (!port->is_closing && !(param->recv_attr & UCP_AM_RECV_ATTR_FLAG_RNDV))
        strata_ucx.host->received(port->owner, head, head_size, body, body_size);
    return UCS_OK;
}

static ucs_status_t set_up(struct strata_fabric_port *port)
{
    const ucp_am_handler_param_t handler = {
        .field_mask = UCP_AM_HANDLER_PARAM_FIELD_ID | UCP_AM_HANDLER_PARAM_FIELD_FLAGS |
                      UCP_AM_HANDLER_PARAM_FIELD_CB | UCP_AM_HANDLER_PARAM_FIELD_ARG,
        .id = UCX_MESSAGE_ID,
        .flags = UCP_AM_FLAG_WHOLE_MSG,
        .cb = on_message,
        .arg = port};
    ucp_worker_attr_t attributes = {.field_mask = UCP_WORKER_ATTR_FIELD_ADDRESS |
                                                  UCP_WORKER_ATTR_FIELD_MAX_AM_HEADER};
    ucs_status_t status = ucp_worker_set_am_recv_handler(port->worker, &handler);
    if (status == UCS_OK) status = ucp_worker_query(port->worker, &attributes);
    if (status != UCS_OK) return status;
    port->address = attributes.address;
    port->address_size = attributes.address_length;
    if (ucp_worker_get_efd(port->worker, &port->descriptor) != UCS_OK) port->descriptor = -1;
    return attributes.max_am_header >= STRATA_FABRIC_HEAD_LIMIT ? UCS_OK : UCS_ERR_EXCEEDS_LIMIT;
}

struct strata_fabric_port *strata_ucx_port_open(void *owner, struct strata_reason *why)
{
    static const char remedy[] =
        "raise ulimit -n and ulimit -l, or set UCX_LOG_LEVEL=info to see why";
    const ucp_worker_params_t params = {.field_mask = UCP_WORKER_PARAM_FIELD_THREAD_MODE,
                                        .thread_mode = UCS_THREAD_MODE_SERIALIZED};
    struct strata_fabric_port *port = calloc(1, sizeof *port);
    ucs_status_t status =
        port ? ucp_worker_create(strata_ucx.context, &params, &port->worker) : UCS_ERR_NO_MEMORY;
    if (status != UCS_OK) {
        free(port);
        return strata_ucx_refuse(why, "ucp_worker_create", status, remedy);
    }
    port->owner = owner;
    status = set_up(port);
    if (status == UCS_OK) return port;
    strata_ucx_port_close(port);
    return strata_ucx_refuse(why, "setting up a UCP worker", status, remedy);
}

static void close_link(struct strata_fabric_link *link)
{
    const ucp_request_param_t params = {.op_attr_mask = UCP_OP_ATTR_FIELD_FLAGS,
                                        .flags = UCP_EP_CLOSE_FLAG_FORCE};
    ucs_status_ptr_t request = ucp_ep_close_nbx(link->endpoint, &params);
    if (!UCS_PTR_IS_PTR(request)) return;
    while (ucp_request_check_status(request) == UCS_INPROGRESS)
        ucp_worker_progress(link->port->worker);
    ucp_request_free(request);
}

void strata_ucx_port_close(struct strata_fabric_port *port)
{
    port->is_closing = true;
    /* In the other mode no endpoint can be closed by force, and the worker takes them with it. */
    if (strata_ucx.error_mode == UCP_ERR_HANDLING_MODE_PEER)
        for (struct strata_fabric_link *link = port->links; link; link = link->next)
            close_link(link);
    if (port->address) ucp_worker_release_address(port->worker, port->address);
    ucp_worker_destroy(port->worker);
    for (struct strata_fabric_link *link; (link = port->links); free(link))
        port->links = link->next;
    free(port);
}

const void *strata_ucx_port_address(struct strata_fabric_port *port, size_t *size)
{
    *size = port->address_size;
    return port->address;
}

bool strata_ucx_progress(struct strata_fabric_port *port)
{
    return ucp_worker_progress(port->worker) != 0;
}

bool strata_ucx_arm(struct strata_fabric_port *port, int *descriptor)
{
    ucs_status_t status = ucp_worker_arm(port->worker);
    *descriptor = status == UCS_OK ? port->descriptor : -1;
    return status != UCS_ERR_BUSY;
}

static void on_link_failure(void *argument, ucp_ep_h endpoint, ucs_status_t status)
{
    const struct strata_fabric_link *link = argument;
    (void)endpoint;
    strata_ucx_fail(link->port, link->pe, status);
}

struct strata_fabric_link *strata_ucx_link_open(struct strata_fabric_port *port,
                                                const void *address, size_t size, int pe,
                                                struct strata_reason *why)
{
    (void)size;
    struct strata_fabric_link *link = calloc(1, sizeof *link);
    const ucp_ep_params_t params = {.field_mask = UCP_EP_PARAM_FIELD_REMOTE_ADDRESS |
                                                  UCP_EP_PARAM_FIELD_ERR_HANDLING_MODE |
                                                  UCP_EP_PARAM_FIELD_ERR_HANDLER,
                                    .address = address,
                                    .err_mode = strata_ucx.error_mode,
                                    .err_handler = {on_link_failure, link}};
    if (link) *link = (struct strata_fabric_link){NULL, port, pe, port->links};
    ucs_status_t status =
        link ? ucp_ep_create(port->worker, &params, &link->endpoint) : UCS_ERR_NO_MEMORY;
    if (status == UCS_OK) return port->links = link;
    free(link);
    return strata_ucx_refuse(why, "ucp_ep_create", status,
                             "set UCX_NET_DEVICES to a network that every node is on");
}
