/* Atomic updates to mapped memory that a batching session holds back. An atomic stalls until its
 * line arrives, so the lines of some dozens are prefetched first, which overlaps the cache misses.
 * Updates are made in the order in which they came. */
#ifndef STRATA_CORE_BATCH_H
#define STRATA_CORE_BATCH_H

#include "transports/transport.h"

/* Any thread may use one at any time, and it is never freed. */
struct strata_batch;

/* The batch keeps `*holds_some` true while it holds an update, for a fast path to read. */
struct strata_batch *strata_batch_claim(bool *holds_some);
void strata_batch_release(struct strata_batch *batch);

/* A closed batch holds nothing: an update that comes late is made at once. */
void strata_batch_open(struct strata_batch *batch);
void strata_batch_close(struct strata_batch *batch);

void strata_batch_hold(struct strata_batch *batch, void *word, uint64_t operand,
                       enum strata_atomic_op op, unsigned width);

/* Makes what is held. That also happens when the thread that opened the batch waits for anything,
 * and otherwise within about a millisecond. */
void strata_batch_drain(struct strata_batch *batch);
void strata_batches_drain(void);

/* When the library ends, after every batch has been released. */
void strata_batches_stop(void);

#endif
