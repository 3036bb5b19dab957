/* Synchronisation and small exchanges over a whole team, in two levels and O(log N) steps. The
 * buffers are private memory. */
#ifndef STRATA_CORE_EXCHANGE_H
#define STRATA_CORE_EXCHANGE_H

#include "core/tree.h"

/* The part between nodes: leaves `data`, which is each node's result, combined on every member. */
void strata_leaders_reduce(struct shmem_team *team, void *data,
                           const struct strata_reduction *reduction);

STRATA_INLINE void strata_team_sync(struct shmem_team *team)
{
    strata_tree_sync(team);
    if (team->node_count > 1) strata_leaders_reduce(team, NULL, &(struct strata_reduction){0});
}

STRATA_INLINE void strata_team_sync_during(struct shmem_team *team, struct strata_task task)
{
    strata_tree_sync_during(team, task);
    if (team->node_count > 1) strata_leaders_reduce(team, NULL, &(struct strata_reduction){0});
}

STRATA_INLINE void strata_team_reduce(struct shmem_team *team, void *dest, const void *source,
                                      const struct strata_reduction *reduction)
{
    strata_tree_reduce(team, dest, source, reduction);
    if (team->node_count > 1) strata_leaders_reduce(team, dest, reduction);
}

/* Bitwise OR of any size. With zeros from the others, it spreads one member's data. */
void strata_team_merge(struct shmem_team *team, void *data, size_t size);

void strata_team_max(struct shmem_team *team, uint64_t *values, size_t count);

/* Every member's record, by rank. The caller frees the result. */
void *strata_team_gather(struct shmem_team *team, const void *record, size_t size);

/* The index of the first of at most 16 values on which members differ, or -1. */
int strata_team_first_difference(struct shmem_team *team, const uint64_t *values, size_t count);

/* The first rank that raises the flag, or -1. Every member gets that one's reason. */
int strata_team_first_reason(struct shmem_team *team, bool raised, struct strata_reason *reason);

/* True if all succeeded. Otherwise a member that did learns which did not, and why. */
bool strata_team_agree(struct shmem_team *team, bool succeeded, struct strata_reason *why);

#endif
