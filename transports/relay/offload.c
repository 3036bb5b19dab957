/* Splits what is too large for the fabric, retries while it is busy, and builds the atomics that it
 * lacks from those that it has, so that every atomic stays in the card's domain. */
#include "transports/relay/offload.h"

#include "transports/relay/port.h"
#include "transports/relay/window.h"
#include "transports/shm/access.h"

static struct relay_op *take(struct relay_port *port, unsigned *countdown)
{
    struct relay_op *op = strata_port_take_op(port);
    op->holds_quiet = true;
    op->countdown = countdown;
    if (countdown) ++*countdown;
    return op;
}

/* Whether the call that gave this status must be made again. */
static bool must_retry(struct relay_port *port, struct relay_op *op,
                       enum strata_fabric_status status, struct strata_wait *wait)
{
    if (status == STRATA_FABRIC_DONE) strata_port_complete(port, &op->fabric);
    if (status == STRATA_FABRIC_BUSY) strata_port_pause(port, wait);
    return status == STRATA_FABRIC_BUSY;
}

typedef enum strata_fabric_status transfer_fn(struct strata_fabric_remote remote,
                                              struct strata_fabric_buffer local,
                                              struct strata_fabric_op *op);

static void transfer(struct relay_port *port, transfer_fn *start,
                     const struct strata_target *target, const char *local, size_t size,
                     enum strata_completion completion)
{
    struct strata_fabric_remote remote = strata_relay_window_remote(port, target);
    unsigned unfinished = 0;
    for (size_t piece; size > 0; size -= piece, local += piece, remote.offset += piece) {
        piece = strata_min(size, strata_relay.traits.largest_transfer);
        struct relay_op *op = take(port, completion == STRATA_ON_RETURN ? &unfinished : NULL);
        struct strata_wait wait = {0};
        while (must_retry(port, op, start(remote, strata_relay_buffer(local, piece), &op->fabric),
                          &wait)) {
        }
    }
    strata_port_await(port, &unfinished);
}

void strata_offload_put(struct relay_port *port, const struct strata_target *target,
                        const void *source, size_t size, enum strata_completion completion)
{
    if (size > strata_min(RELAY_COPY_LIMIT, strata_relay.traits.largest_transfer)) {
        transfer(port, strata_relay.fabric->put, target, source, size, completion);
    } else {
        struct strata_fabric_remote remote = strata_relay_window_remote(port, target);
        struct relay_op *op = take(port, NULL);
        struct strata_wait wait = {0};
        memcpy(op->buffer, source, op->body.size = size);
        while (
            must_retry(port, op, strata_relay.fabric->put(remote, op->body, &op->fabric), &wait)) {
        }
    }
    port->needs_flush = true;
}

void strata_offload_get(struct relay_port *port, const struct strata_target *target, void *dest,
                        size_t size, enum strata_completion completion)
{
    if (!strata_relay.traits.registers_local ||
        size > strata_min(RELAY_COPY_LIMIT, strata_relay.traits.largest_transfer)) {
        transfer(port, strata_relay.fabric->get, target, dest, size, completion);
        return;
    }
    /* Copying a little is cheaper than registering its destination. */
    struct strata_fabric_remote remote = strata_relay_window_remote(port, target);
    unsigned unfinished = 0;
    struct relay_op *op = take(port, completion == STRATA_ON_RETURN ? &unfinished : NULL);
    struct strata_wait wait = {0};
    op->body = (struct strata_fabric_buffer){op->buffer + RELAY_RESULT_OFFSET, size, op->memory};
    op->result = dest;
    op->result_size = (unsigned)size;
    while (must_retry(port, op, strata_relay.fabric->get(remote, op->body, &op->fabric), &wait)) {
    }
    strata_port_await(port, &unfinished);
}

static bool is_native(const struct strata_fabric_traits *traits, enum strata_atomic_op kind,
                      unsigned width, bool fetching)
{
    return traits->atomics[width == 8][fetching] >> kind & 1;
}

bool strata_offload_covers_atomics(const struct strata_fabric_traits *traits)
{
    return is_native(traits, STRATA_COMPARE_SWAP, 4, true) &&
           is_native(traits, STRATA_COMPARE_SWAP, 8, true);
}

static void start_atomic(struct relay_port *port, struct strata_fabric_remote remote,
                         struct strata_atomic atomic, bool fetching, void *result,
                         enum strata_completion completion)
{
    unsigned unfinished = 0;
    struct relay_op *op = take(port, result && completion == STRATA_ON_RETURN ? &unfinished : NULL);
    const uint64_t words[] = {atomic.operand, atomic.expected, 0};
    memcpy(op->buffer, words, op->body.size = sizeof words);
    op->result = result;
    op->result_size = atomic.width;
    struct strata_wait wait = {0};
    while (must_retry(port, op,
                      strata_relay.fabric->atomic(remote, atomic.op, atomic.width, fetching,
                                                  op->body, &op->fabric),
                      &wait)) {
    }
    /* A value that has come back shows that its atomic has taken effect. */
    if (!result || completion == STRATA_BY_QUIET) port->needs_flush = true;
    strata_port_await(port, &unfinished);
}

static uint64_t applied(const struct strata_atomic *atomic, uint64_t old)
{
    switch (atomic->op) {
    case STRATA_SWAP:
        return atomic->operand;
    case STRATA_ADD:
        return (old + atomic->operand) & (UINT64_MAX >> (64 - 8 * atomic->width));
    case STRATA_FETCH:
        return old;
    default:
        return strata_bitwise_result(*atomic, old);
    }
}

static uint64_t emulate(struct relay_port *port, struct strata_fabric_remote remote,
                        const struct strata_atomic *atomic)
{
    for (uint64_t guess = 0, found = 0;; guess = found) {
        const struct strata_atomic attempt = {STRATA_COMPARE_SWAP, atomic->width,
                                              applied(atomic, guess), guess};
        start_atomic(port, remote, attempt, true, &found, STRATA_ON_RETURN);
        /* An atomic that would not have changed the value found is already done. */
        if (found == guess || applied(atomic, found) == found) return found;
    }
}

void strata_offload_atomic(struct relay_port *port, const struct strata_target *target,
                           const struct strata_atomic *atomic, void *result,
                           enum strata_completion completion)
{
    struct strata_fabric_remote remote = strata_relay_window_remote(port, target);
    const struct strata_fabric_traits *traits = &strata_relay.traits;
    bool fetching = result || !is_native(traits, atomic->op, atomic->width, false);
    if (is_native(traits, atomic->op, atomic->width, fetching)) {
        start_atomic(port, remote, *atomic, fetching, result, completion);
        return;
    }
    uint64_t old = emulate(port, remote, atomic);
    if (result) memcpy(result, &old, atomic->width);
}

bool strata_offload_try_flush(struct relay_port *port)
{
    if (!port->needs_flush) return true;
    struct relay_op *op = take(port, NULL);
    enum strata_fabric_status status = strata_relay.fabric->flush(port->fabric, &op->fabric);
    if (status != STRATA_FABRIC_PENDING) strata_port_complete(port, &op->fabric);
    port->needs_flush = status == STRATA_FABRIC_BUSY;
    return !port->needs_flush;
}

void strata_offload_flush(struct relay_port *port)
{
    struct strata_wait wait = {0};
    while (!strata_offload_try_flush(port))
        strata_port_pause(port, &wait);
}
