/* Steps that the algorithms share. */
#ifndef STRATA_COLLECTIVES_STEPS_H
#define STRATA_COLLECTIVES_STEPS_H

#include "collectives/collectives.h"
#include "core/context.h"
#include "core/incoherent.h"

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
    if (dest_size != 0 && strata_unlikely(operands.dest.region->is_flat))
        strata_fatal(team->routine,
                     "the destination %p is in a flat space, where the members' results would "
                     "overwrite each other; use another space",
                     dest);
    /* Other members will read and write these in memory, and this one in its cache. */
    if (strata_place_is_incoherent(operands.dest)) strata_lines_invalidate(dest, dest_size);
    if (strata_place_is_incoherent(operands.source)) strata_lines_invalidate(source, source_size);
    return operands;
}

/* After this PE has stored its result itself. */
STRATA_INLINE void strata_publish_result(const struct strata_operands *operands, void *dest,
                                         size_t size)
{
    if (strata_place_is_incoherent(operands->dest)) strata_lines_write_back(dest, size);
}

/* After others have put this PE's result, which the program may then load. */
STRATA_INLINE void strata_refresh_result(const struct strata_operands *operands, void *dest,
                                         size_t size)
{
    if (strata_place_is_incoherent(operands->dest)) strata_lines_invalidate(dest, size);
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

/* Whether each member can post this much for the others to copy. That takes one barrier, where
 * working in place takes two. A member's index on the node is then its rank. */
static inline bool strata_can_post(const struct shmem_team *team, size_t size)
{
    return team->node_count == 1 && size <= STRATA_POST_BYTES;
}

/* Whether all members meet at one junction, so that reading from each costs no more than the tree.
 */
static inline bool strata_team_is_few(const struct shmem_team *team)
{
    return team->group.size <= 1 << STRATA_TREE_RADIX_BITS;
}

STRATA_INLINE void strata_await_card_stores(const struct strata_operands *operands)
{
    const struct strata_region *dest = operands->dest.region, *source = operands->source.region;
    if (strata_unlikely((dest && dest->is_on_card) || (source && source->is_on_card)))
        strata_await_posted_stores();
}

/* Barriers after which the team, or its members on this node, see what this PE has stored. */
static inline void strata_meet_team(struct shmem_team *team, const struct strata_operands *operands)
{
    strata_await_card_stores(operands);
    strata_team_sync(team);
}

static inline void strata_meet_node(struct shmem_team *team, const struct strata_operands *operands)
{
    strata_await_card_stores(operands);
    strata_tree_sync(team);
}

/* A barrier by which this PE's puts have arrived too. */
static inline void strata_settle(struct shmem_team *team, const struct strata_operands *operands)
{
    if (team->node_count > 1)
        strata_ctx_complete(&strata_default_ctx);
    else
        strata_await_card_stores(operands);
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
