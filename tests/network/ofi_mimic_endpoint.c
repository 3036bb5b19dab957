/* The mimic's endpoints. They check each operation, refuse some with FI_EAGAIN, and may hold a
 * write back so that later ones overtake it. */
#include "ofi_mimic.h"

#include <pthread.h>
#include <stdatomic.h>
#include <string.h>

enum { ENDPOINT_LIMIT = 1024, POLLS_TO_HOLD = 4 };

static struct endpoint {
    _Atomic(struct fid_ep *) real;
    _Atomic(struct fid *) cq;
    atomic_int bindings;
    unsigned calls;
    unsigned polls_left; /* until the held write goes; 0 if there is none */
    struct iovec held_source;
    struct fi_rma_iov held_target;
    struct fi_msg_rma held;
    uint64_t held_flags;
} endpoints[ENDPOINT_LIMIT];

static pthread_mutex_t adopting = PTHREAD_MUTEX_INITIALIZER;
static struct fi_ops real_fid, fid_ops;
static struct fi_ops_msg real_msg, msg_ops;
static struct fi_ops_rma real_rma, rma_ops;
static struct fi_ops_atomic real_atomic, atomic_ops;
static struct fi_ops_cq real_cq, cq_ops;
static void *no_descriptors[4];

static struct endpoint *find(const void *real)
{
    size_t i = 0;
    while (endpoints[i].real != real)
        REQUIRE(++i < ENDPOINT_LIMIT);
    return &endpoints[i];
}

void mimic_count_binding(struct fid *endpoint, int change)
{
    find(endpoint)->bindings += change;
}

static void check_buffer(struct fid_ep *ep, const void *data, size_t size, void *descriptor,
                         uint64_t access)
{
    const struct mimic_mr *mr = descriptor;
    REQUIRE(size <= MIMIC_LARGEST_TRANSFER);
    REQUIRE(mr != NULL || !(mimic_card->mr_mode & FI_MR_LOCAL));
    if (mr == NULL) return;
    REQUIRE(mr->is_enabled && (mr->access & access) == access);
    REQUIRE(mr->endpoint == NULL || mr->endpoint == &ep->fid);
    REQUIRE(mr->base <= (const char *)data && (const char *)data + size <= mr->base + mr->size);
}

/* A multiple of no period in the callers, so that every kind of call gets its turn. */
static bool is_busy(struct fid_ep *ep, void *context)
{
    if (context != NULL) memset(context, 0xA5, sizeof(struct fi_context2));
    return ++find(ep)->calls % 13 == 0;
}

static uint64_t offset_of(uint64_t address, uint64_t key)
{
    uint64_t base = key & ((UINT64_C(1) << MIMIC_ADDRESS_BITS) - 1);
    return mimic_card->mr_mode & FI_MR_VIRT_ADDR ? address - base : address;
}

static ssize_t receive(struct fid_ep *ep, void *data, size_t size, void *descriptor,
                       fi_addr_t source, void *context)
{
    check_buffer(ep, data, size, descriptor, FI_RECV);
    if (is_busy(ep, context)) return -FI_EAGAIN;
    return real_msg.recv(ep, data, size, NULL, source, context);
}

static ssize_t inject(struct fid_ep *ep, const void *data, size_t size, fi_addr_t address)
{
    REQUIRE(size <= mimic_card->inject_size);
    return is_busy(ep, NULL) ? -FI_EAGAIN : real_msg.inject(ep, data, size, address);
}

static ssize_t send_message(struct fid_ep *ep, const struct fi_msg *message, uint64_t flags)
{
    REQUIRE(message->iov_count <= mimic_card->iov_limit);
    for (size_t i = 0; i < message->iov_count; i++)
        check_buffer(ep, message->msg_iov[i].iov_base, message->msg_iov[i].iov_len,
                     message->desc[i], FI_SEND);
    struct fi_msg real = *message;
    real.desc = no_descriptors;
    return is_busy(ep, message->context) ? -FI_EAGAIN : real_msg.sendmsg(ep, &real, flags);
}

static ssize_t transfer(struct fid_ep *ep, const struct fi_msg_rma *message, uint64_t flags,
                        uint64_t access)
{
    REQUIRE(message->iov_count == 1 && message->rma_iov_count == 1);
    check_buffer(ep, message->msg_iov->iov_base, message->msg_iov->iov_len, *message->desc, access);
    if (is_busy(ep, message->context)) return -FI_EAGAIN;
    struct fi_rma_iov target = *message->rma_iov;
    target.addr = offset_of(target.addr, target.key);
    struct fi_msg_rma real = *message;
    real.desc = no_descriptors;
    real.rma_iov = &target;
    if (access == FI_READ) return real_rma.readmsg(ep, &real, flags);

    if (mimic_card->completes_early) flags = FI_COMPLETION | FI_INJECT_COMPLETE;
    struct endpoint *endpoint = find(ep);
    if (!mimic_card->reorders || endpoint->polls_left > 0)
        return real_rma.writemsg(ep, &real, flags);
    endpoint->polls_left = POLLS_TO_HOLD;
    endpoint->held_source = *message->msg_iov;
    endpoint->held_target = target;
    endpoint->held = real;
    endpoint->held.msg_iov = &endpoint->held_source;
    endpoint->held.rma_iov = &endpoint->held_target;
    endpoint->held_flags = flags;
    return 0;
}

