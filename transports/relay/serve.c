/* Atomics are done by this PE's CPU, and so share one domain with those of its neighbours. Nothing
 * in a message is believed without the job's cookie, and every access is checked even then. */
#include "transports/relay/serve.h"

#include "transports/relay/link.h"
#include "transports/relay/window.h"
#include "transports/shm/access.h"

#include <stdlib.h>

struct relay_early {
    struct relay_early *next;
    struct strata_wire_header header;
    size_t size;
    char body[];
};

struct cursor {
    const struct relay_link *link;
    const char *at;
    size_t left;
};

void strata_serve_malformed(const struct relay_link *link)
{
    strata_fatal(
        NULL,
        "a message from PE %d is malformed; check the network, and that every node has the "
        "same Strata SHMEM",
        link->pe);
}

static const char *take(struct cursor *cursor, size_t size)
{
    if (size > cursor->left) strata_serve_malformed(cursor->link);
    cursor->left -= size;
    cursor->at += size;
    return cursor->at - size;
}

static char *locate(const struct relay_link *link, uint32_t window, uint64_t offset, size_t size)
{
    char *memory = strata_relay_window_memory(window, offset, size);
    if (!memory)
        strata_fatal(NULL,
                     "PE %d targets a space that this PE has destroyed; synchronise before "
                     "shmem_space_destroy",
                     link->pe);
    return memory;
}

static char *room_in(const struct relay_link *link, struct relay_op *reply, size_t size)
{
    if (!reply || size > RELAY_BUFFER_BYTES - reply->body.size) strata_serve_malformed(link);
    reply->body.size += size;
    return reply->buffer + reply->body.size - size;
}

static void execute_atomic(struct cursor *cursor, const struct strata_wire_record *record,
                           char *word, struct relay_op *reply)
{
    struct strata_atomic atomic = {(enum strata_atomic_op)record->atomic_op, record->size, 0, 0};
    if (atomic.op > STRATA_XOR || (atomic.width != 4 && atomic.width != 8) ||
        (uintptr_t)word % atomic.width != 0)
        strata_serve_malformed(cursor->link);
    atomic.operand = strata_word_from(take(cursor, sizeof(uint64_t)), sizeof(uint64_t));
    if (atomic.op == STRATA_COMPARE_SWAP)
        atomic.expected = strata_word_from(take(cursor, sizeof(uint64_t)), sizeof(uint64_t));
    bool fetching = record->action == STRATA_WIRE_FETCH;
    uint64_t old = strata_shm_atomic(word, atomic, fetching);
    if (fetching) memcpy(room_in(cursor->link, reply, atomic.width), &old, atomic.width);
}

/* A word is stored whole, although it may lie anywhere in the message. The release makes records
 * take effect in order, and pairs with the acquiring load of the wait routines. */
static void store(char *memory, const char *data, size_t size)
{
    if (size <= sizeof(uint64_t) && strata_is_power_of_two(size) && (uintptr_t)memory % size == 0) {
        strata_shm_store(memory, size, strata_word_from(data, size), __ATOMIC_RELEASE);
        return;
    }
    __atomic_thread_fence(__ATOMIC_RELEASE);
    memcpy(memory, data, size);
}

static void execute_batch(struct cursor cursor, struct relay_op *reply)
{
    while (cursor.left > 0) {
        struct strata_wire_record record;
        memcpy(&record, take(&cursor, sizeof record), sizeof record);
        char *memory = locate(cursor.link, record.window, record.offset, record.size);
        if (record.action == STRATA_WIRE_PUT)
            store(memory, take(&cursor, record.size), record.size);
        else if (record.action == STRATA_WIRE_GET)
            strata_shm_copy(room_in(cursor.link, reply, record.size), memory, record.size);
        else
            execute_atomic(&cursor, &record, memory, reply);
    }
}

static void execute_request(struct relay_link *link, const struct strata_wire_header *header,
                            const char *body, size_t size)
{
    /* The windows are guarded by the main port's lock. */
    if (link->port != RELAY_MAIN_PORT) strata_serve_malformed(link);
    struct relay_op *reply =
        header->wants_reply ? strata_link_message(link, STRATA_WIRE_REPLY) : NULL;
    if (header->type == STRATA_WIRE_BATCH)
        execute_batch((struct cursor){link, body, size}, reply);
    else if (header->type == STRATA_WIRE_BULK_PUT)
        store(locate(link, header->window, header->offset, size), body, size);
    else if (header->type == STRATA_WIRE_BULK_GET && reply &&
             header->size <= STRATA_FABRIC_BODY_LIMIT)
        reply->body = (struct strata_fabric_buffer){
            locate(link, header->window, header->offset, header->size), header->size, NULL};
    else
        strata_serve_malformed(link);
    if (!reply) return;
    /* The reply promises that every PE can see the stores; pairs with the quiet that receives it.
     */
    __atomic_thread_fence(__ATOMIC_SEQ_CST);
    strata_link_queue(link, reply);
}

static void execute(struct relay_link *link, const struct strata_wire_header *header,
                    const char *body, size_t size)
{
    link->received++;
    if (header->type == STRATA_WIRE_REPLY) {
        strata_link_take_reply(link, body, size);
    } else if (header->type == STRATA_WIRE_HELLO && !link->peer_address.data) {
        link->peer_address = relay_blob_of(body, size);
    } else {
        execute_request(link, header, body, size);
    }
}

static void execute_in_order(struct relay_link *link, const struct strata_wire_header *header,
                             const char *body, size_t size)
{
    if (header->sequence != link->received) {
        struct relay_early *early = strata_allocate(1, sizeof *early + size), **at = &link->early;
        while (*at && (int32_t)((*at)->header.sequence - header->sequence) < 0)
            at = &(*at)->next;
        *early = (struct relay_early){*at, *header, size};
        if (size != 0) memcpy(early->body, body, size);
        *at = early;
        return;
    }
    execute(link, header, body, size);
    for (struct relay_early *early;
         (early = link->early) && early->header.sequence == link->received;) {
        link->early = early->next;
        execute(link, &early->header, early->body, early->size);
        free(early);
    }
}

static void accept_message(struct relay_port *port, const void *head, const char *body, size_t size)
{
    struct strata_wire_header header;
    memcpy(&header, head, sizeof header);
    if (header.cookie != strata_relay.cookie || header.pe >= (uint32_t)strata_relay.job.pe_count ||
        header.port >= RELAY_PORTS)
        return;
    /* Only the main port is spoken to first. */
    if (port != RELAY_MAIN_PORT && (header.port != 0 || !port->links[header.pe])) return;
    execute_in_order(strata_link_find(port, (int)header.pe, header.port), &header, body, size);
}

void strata_serve_message(void *port, const void *head, size_t head_size, const void *body,
                          size_t body_size)
{
    const size_t header_size = sizeof(struct strata_wire_header), total = head_size + body_size;
    if (total < header_size) return;
    if (head_size == header_size) {
        accept_message(port, head, body, body_size);
    } else if (head_size == 0 || body_size == 0) {
        const char *whole = head_size == 0 ? body : head;
        accept_message(port, whole, whole + header_size, total - header_size);
    } else {
        char *whole = memcpy(strata_allocate(total, 1), head, head_size);
        memcpy(whole + head_size, body, body_size);
        accept_message(port, whole, whole + header_size, total - header_size);
        free(whole);
    }
}

void strata_serve_forget(struct relay_link *link)
{
    for (struct relay_early *early; (early = link->early); free(early))
        link->early = early->next;
}
