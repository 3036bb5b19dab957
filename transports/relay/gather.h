/* Operations as messages, for a fabric with no hardware for them. They take effect at each PE in
 * the order in which they were issued. The caller has entered the channel's port. */
#ifndef STRATA_TRANSPORTS_RELAY_GATHER_H
#define STRATA_TRANSPORTS_RELAY_GATHER_H

#include "transports/relay/state.h"

void strata_gather_put(const struct strata_channel *channel, const struct strata_target *target,
                       const void *source, size_t size, enum strata_completion completion);
void strata_gather_get(const struct strata_channel *channel, const struct strata_target *target,
                       void *dest, size_t size, enum strata_completion completion);
void strata_gather_atomic(const struct strata_channel *channel, const struct strata_target *target,
                          const struct strata_atomic *atomic, void *result,
                          enum strata_completion completion);

/* Ends an operation that left something in the PE's batch: sends it now, or holds it for more. */
void strata_gather_release(const struct strata_channel *channel, int pe, bool is_urgent);

#endif
