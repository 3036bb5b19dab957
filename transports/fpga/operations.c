/* Chooses how each operation's bytes travel: in the descriptor, in a receipt, through the bounce
 * ring, or straight from registered memory. */
#include "transports/fpga/operations.h"

#include "transports/fpga/card.h"
#include "transports/fpga/posting.h"
#include "transports/fpga/window.h"

#include <string.h>

static const uint8_t atomic_codes[] = {
    [STRATA_FETCH] = STRATA_NIC_ATOMIC_FETCH,
    [STRATA_SWAP] = STRATA_NIC_ATOMIC_SWAP,
    [STRATA_COMPARE_SWAP] = STRATA_NIC_ATOMIC_COMPARE_SWAP,
    [STRATA_ADD] = STRATA_NIC_ATOMIC_ADD,
    [STRATA_AND] = STRATA_NIC_ATOMIC_AND,
    [STRATA_OR] = STRATA_NIC_ATOMIC_OR,
    [STRATA_XOR] = STRATA_NIC_ATOMIC_XOR,
};

static void post(struct fpga_stream *stream, struct fpga_request request, unsigned freedoms)
{
    fpga_post(stream, &(union fpga_descriptor){.requests = {request}}, sizeof request, freedoms);
}

/* A signal is an atomic, so it stays at home with the others. */
static void post_with_signal(struct fpga_stream *stream, struct fpga_request request,
                             const struct fpga_request *signal)
{
    union fpga_descriptor descriptor = {.requests = {request, *signal}};
    fpga_post(stream, &descriptor, sizeof descriptor, 0);
}

static struct fpga_request atomic_request(const struct strata_target *target,
                                          const struct strata_atomic *atomic)
{
    uint8_t op = atomic->width == sizeof(uint32_t) ? STRATA_NIC_OP_ATOMIC_32 : STRATA_NIC_OP_ATOMIC;
    struct fpga_request request =
        fpga_request_for(strata_fpga_aim(target, atomic->width), op + atomic_codes[atomic->op], 0);
    request.operands = (struct strata_nic_operands){atomic->operand, atomic->expected};
    return request;
}

static struct strata_nic_transfer piece_of(const struct strata_fpga_memory *memory, size_t offset,
                                           size_t size)
{
    return (struct strata_nic_transfer){memory->address + offset, memory->key, (uint32_t)size};
}

struct put {
    struct strata_nic_head head;
    const char *source;
    size_t size;
    const struct fpga_request *signal; /* or NULL */
};

static void put_inline(struct fpga_stream *stream, const struct put *put)
{
    union fpga_descriptor descriptor = {.inline_put = {.head = put->head}};
    descriptor.inline_put.head.op =
        put->signal ? STRATA_NIC_OP_PUT_INLINE_SIGNAL : STRATA_NIC_OP_PUT_INLINE;
    descriptor.inline_put.head.detail = (uint8_t)put->size;
    memcpy(descriptor.inline_put.data, put->source, put->size);
    if (put->signal)
        post_with_signal(stream, descriptor.requests[0], put->signal);
    else
        fpga_post(stream, &descriptor, sizeof put->head + put->size,
                  fpga_freedom_of(stream, put->size));
}

/* `registered` is NULL for the bounce ring. */
static void put_pieces(struct fpga_stream *stream, const struct put *put,
                       const struct strata_fpga_memory *registered, bool wants_receipts)
{
    size_t longest = strata_fpga_twins_piece(put->head.channel, put->size);
    if (!registered) longest = strata_min(longest, FPGA_BOUNCE_PIECE);
    for (size_t done = 0, piece; done < put->size; done += piece) {
        piece = strata_min(put->size - done, longest);
        bool has_signal = put->signal && done + piece == put->size;
        struct fpga_request request = fpga_request_for(
            put->head, has_signal ? STRATA_NIC_OP_PUT_SIGNAL : STRATA_NIC_OP_PUT, done);
        if (registered) {
            request.transfer = piece_of(registered, done, piece);
            if (wants_receipts) fpga_add_receipt(stream, &request, NULL, 0);
        } else {
            const struct fpga_claim claim = {.size = piece, .lacks_receipt = has_signal};
            memcpy(fpga_add_bounce(stream, &request, claim), put->source + done, piece);
        }
        if (has_signal)
            post_with_signal(stream, request, put->signal);
        else
            post(stream, request, fpga_freedom_of(stream, put->size));
    }
}

