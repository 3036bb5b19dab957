/* Runs batches of collectives back to back, and checks each against a serial model. */
#ifndef TEST_COLLECTIVE_H
#define TEST_COLLECTIVE_H

#include "../routines/routines.h"
#include "buffer.h"

struct collective {
    const struct routine *routine;
    struct group group; /* a team or an active set, as the routine needs; owners only */
    size_t count;       /* for collect, the most that a member gives */
    bool in_place;
    bool null_pointers; /* only with a count of 0 */
};

struct batch;

/* All owners of the arena make the same calls, whether or not they are in a collective's group. */
struct batch *batch_begin(struct arena *arena);
void batch_add(struct batch *batch, struct collective collective);

/* Runs what was added with no barrier in between and with a single pSync, and frees the batch. */
void batch_run(struct batch *batch);

bool can_run_in_place(const struct routine *routine);

/* Whether a buffer holds `count` elements for each member, and not `count` in all. */
bool grows_with_group(const struct routine *routine);

#endif
