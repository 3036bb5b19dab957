/* An operation from its start to its completion, and the local buffer that it uses. */
#ifndef STRATA_TRANSPORTS_OFI_REQUEST_H
#define STRATA_TRANSPORTS_OFI_REQUEST_H

#include "transports/ofi/pool.h"

#include <sys/queue.h>

enum strata_ofi_kind {
    STRATA_OFI_SEND,
    STRATA_OFI_GET,
    /* A flush waits for these. */
    STRATA_OFI_PUT,
    STRATA_OFI_ATOMIC,
    STRATA_OFI_PROBE,
    STRATA_OFI_FLUSH
};

/* Lives in the scratch of the relay's op, or for a probe in its link. */
struct __attribute__((may_alias)) strata_ofi_request {
    struct fi_context2 context; /* the provider's; a completion points to it */
    TAILQ_ENTRY(strata_ofi_request) in_port;
    struct strata_fabric_link *link;
    struct fid_mr *own_mr;        /* made for this operation alone */
    struct strata_ofi_pool *pool; /* where its staging buffer is from, if it has one */
    void *copy_back;              /* where the staging buffer goes at the end, if anywhere */
    uint32_t staged_size;
    uint16_t staging_index;
    uint16_t kind;
};
TAILQ_HEAD(strata_ofi_requests, strata_ofi_request);

/* A local buffer as the provider takes it. */
struct strata_ofi_local {
    struct iovec span;
    void *descriptor;
};

static inline struct strata_ofi_request *strata_ofi_request_init(struct strata_ofi_request *request,
                                                                 struct strata_fabric_link *link,
                                                                 enum strata_ofi_kind kind)
{
    *request = (struct strata_ofi_request){.link = link, .kind = kind};
    return request;
}

static inline struct strata_ofi_request *strata_ofi_request_of(struct strata_fabric_op *op)
{
    _Static_assert(sizeof(struct strata_ofi_request) <= sizeof(op->scratch), "must fit the op");
    return (struct strata_ofi_request *)op->scratch;
}

/* Whether the provider can use the buffer as it is; if so, fills in `local`. */
bool strata_ofi_is_ready(const struct strata_fabric_port *port, struct strata_fabric_buffer buffer,
                         struct strata_ofi_local *local);

/* These two return libfabric's code. The first gives the request an empty staging buffer. The
 * second makes any buffer usable for `access`, by staging or registering it if need be. */
ssize_t strata_ofi_request_stage(struct strata_ofi_request *request, size_t size,
                                 struct strata_ofi_local *local);
ssize_t strata_ofi_request_prepare(struct strata_ofi_request *request,
                                   struct strata_fabric_buffer buffer, uint64_t access,
                                   struct strata_ofi_local *local);

/* Takes the code that preparing or posting the request gave, and returns the relay's status. */
enum strata_fabric_status strata_ofi_request_posted(struct strata_ofi_request *request,
                                                    ssize_t code);

void strata_ofi_request_complete(struct strata_ofi_request *request);
/* It stays in its port's list, so that no later flush claims that it arrived. */
void strata_ofi_request_fail(struct strata_ofi_request *request, const char *error);

/* Gives back its staging buffer and its registration. */
void strata_ofi_request_release(struct strata_ofi_request *request);

#endif