/* The card rereads the source to resend, so a caller that wants it back waits for the end. */
static void put_in_place(struct fpga_stream *stream, const struct put *put,
                         const struct strata_fpga_memory *source, bool waits)
{
    uint64_t first_ticket = stream->ledger.next;
    put_pieces(stream, put, source, waits && !put->signal);
    if (waits && put->signal)
        strata_fpga_queue_drain(&stream->queue);
    else if (waits)
        strata_fpga_ledger_await(&stream->ledger, first_ticket);
}

static bool try_to_store(struct fpga_stream *stream, const struct put *put)
{
    struct strata_nic_head head = put->head;
    head.channel = strata_fpga_twins_home(&stream->twins, head.channel);
    return strata_fpga_stores_try(&stream->stores, head, put->source, put->size);
}

static void start_put(struct strata_channel *channel, const struct put *put,
                      enum strata_completion completion)
{
    bool waits = completion == STRATA_ON_RETURN;
    /* A short copy takes less time than a round trip. */
    bool prefers_copy =
        waits && put->size <= FPGA_BOUNCE_PIECE && !strata_fpga_is_on_card(put->source);
    struct strata_fpga_memory source;
    struct fpga_stream *stream = fpga_enter(channel);
    if (waits && !put->signal && try_to_store(stream, put)) {
        fpga_note_write(&stream->puts, &stream->queue, put->head, put->size);
        fpga_leave(stream);
        return;
    }
    if (put->size <= (put->signal ? STRATA_NIC_SIGNAL_INLINE_BYTES : STRATA_NIC_INLINE_BYTES))
        put_inline(stream, put);
    else if (!prefers_copy && strata_fpga_find_registered(put->source, put->size, &source))
        put_in_place(stream, put, &source, waits);
    else
        put_pieces(stream, put, NULL, false);
    fpga_note_write(&stream->puts, &stream->queue, put->head, put->size);
    if (put->signal)
        fpga_note_write(&stream->atomics, &stream->queue, put->signal->head, sizeof(uint64_t));
    if (waits && put->signal) strata_fpga_queue_ring(&stream->queue);
    fpga_leave(stream);
}

void strata_fpga_put(struct strata_channel *channel, const struct strata_target *target,
                     const void *source, size_t size, enum strata_completion completion)
{
    start_put(channel, &(struct put){strata_fpga_aim(target, size), source, size, NULL},
              completion);
}

void strata_fpga_put_signal(struct strata_channel *channel, const struct strata_target *target,
                            const void *source, size_t size,
                            const struct strata_target *signal_target,
                            const struct strata_atomic *signal, enum strata_completion completion)
{
    const struct fpga_request request = atomic_request(signal_target, signal);
    start_put(channel, &(struct put){strata_fpga_aim(target, size), source, size, &request},
              completion);
}

/* The data comes in one write with the receipt. */
static void get_with_receipt(struct fpga_stream *stream, struct strata_nic_head head, void *dest,
                             size_t size)
{
    struct fpga_request request = fpga_request_for(
        head, size <= STRATA_NIC_SMALL_GET_BYTES ? STRATA_NIC_OP_GET_SMALL : STRATA_NIC_OP_GET_LINE,
        0);
    request.transfer.length = (uint32_t)size;
    fpga_add_receipt(stream, &request, dest, size);
    post(stream, request, fpga_freedom_of(stream, size) | FPGA_UNFENCED);
}

static void get_pieces(struct fpga_stream *stream, struct strata_nic_head head, char *dest,
                       size_t size, bool waits)
{
    struct strata_fpga_memory memory;
    bool is_registered = strata_fpga_find_registered(dest, size, &memory);
    size_t longest = strata_fpga_twins_piece(head.channel, size);
    if (!is_registered) longest = strata_min(longest, FPGA_BOUNCE_PIECE);
    for (size_t done = 0, piece; done < size; done += piece) {
        piece = strata_min(size - done, longest);
        struct fpga_request request = fpga_request_for(head, STRATA_NIC_OP_GET, done);
        if (is_registered) {
            request.transfer = piece_of(&memory, done, piece);
            if (waits) fpga_add_receipt(stream, &request, NULL, 0);
        } else {
            fpga_add_bounce(stream, &request,
                            (struct fpga_claim){.dest = dest + done, .size = piece});
        }
        post(stream, request, fpga_freedom_of(stream, size) | FPGA_UNFENCED);
    }
}

/* A line takes the room of about eight receipts, so a long run of non-blocking gets does better
 * without. */
