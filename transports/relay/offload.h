/* Operations that the fabric does itself. The caller has entered the port. */
#ifndef STRATA_TRANSPORTS_RELAY_OFFLOAD_H
#define STRATA_TRANSPORTS_RELAY_OFFLOAD_H

#include "transports/relay/state.h"

void strata_offload_put(struct relay_port *port, const struct strata_target *target,
                        const void *source, size_t size, enum strata_completion completion);
void strata_offload_get(struct relay_port *port, const struct strata_target *target, void *dest,
                        size_t size, enum strata_completion completion);
void strata_offload_atomic(struct relay_port *port, const struct strata_target *target,
                           const struct strata_atomic *atomic, void *result,
                           enum strata_completion completion);

/* Starts a flush if one is needed, for strata_port_settle to wait for. The first gives up, and
 * returns false, if the fabric is busy. */
bool strata_offload_try_flush(struct relay_port *port);
void strata_offload_flush(struct relay_port *port);

/* Whether compare-swap, from which any other atomic can be built, works at both widths. */
bool strata_offload_covers_atomics(const struct strata_fabric_traits *traits);

#endif
