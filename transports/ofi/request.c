/* The life of a request. Under FI_MR_LOCAL a buffer that has no registration is copied through one
 * of the port's if it is small, and otherwise registered for the one operation. */
#include "transports/ofi/request.h"

#include "transports/ofi/port.h"

#include <stdio.h>
#include <string.h>

bool strata_ofi_is_ready(const struct strata_fabric_port *port, struct strata_fabric_buffer buffer,
                         struct strata_ofi_local *local)
{
    const struct strata_fabric_memory *memory = buffer.memory;
    bool is_registered = memory != NULL && memory->mr != NULL &&
                         (memory->endpoint == NULL || memory->endpoint == port->endpoint);
    local->span = (struct iovec){buffer.data, buffer.size};
    local->descriptor = is_registered ? memory->descriptor : NULL;
    return is_registered || !(strata_ofi.mr_mode & FI_MR_LOCAL);
}

ssize_t strata_ofi_request_stage(struct strata_ofi_request *request, size_t size,
                                 struct strata_ofi_local *local)
{
    struct strata_fabric_port *port = request->link->port;
    struct strata_ofi_pool *pool = size <= port->small.buffer_size ? &port->small : &port->large;
    if (pool->base == NULL) {
        /* Most providers never need one. */
        struct strata_reason why;
        if (!strata_ofi_pool_open(pool, port->endpoint, &why)) {
            strata_ofi.host.debug("%s", why.text);
            return -FI_ENOMEM;
        }
    }
    if (pool->free == 0) return -FI_EAGAIN;
    request->pool = pool;
    request->staging_index = strata_ofi_pool_take(pool);
    request->staged_size = size;
    local->span = (struct iovec){strata_ofi_pool_buffer(pool, request->staging_index), size};
    local->descriptor = pool->memory->descriptor;
    return 0;
}

/* The provider reads our buffer for FI_WRITE, and writes it for FI_READ. */
ssize_t strata_ofi_request_prepare(struct strata_ofi_request *request,
                                   struct strata_fabric_buffer buffer, uint64_t access,
                                   struct strata_ofi_local *local)
{
    struct strata_fabric_port *port = request->link->port;
    if (strata_ofi_port_is_full(port)) return -FI_EAGAIN;
    if (strata_ofi_is_ready(port, buffer, local)) return 0;

    if (buffer.size <= port->large.buffer_size) {
        ssize_t code = strata_ofi_request_stage(request, buffer.size, local);
        if (code != 0) return code;
        if (access & FI_WRITE) memcpy(local->span.iov_base, buffer.data, buffer.size);
        if (access & FI_READ) request->copy_back = buffer.data;
        return 0;
    }
    /* No more access than is needed: a put's source may be read-only. */
    int code =
        strata_ofi_register(buffer.data, buffer.size, access, port->endpoint, &request->own_mr);
    if (code == 0) local->descriptor = fi_mr_desc(request->own_mr);
    /* Locked memory may come free as earlier operations end. */
    bool may_pass = code == -FI_ENOMEM && port->in_flight > 0;
    return may_pass ? -FI_EAGAIN : code;
}

void strata_ofi_request_release(struct strata_ofi_request *request)
{
    if (request->pool != NULL) strata_ofi_pool_give(request->pool, request->staging_index);
    if (request->own_mr != NULL) fi_close(&request->own_mr->fid);
    request->pool = NULL;
    request->own_mr = NULL;
}

static struct strata_ofi_requests *list_of(const struct strata_ofi_request *request)
{
    struct strata_fabric_port *port = request->link->port;
    return request->kind >= STRATA_OFI_PUT ? &port->writes : &port->others;
}

enum strata_fabric_status strata_ofi_request_posted(struct strata_ofi_request *request,
                                                    ssize_t code)
{
    if (code == -FI_EAGAIN) {
        strata_ofi_request_release(request);
        return STRATA_FABRIC_BUSY;
    }
    TAILQ_INSERT_TAIL(list_of(request), request, in_port);
    request->link->port->in_flight++;
    if (strata_unlikely(code != 0)) strata_ofi_request_fail(request, strata_ofi_error(code));
    return STRATA_FABRIC_PENDING;
}

void strata_ofi_request_fail(struct strata_ofi_request *request, const char *error)
{
    static const char *const names[] = {
        [STRATA_OFI_SEND] = "a message", [STRATA_OFI_GET] = "a get",
        [STRATA_OFI_PUT] = "a put",      [STRATA_OFI_ATOMIC] = "an atomic",
        [STRATA_OFI_PROBE] = "a flush",
    };
    struct strata_fabric_port *port = request->link->port;
    strata_ofi_request_release(request);
    port->in_flight--;
    char cause[256];
    snprintf(cause, sizeof(cause), "%s failed in libfabric: %s", names[request->kind], error);
    strata_ofi.host.failed(port->owner, request->link->pe, cause);
}

void strata_ofi_request_complete(struct strata_ofi_request *request)
{
    struct strata_fabric_port *port = request->link->port;
    if (request->copy_back != NULL)
        memcpy(request->copy_back, strata_ofi_pool_buffer(request->pool, request->staging_index),
               request->staged_size);
    strata_ofi_request_release(request);
    TAILQ_REMOVE(list_of(request), request, in_port);
    port->in_flight--;
    if (request->kind == STRATA_OFI_PROBE)
        request->link->is_probing = false;
    else
        strata_ofi.host.completed(port->owner, (struct strata_fabric_op *)request);

    /* Completions come in any order. A flush is done when nothing is left ahead of it. */
    struct strata_ofi_request *first;
    while ((first = TAILQ_FIRST(&port->writes)) != NULL && first->kind == STRATA_OFI_FLUSH) {
        TAILQ_REMOVE(&port->writes, first, in_port);
        strata_ofi.host.completed(port->owner, (struct strata_fabric_op *)first);
    }
}
