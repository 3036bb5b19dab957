/* Ports: their pools of operations, their locks, and waiting on them. */
#ifndef STRATA_TRANSPORTS_RELAY_PORT_H
#define STRATA_TRANSPORTS_RELAY_PORT_H

#include "base/wait.h"
#include "transports/relay/state.h"

bool strata_port_open(struct relay_port *port, unsigned number, struct strata_reason *why);
void strata_port_close(struct relay_port *port);

/* An operation enters and leaves its port. Entering waits until the port has room. */
void strata_port_enter(struct relay_port *port);
void strata_port_leave(struct relay_port *port);

/* The rest need the lock. This one lets go of it for one step of a wait. */
void strata_port_pause(struct relay_port *port, struct strata_wait *wait);

/* Sends what is held back and polls the fabric. Returns whether anything happened. */
bool strata_port_progress(struct relay_port *port);
bool strata_port_has_work(const struct relay_port *port);

/* Whether an operation that holds a quiet was already in flight at the last call. */
bool strata_port_has_old_op(struct relay_port *port);

struct relay_op *strata_port_take_op(struct relay_port *port);
void strata_port_complete(void *port, struct strata_fabric_op *op);

/* Waits until the operations that count it down are done. */
void strata_port_await(struct relay_port *port, const unsigned *countdown);

/* Waits for every open link's goal, and every operation that holds a quiet. */
void strata_port_settle(struct relay_port *port);
void strata_port_note_met(struct relay_port *port);

/* The transport's progress function. Takes the locks itself. */
bool strata_ports_progress(void);

#endif