static size_t most_with_receipt(const struct fpga_stream *stream, bool waits)
{
    bool has_room = stream->ledger.next - stream->ledger.oldest < FPGA_LEDGER_ENTRIES / 2;
    return strata_fpga_card_has(STRATA_NIC_OPTION_LINE_GETS) && (waits || has_room)
               ? STRATA_NIC_LINE_BYTES
               : STRATA_NIC_SMALL_GET_BYTES;
}

void strata_fpga_get(struct strata_channel *channel, const struct strata_target *target, void *dest,
                     size_t size, enum strata_completion completion)
{
    bool waits = completion == STRATA_ON_RETURN;
    const struct strata_nic_head head = strata_fpga_aim(target, size);
    struct fpga_stream *stream = fpga_enter(channel);
    fpga_follow_writes(stream, head, size);
    uint64_t first_ticket = stream->ledger.next;
    if (size <= most_with_receipt(stream, waits))
        get_with_receipt(stream, head, dest, size);
    else
        get_pieces(stream, head, dest, size, waits);
    if (waits) strata_fpga_ledger_await(&stream->ledger, first_ticket);
    fpga_leave(stream);
}

void strata_fpga_atomic(struct strata_channel *channel, const struct strata_target *target,
                        const struct strata_atomic *atomic, void *result,
                        enum strata_completion completion)
{
    bool is_urgent = completion == STRATA_ON_RETURN, waits = result && is_urgent;
    struct fpga_request request = atomic_request(target, atomic);
    struct fpga_stream *stream = fpga_enter(channel);
    fpga_follow(&stream->puts, &stream->queue, request.head, atomic->width);
    uint64_t ticket = stream->ledger.next;
    if (result) fpga_add_receipt(stream, &request, result, atomic->width);
    post(stream, request, waits ? FPGA_UNFENCED : 0);
    if (!waits) fpga_note_write(&stream->atomics, &stream->queue, request.head, atomic->width);
    if (is_urgent) strata_fpga_queue_ring(&stream->queue);
    if (waits)
        strata_fpga_ledger_await(&stream->ledger, ticket);
    else if (strata_fpga_node_of(target->pe) == strata_fpga_card.own_node)
        __atomic_store_n(&stream->has_loopback, true, __ATOMIC_RELAXED);
    fpga_leave(stream);
}

/* Nothing sees the CPU's stores to card memory, so there may always be some on the bus. A later
 * store to host memory could pass them. */
void strata_fpga_await_stores(struct strata_channel *channel)
{
    struct strata_fpga_device *device = strata_fpga_card.device;
    if (__atomic_load_n(&strata_fpga_card.has_mapped_memory, __ATOMIC_RELAXED) &&
        device->ops->await_stores)
        device->ops->await_stores(device, &strata_fpga_stream_of(channel)->queue.granted);
}

void strata_fpga_quiet(struct strata_channel *channel)
{
    struct fpga_stream *stream = fpga_enter(channel);
    strata_fpga_await_stores(channel);
    strata_fpga_ledger_drain(&stream->ledger);
    strata_fpga_stores_drain(&stream->stores);
    stream->twins.settled_era = strata_fpga_queue_begin_era(&stream->queue);
    /* Pairs with the load in strata_fpga_fence, which then need not wait. */
    __atomic_store_n(&stream->has_loopback, false, __ATOMIC_RELEASE);
    fpga_leave(stream);
}

/* What next goes to another node finds the new era, and asks for order if it needs to. A store to
 * this node asks nobody, and could pass an atomic that is going round through the card. */
void strata_fpga_fence(struct strata_channel *channel)
{
    struct fpga_stream *stream = strata_fpga_stream_of(channel);
    if (__atomic_load_n(&stream->has_loopback, __ATOMIC_ACQUIRE)) {
        strata_fpga_quiet(channel);
        return;
    }
    strata_fpga_await_stores(channel);
    strata_fpga_queue_begin_era(&stream->queue);
}

void strata_fpga_set_batching(struct strata_channel *channel, bool batching)
{
    struct fpga_stream *stream = fpga_enter(channel);
    stream->queue.is_batching = batching;
    if (!batching) strata_fpga_queue_ring(&stream->queue);
    fpga_leave(stream);
}

void strata_fpga_probe(struct fpga_stream *stream, const struct strata_target *target)
{
    if (pthread_mutex_trylock(&stream->queue.lock) != 0) return;
    if (strata_fpga_queue_status(&stream->queue).completed == stream->queue.posted &&
        strata_fpga_stores_outstanding(&stream->stores) == 0)
        get_with_receipt(stream, strata_fpga_aim(target, 1), NULL, 1);
    fpga_leave(stream);
}
