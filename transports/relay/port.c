/* Operations come in slabs, so that a fabric which wants registered buffers registers few. */
#include "transports/relay/port.h"

#include "hangs/notice.h"
#include "transports/relay/background.h"
#include "transports/relay/link.h"

#include <stdlib.h>
#include <string.h>

enum { SLAB_OPS = 16, OPS_IN_FLIGHT_LIMIT = 256 };

struct relay_slab {
    struct relay_slab *next;
    struct strata_fabric_memory *memory;
    struct relay_op ops[SLAB_OPS];
};

/* The port that this thread last used is the one whose work it is waiting for. */
static _Thread_local unsigned own_port __attribute__((tls_model("initial-exec")));

bool strata_port_open(struct relay_port *port, unsigned number, struct strata_reason *why)
{
    *port = (struct relay_port){.lock = PTHREAD_MUTEX_INITIALIZER, .number = number};
    port->fabric = strata_relay.fabric->port_open(port, why);
    if (!port->fabric) return false;
    port->links = strata_allocate((size_t)strata_relay.job.pe_count, sizeof(struct relay_link *));
    return true;
}

void strata_port_close(struct relay_port *port)
{
    strata_relay.fabric->port_close(port->fabric);
    strata_links_free(port);
    free((void *)port->links);
    for (struct relay_slab *slab = port->slabs, *next; slab; slab = next) {
        next = slab->next;
        if (slab->memory) strata_relay.fabric->memory_close(slab->memory);
        free(slab);
    }
}

static void add_slab(struct relay_port *port)
{
    struct relay_slab *slab = strata_allocate(1, sizeof *slab);
    struct strata_reason why;
    if (strata_relay.traits.registers_local && !(slab->memory = strata_relay.fabric->memory_open(
                                                     slab->ops, sizeof slab->ops, false, &why)))
        strata_fatal(NULL, "%s", why.text);
    for (int i = 0; i < SLAB_OPS; i++) {
        slab->ops[i].memory = slab->memory;
        slab->ops[i].next = port->free_ops;
        port->free_ops = &slab->ops[i];
    }
    slab->next = port->slabs;
    port->slabs = slab;
}

struct relay_op *strata_port_take_op(struct relay_port *port)
{
    if (!port->free_ops) add_slab(port);
    struct relay_op *op = port->free_ops;
    port->free_ops = op->next;
    port->ops_in_flight++;
    memset(&op->next, 0, offsetof(struct relay_op, memory) - offsetof(struct relay_op, next));
    op->next_in_flight = port->in_flight;
    if (op->next_in_flight) op->next_in_flight->in_flight_at = &op->next_in_flight;
    op->in_flight_at = &port->in_flight;
    port->in_flight = op;
    op->body = (struct strata_fabric_buffer){op->buffer, 0, op->memory};
    return op;
}

void strata_port_complete(void *owner, struct strata_fabric_op *done)
{
    struct relay_port *port = owner;
    struct relay_op *op = (struct relay_op *)done;
    if (op->result) memcpy(op->result, op->buffer + RELAY_RESULT_OFFSET, op->result_size);
    if (op->countdown) --*op->countdown;
    if (op->is_awaited) strata_port_note_met(port);
    *op->in_flight_at = op->next_in_flight;
    if (op->next_in_flight) op->next_in_flight->in_flight_at = op->in_flight_at;
    op->next = port->free_ops;
    port->free_ops = op;
    port->ops_in_flight--;
}

bool strata_port_has_work(const struct relay_port *port)
{
    return port->ops_in_flight > 0 || port->needs_flush;
}

bool strata_port_has_old_op(struct relay_port *port)
{
    bool has_old = false;
    for (struct relay_op *op = port->in_flight; op; op = op->next_in_flight) {
        has_old |= op->holds_quiet && op->was_seen;
        op->was_seen = true;
    }
    return has_old;
}

bool strata_port_progress(struct relay_port *port)
{
    bool happened = strata_links_send(port, true);
    if (!strata_relay.fabric->progress(port->fabric)) return happened;
    strata_links_send(port, false); /* the replies */
    return true;
}

static bool try_progress(struct relay_port *port)
{
    strata_background_note_polling(port);
    if (pthread_mutex_trylock(&port->lock) != 0) return false;
    bool happened = strata_port_progress(port);
    pthread_mutex_unlock(&port->lock);
    return happened;
}

/* A thread with a port of its own mostly leaves the main one to others. */
bool strata_ports_progress(void)
{
    static _Thread_local unsigned calls __attribute__((tls_model("initial-exec")));
    bool happened = false;
    if (own_port != 0 && own_port < __atomic_load_n(&strata_relay.port_count, __ATOMIC_ACQUIRE)) {
        happened = try_progress(&strata_relay.ports[own_port]);
        if (++calls % 2 != 0) return happened;
    }
    return try_progress(RELAY_MAIN_PORT) || happened;
}

void strata_port_pause(struct relay_port *port, struct strata_wait *wait)
{
    own_port = port->number;
    pthread_mutex_unlock(&port->lock);
    if (strata_wait_step(wait, NULL)) strata_notice_network();
    pthread_mutex_lock(&port->lock);
}

void strata_port_enter(struct relay_port *port)
{
    struct strata_wait wait = {0};
    own_port = port->number;
    pthread_mutex_lock(&port->lock);
    while (port->ops_in_flight >= OPS_IN_FLIGHT_LIMIT)
        strata_port_pause(port, &wait);
}

void strata_port_leave(struct relay_port *port)
{
    bool has_work = strata_port_has_work(port);
    pthread_mutex_unlock(&port->lock);
    if (has_work) strata_background_rouse();
}

void strata_port_await(struct relay_port *port, const unsigned *countdown)
{
    struct strata_wait wait = {0};
    while (*countdown > 0)
        strata_port_pause(port, &wait);
}

void strata_port_note_met(struct relay_port *port)
{
    if (--port->unmet == 0) port->settled++;
}

/* Later operations do not prolong the wait. Another thread's quiet does, but that thread then waits
 * too, so the count must come down. */
void strata_port_settle(struct relay_port *port)
{
    for (struct relay_op *op = port->in_flight; op; op = op->next_in_flight) {
        if (!op->holds_quiet || op->is_awaited) continue;
        op->is_awaited = true;
        port->unmet++;
    }
    struct strata_wait wait = {0};
    for (uint64_t settled = port->settled; port->unmet > 0 && port->settled == settled;)
        strata_port_pause(port, &wait);
}
