/* Barriers and small reductions among a team's members on one node. */
#ifndef STRATA_CORE_TREE_H
#define STRATA_CORE_TREE_H

#include "core/team.h"

/* out[i] = left[i] OP right[i] for `count` elements. `out` may be either operand. */
typedef void strata_combine_fn(void *out, const void *left, const void *right, size_t count);

/* Data of at most STRATA_CELL_BYTES, and how to combine two of it. */
struct strata_reduction {
    strata_combine_fn *combine;
    size_t count;
    size_t size;                                     /* of all elements */
    const struct strata_integer_reduction *integers; /* see offload.h; may be NULL */
};

/* Also makes this PE's earlier stores visible to the members. */
void strata_tree_sync(struct shmem_team *team);

/* The same, with a task that runs after this PE's arrival, while the others are on their way. They
 * may leave before it ends, so it must be of no concern to them. */
struct strata_task {
    void (*run)(void *argument);
    void *argument;
};
void strata_tree_sync_during(struct shmem_team *team, struct strata_task task);

/* Combines in the order of the members, so every one gets the same bits. */
void strata_tree_reduce(struct shmem_team *team, void *dest, const void *source,
                        const struct strata_reduction *reduction);

/* A barrier after which each member's `size` bytes, at most STRATA_POST_BYTES, can be read until
 * the reader's next call. */
void strata_tree_post(struct shmem_team *team, const void *data, size_t size);
const void *strata_tree_posted(const struct shmem_team *team, int local_index);

#endif
