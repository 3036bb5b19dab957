/* Small operations are records in a batch for their PE. A batch goes when it is full, when its
 * sender waits for anything, or at the background thread's next tick. */
#include "transports/relay/gather.h"

#include "transports/relay/link.h"
#include "transports/relay/window.h"

/* After a lull this many operations go at once: enough for some data and then its flag. */
enum { EAGER_OPERATIONS = 2 };
#define LULL_NS (300 * STRATA_MICROSECOND)

enum { UNANSWERED_LIMIT = 32 };

static struct relay_link *link_with_room(const struct strata_channel *channel, int pe)
{
    struct relay_link *link = strata_link_find(channel->port, pe, 0);
    struct strata_wait wait = {0};
    while (link->asked - link->answered >= UNANSWERED_LIMIT)
        strata_port_pause(link->port, &wait);
    return link;
}

static void await_replies(struct relay_link *link)
{
    strata_link_seal(link, false);
    strata_links_send(link->port, false);
    struct strata_wait wait = {0};
    for (uint64_t asked = link->asked; link->answered < asked;)
        strata_port_pause(link->port, &wait);
}

static void append(struct relay_link *link, const struct strata_target *target,
                   struct strata_wire_record record, const void *payload, size_t payload_size,
                   void *result)
{
    size_t size = sizeof record + payload_size, result_size = result ? record.size : 0;
    if (link->batch && (link->batch->body.size + size > RELAY_BUFFER_BYTES ||
                        link->batch_results + result_size > RELAY_BUFFER_BYTES)) {
        strata_link_seal(link, false);
        strata_links_send(link->port, false);
    }
    if (!link->batch) strata_link_start_batch(link);

    char *end = link->batch->buffer + link->batch->body.size;
    record.window = target->window->peer_numbers[target->pe];
    record.offset = target->offset;
    memcpy(end, &record, sizeof record);
    if (payload_size != 0) memcpy(end + sizeof record, payload, payload_size);
    link->batch->body.size += size;
    link->batch_results += result_size;
    if (result) strata_link_expect(link, result, result_size);
}

static struct relay_op *bulk_message(struct relay_link *link, enum strata_wire_type type,
                                     const struct strata_target *target, size_t done, size_t size)
{
    struct relay_op *message = strata_link_message(link, type);
    message->header.window = target->window->peer_numbers[target->pe];
    message->header.offset = target->offset + done;
    message->header.size = strata_min(size - done, STRATA_FABRIC_BODY_LIMIT);
    return message;
}

void strata_gather_put(const struct strata_channel *channel, const struct strata_target *target,
                       const void *source, size_t size, enum strata_completion completion)
{
    if (size <= RELAY_COPY_LIMIT) {
        const struct strata_wire_record record = {.action = STRATA_WIRE_PUT,
                                                  .size = (uint16_t)size};
        append(link_with_room(channel, target->pe), target, record, source, size, NULL);
        return;
    }
    unsigned unsent = 0;
    for (size_t done = 0; done < size; done += STRATA_FABRIC_BODY_LIMIT) {
        struct relay_link *link = link_with_room(channel, target->pe);
        struct relay_op *message = bulk_message(link, STRATA_WIRE_BULK_PUT, target, done, size);
        message->body = strata_relay_buffer((const char *)source + done, message->header.size);
        message->holds_quiet = true;
        if (completion == STRATA_ON_RETURN) {
            message->countdown = &unsent;
            unsent++;
        }
        /* A long put asks for its confirmation now, since a quiet usually follows. */
        strata_link_request(link, message, done > 0 && size - done <= STRATA_FABRIC_BODY_LIMIT);
        strata_links_send(link->port, false);
    }
    strata_port_await(channel->port, &unsent);
}

void strata_gather_get(const struct strata_channel *channel, const struct strata_target *target,
                       void *dest, size_t size, enum strata_completion completion)
{
    struct relay_link *link = link_with_room(channel, target->pe);
    if (size <= RELAY_COPY_LIMIT)
        append(link, target,
               (struct strata_wire_record){.action = STRATA_WIRE_GET, .size = (uint16_t)size}, NULL,
               0, dest);
    for (size_t done = 0; size > RELAY_COPY_LIMIT && done < size;
         done += STRATA_FABRIC_BODY_LIMIT) {
        link = link_with_room(channel, target->pe);
        struct relay_op *message = bulk_message(link, STRATA_WIRE_BULK_GET, target, done, size);
        strata_link_expect(link, (char *)dest + done, message->header.size);
        strata_link_request(link, message, true);
        strata_links_send(link->port, false);
    }
    if (completion == STRATA_ON_RETURN) await_replies(link);
}

void strata_gather_atomic(const struct strata_channel *channel, const struct strata_target *target,
                          const struct strata_atomic *atomic, void *result,
                          enum strata_completion completion)
{
    struct relay_link *link = link_with_room(channel, target->pe);
    const uint64_t values[] = {atomic->operand, atomic->expected};
    const struct strata_wire_record record = {.action =
                                                  result ? STRATA_WIRE_FETCH : STRATA_WIRE_UPDATE,
                                              .atomic_op = (uint8_t)atomic->op,
                                              .size = (uint16_t)atomic->width};
    append(link, target, record, values,
           atomic->op == STRATA_COMPARE_SWAP ? sizeof values : sizeof values[0], result);
    if (result && completion == STRATA_ON_RETURN) await_replies(link);
}

/* Reads the clock once for a batch, not for each record. */
static bool is_eager(struct relay_link *link)
{
    if (link->paced_batch == link->sent + 1) return false;
    uint64_t now = strata_now_ns();
    link->burst = now - link->last_batch_ns > LULL_NS ? 1 : link->burst + 1;
    link->last_batch_ns = now;
    link->paced_batch = link->sent + 1;
    return link->burst <= EAGER_OPERATIONS;
}

void strata_gather_release(const struct strata_channel *channel, int pe, bool is_urgent)
{
    struct relay_link *link = strata_link_find(channel->port, pe, 0);
    if (!link->batch || channel->is_batching || !(is_urgent || is_eager(link))) return;
    strata_link_seal(link, false);
    strata_links_send(link->port, false);
}
