/* Merges the output of many writers into one descriptor, a whole line at a time. Each relay has a
 * thread, so a slow reader holds up only the PEs that write to it. */
#ifndef STRATA_OSHRUN_RELAY_H
#define STRATA_OSHRUN_RELAY_H

#include <stdbool.h>

struct strata_relay;

/* Writers 0 to pes - 1 are the PEs, and writer `pes` is oshrun. When all is written, the relay
 * adds one to the eventfd `done`. */
struct strata_relay *strata_relay_start(int output, int pes, bool tag_lines, int done);

/* Returns the descriptor that this writer is to use, which the caller closes. */
int strata_relay_open(struct strata_relay *relay, int writer);

/* Says that the writers have gone: the relay writes what is left and stops. */
void strata_relay_finish(struct strata_relay *relay);

/* The errno of a failed write, or 0. After one, the writers' pipes are broken too. */
int strata_relay_error(const struct strata_relay *relay);

#endif
