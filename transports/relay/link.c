/* The sending half of a link. A reply confirms its request and every earlier one. */
#include "transports/relay/link.h"

#include "transports/relay/serve.h"
#include "transports/relay/watchdog.h"

#include <stdlib.h>
#include <string.h>

/* Asking for a reply this often lets the sender bound what the target has yet to execute. */
enum { CONFIRM_EVERY = 8 };

_Static_assert(sizeof(struct strata_wire_header) <= STRATA_FABRIC_HEAD_LIMIT,
               "the header must fit");

static void mark_busy(struct relay_link *link)
{
    if (link->is_busy) return;
    link->is_busy = true;
    link->next_busy = link->port->busy;
    link->port->busy = link;
}

static void mark_open(struct relay_link *link)
{
    if (link->is_open) return;
    link->is_open = true;
    link->next_open = link->port->open;
    link->port->open = link;
}

/* Every PE knows the main ports. Any other introduces itself. */
static void say_hello(struct relay_link *link)
{
    struct relay_op *hello = strata_link_message(link, STRATA_WIRE_HELLO);
    const void *address = strata_relay.fabric->port_address(link->port->fabric, &hello->body.size);
    hello->body = (struct strata_fabric_buffer){(void *)address, hello->body.size, NULL};
    strata_link_queue(link, hello);
}

struct relay_link *strata_link_find(struct relay_port *port, int pe, unsigned peer_port)
{
    struct relay_link *link = port->links[pe];
    while (link && link->peer_port != peer_port)
        link = link->next_to_pe;
    if (link) return link;
    link = strata_allocate(1, sizeof *link);
    *link = (struct relay_link){
        .port = port, .next_to_pe = port->links[pe], .pe = pe, .peer_port = peer_port};
    port->links[pe] = link;
    if (port != RELAY_MAIN_PORT) say_hello(link);
    return link;
}

struct strata_fabric_link *strata_link_connection(struct relay_link *link)
{
    if (link->fabric) return link->fabric;
    struct relay_blob peer =
        link->peer_port == 0 ? strata_relay.addresses[link->pe] : link->peer_address;
    struct strata_reason why;
    link->fabric =
        strata_relay.fabric->link_open(link->port->fabric, peer.data, peer.size, link->pe, &why);
    if (!link->fabric) strata_watchdog_unreachable(link->pe, why.text);
    return link->fabric;
}

void strata_links_free(struct relay_port *port)
{
    for (int pe = 0; pe < strata_relay.job.pe_count; pe++) {
        for (struct relay_link *link = port->links[pe], *next; link; link = next) {
            next = link->next_to_pe;
            strata_serve_forget(link);
            free(link->peer_address.data);
            free(link->results);
            free(link);
        }
    }
}

struct relay_op *strata_link_message(struct relay_link *link, enum strata_wire_type type)
{
    struct relay_op *message = strata_port_take_op(link->port);
    message->header = (struct strata_wire_header){.cookie = strata_relay.cookie,
                                                  .pe = (uint32_t)strata_relay.job.pe,
                                                  .port = (uint16_t)link->port->number,
                                                  .type = (uint8_t)type};
    return message;
}

void strata_link_queue(struct relay_link *link, struct relay_op *message)
{
    message->header.sequence = link->sent++;
    if (link->outbox)
        link->outbox_last->next = message;
    else
        link->outbox = message;
    link->outbox_last = message;
    mark_busy(link);
}

static void queue_request(struct relay_link *link, struct relay_op *message, bool wants_reply)
{
    message->header.wants_reply = wants_reply || link->unconfirmed + 1 >= CONFIRM_EVERY;
    link->unconfirmed = message->header.wants_reply ? 0 : link->unconfirmed + 1;
    link->asked += message->header.wants_reply;
    mark_open(link);
    strata_link_queue(link, message);
}

void strata_link_start_batch(struct relay_link *link)
{
    link->batch = strata_link_message(link, STRATA_WIRE_BATCH);
    link->batch_results = 0;
    mark_busy(link);
    mark_open(link);
}

void strata_link_seal(struct relay_link *link, bool wants_reply)
{
    if (!link->batch) return;
    queue_request(link, link->batch, wants_reply || link->batch_results > 0);
    link->batch = NULL;
}

void strata_link_request(struct relay_link *link, struct relay_op *message, bool wants_reply)
{
    strata_link_seal(link, false);
    queue_request(link, message, wants_reply);
}

static bool send_outbox(struct relay_link *link)
{
    bool any_went = false;
    for (struct relay_op *message; (message = link->outbox); any_went = true) {
        const struct strata_fabric_buffer head = {&message->header, sizeof message->header,
                                                  message->memory};
        enum strata_fabric_status status = strata_relay.fabric->send(
            strata_link_connection(link), head, message->body, &message->fabric);
        if (status == STRATA_FABRIC_BUSY) break;
        link->outbox = message->next;
        if (status == STRATA_FABRIC_DONE) strata_port_complete(link->port, &message->fabric);
    }
    return any_went;
}

bool strata_links_send(struct relay_port *port, bool seal)
{
    bool any_went = false;
    for (struct relay_link **at = &port->busy, *link; (link = *at);) {
        if (seal) strata_link_seal(link, false);
        any_went |= send_outbox(link);
        link->is_busy = link->outbox || link->batch;
        if (link->is_busy)
            at = &link->next_busy;
        else
            *at = link->next_busy;
    }
    return any_went;
}

void strata_link_expect(struct relay_link *link, void *dest, size_t size)
{
    size_t count = link->results_given - link->results_taken, capacity = link->results_capacity;
    if (count == capacity) {
        link->results_capacity = strata_max(2 * capacity, 8);
        struct relay_result *larger = strata_allocate(link->results_capacity, sizeof *larger);
        for (size_t i = 0; i < count; i++)
            larger[i] = link->results[(link->results_taken + i) % capacity];
        free(link->results);
        link->results = larger;
        link->results_taken = 0;
        link->results_given = count;
    }
    link->results[link->results_given++ % link->results_capacity] =
        (struct relay_result){dest, size};
}

void strata_link_take_reply(struct relay_link *link, const char *body, size_t size)
{
    while (size > 0 && link->results_taken < link->results_given) {
        struct relay_result result = link->results[link->results_taken++ % link->results_capacity];
        if (result.size > size) break;
        memcpy(result.dest, body, result.size);
        body += result.size;
        size -= result.size;
    }
    if (size != 0 || link->answered == link->asked) strata_serve_malformed(link);
    if (++link->answered == link->goal) strata_port_note_met(link->port);
}

void strata_links_confirm(struct relay_port *port)
{
    for (struct relay_link **at = &port->open, *link; (link = *at);) {
        if (link->unconfirmed > 0 && !link->batch) strata_link_start_batch(link);
        strata_link_seal(link, true);
        link->is_open = link->answered < link->asked;
        if (!link->is_open) {
            *at = link->next_open;
            continue;
        }
        port->unmet += link->goal <= link->answered;
        link->goal = link->asked;
        at = &link->next_open;
    }
    strata_links_send(port, false);
}