static ssize_t read_message(struct fid_ep *ep, const struct fi_msg_rma *message, uint64_t flags)
{
    return transfer(ep, message, flags, FI_READ);
}

static ssize_t write_message(struct fid_ep *ep, const struct fi_msg_rma *message, uint64_t flags)
{
    return transfer(ep, message, flags, FI_WRITE);
}

static ssize_t compare_atomic(struct fid_ep *ep, const struct fi_msg_atomic *message,
                              const struct fi_ioc *expected, void **expected_descriptor,
                              size_t expected_count, struct fi_ioc *old, void **old_descriptor,
                              size_t old_count, uint64_t flags)
{
    size_t width = message->datatype == FI_UINT64 ? 8 : 4;
    REQUIRE(message->op != FI_BXOR);
    check_buffer(ep, message->msg_iov->addr, width, *message->desc, FI_WRITE);
    if (expected != NULL) check_buffer(ep, expected->addr, width, *expected_descriptor, FI_WRITE);
    if (old != NULL) check_buffer(ep, old->addr, width, *old_descriptor, FI_READ);
    if (is_busy(ep, message->context)) return -FI_EAGAIN;

    struct fi_rma_ioc target = *message->rma_iov;
    target.addr = offset_of(target.addr, target.key);
    struct fi_msg_atomic real = *message;
    real.desc = no_descriptors;
    real.rma_iov = &target;
    if (expected != NULL)
        return real_atomic.compwritemsg(ep, &real, expected, no_descriptors, expected_count, old,
                                        no_descriptors, old_count, flags);
    if (old != NULL)
        return real_atomic.readwritemsg(ep, &real, old, no_descriptors, old_count, flags);
    return real_atomic.writemsg(ep, &real, flags);
}

static ssize_t fetch_atomic(struct fid_ep *ep, const struct fi_msg_atomic *message,
                            struct fi_ioc *old, void **descriptor, size_t count, uint64_t flags)
{
    return compare_atomic(ep, message, NULL, NULL, 0, old, descriptor, count, flags);
}

static ssize_t plain_atomic(struct fid_ep *ep, const struct fi_msg_atomic *message, uint64_t flags)
{
    return fetch_atomic(ep, message, NULL, NULL, 0, flags);
}

static ssize_t read_cq(struct fid_cq *cq, void *entries, size_t count)
{
    struct endpoint *endpoint = endpoints;
    while (endpoint->cq != &cq->fid)
        REQUIRE(++endpoint < endpoints + ENDPOINT_LIMIT);
    if (endpoint->polls_left > 0 && --endpoint->polls_left == 0) {
        ssize_t code = real_rma.writemsg(endpoint->real, &endpoint->held, endpoint->held_flags);
        REQUIRE(code == 0 || code == -FI_EAGAIN);
        endpoint->polls_left = code != 0;
    }
    return real_cq.read(cq, entries, count);
}

static int bind_endpoint(struct fid *ep, struct fid *other, uint64_t flags)
{
    if (other->fclass == FI_CLASS_CQ) find(ep)->cq = other;
    return real_fid.bind(ep, other, flags);
}

static int close_endpoint(struct fid *ep)
{
    struct endpoint *endpoint = find(ep);
    REQUIRE(endpoint->bindings == 0);
    endpoint->polls_left = 0;
    endpoint->cq = NULL;
    endpoint->real = NULL;
    return real_fid.close(ep);
}

void mimic_adopt_endpoint(struct fid_ep *endpoint)
{
    pthread_mutex_lock(&adopting);
    find(NULL)->real = endpoint;
    if (fid_ops.size == 0) {
        fid_ops = real_fid = *endpoint->fid.ops;
        fid_ops.bind = bind_endpoint;
        fid_ops.close = close_endpoint;
        msg_ops = real_msg = *endpoint->msg;
        msg_ops.recv = receive;
        msg_ops.inject = inject;
        msg_ops.sendmsg = send_message;
        rma_ops = real_rma = *endpoint->rma;
        rma_ops.readmsg = read_message;
        rma_ops.writemsg = write_message;
        if (endpoint->atomic != NULL) atomic_ops = real_atomic = *endpoint->atomic;
        atomic_ops.writemsg = plain_atomic;
        atomic_ops.readwritemsg = fetch_atomic;
        atomic_ops.compwritemsg = compare_atomic;
    }
    endpoint->fid.ops = &fid_ops;
    endpoint->msg = &msg_ops;
    endpoint->rma = &rma_ops;
    endpoint->atomic = &atomic_ops;
    pthread_mutex_unlock(&adopting);
}

void mimic_adopt_cq(struct fid_cq *cq)
{
    pthread_mutex_lock(&adopting);
    if (cq_ops.size == 0) {
        cq_ops = real_cq = *cq->ops;
        cq_ops.read = read_cq;
    }
    cq->ops = &cq_ops;
    pthread_mutex_unlock(&adopting);
}
