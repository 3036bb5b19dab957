/* Steps that the algorithms share. */
#ifndef STRATA_COLLECTIVES_STEPS_H
#define STRATA_COLLECTIVES_STEPS_H

#include "collectives/collectives.h"
#include "core/context.h"

/* A collective's symmetric operands. */
struct strata_operands {
    struct strata_place dest;
    struct strata_place source;
};

/* Fatal unless this PE owns both. An operand of no bytes may be NULL. */
STRATA_INLINE struct strata_operands strata_operands(const struct shmem_team *team, void *dest,
                                                     size_t dest_size, const void *source,
                                                     size_t source_size)
{
    struct strata_operands operands = {{NULL, 0}, {NULL, 0}};
    if (dest_size != 0)
        operands.dest = strata_locate_own(team->routine, dest, dest_size, STRATA_WRITE);
    if (source_size != 0)
        operands.source = strata_locate_own(team->routine, source, source_size, STRATA_READ);
    return operands;
}

static inline struct strata_route strata_member(const struct shmem_team *team, int rank,
                                                struct strata_place place, size_t offset)
{
    return strata_route_to(team->routine, strata_place_plus(place, offset),
                           strata_team_pe(team, rank));
}

static inline void strata_pull(const struct shmem_team *team, int rank, struct strata_place place,
                               void *dest, size_t size)
{
    struct strata_route route = strata_member(team, rank, place, 0);
    strata_route_get(&route, dest, size, STRATA_ON_RETURN);
}

/* A barrier by which this PE's puts have arrived. */
static inline void strata_settle(struct shmem_team *team)
{
    if (team->node_count > 1) strata_ctx_complete(&strata_default_ctx);
    strata_team_sync(team);
}

/* The last level: the others on a node copy their leader's result, which it may then change. */
static inline void strata_copy_from_leader(struct shmem_team *team, struct strata_place place,
                                           void *dest, size_t size)
{
    if (!strata_team_is_leader(team)) strata_pull(team, team->local_ranks[0], place, dest, size);
    strata_tree_sync(team);
}

#endif
