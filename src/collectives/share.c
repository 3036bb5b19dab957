/* Shares are whole cache lines, and so whole elements of every type. */
#include "collectives/share.h"

#include "core/space.h"
#include "spaces/staging.h"

#define CACHE_TILE (8 * STRATA_KIB)
#define NETWORK_TILE (256 * STRATA_KIB)
#define NETWORK_SCRATCH STRATA_MIB
/* Below this, a worker spends longer finding the members' data than combining it. */
#define SMALLEST_SHARE STRATA_KIB

bool strata_share_is_needless(const struct shmem_team *team, size_t size)
{
    /* A worker reads from every member, so the larger the team, the longer the tree wins. */
    size_t cells =
        strata_min(strata_max((size_t)team->group.size / 8, (size_t)team->node_count), 16);
    return size <= cells * STRATA_CELL_BYTES;
}

struct strata_share strata_share_begin(struct strata_place dest, size_t size, int worker,
                                       int worker_count, bool crosses_network)
{
    size_t each = strata_align_up(strata_max(size / (size_t)worker_count + 1, SMALLEST_SHARE),
                                  STRATA_CACHE_LINE);
    size_t start = strata_min((size_t)worker * each, size), end = strata_min(start + each, size);
    size_t tile = strata_min(crosses_network ? NETWORK_TILE : CACHE_TILE, each);
    const struct shmem_space *space = dest.region->space;
    size_t slots = strata_min(strata_min((size_t)worker_count, STRATA_SHARE_SLOTS),
                              crosses_network ? NETWORK_SCRATCH / tile : 1);
    char *memory = start < end
                       ? strata_staging_allocate(space ? &space->config : NULL, (1 + slots) * tile)
                       : NULL;
    return (struct strata_share){start,     0, end, tile, memory, memory ? memory + tile : NULL,
                                 (int)slots};
}

bool strata_share_next(struct strata_share *share)
{
    share->offset += share->size;
    share->size = strata_min(share->end - share->offset, share->tile_limit);
    if (share->size == 0) strata_staging_free(share->total);
    return share->size != 0;
}

void strata_share_read(const struct strata_share *share, const struct shmem_team *team,
                       const int *ranks, int count, struct strata_place place, const void **parts)
{
    bool has_fetched = false;
    for (int i = 0; i < count; i++) {
        struct strata_route route = strata_member(team, ranks[i], place, share->offset);
        char *slot = share->scratch + (size_t)i * share->tile_limit;
        parts[i] = route.mapped ? route.mapped : slot;
        if (route.mapped) continue;
        strata_route_get(&route, slot, share->size, STRATA_BY_QUIET);
        has_fetched = true;
    }
    if (has_fetched) strata_ctx_complete(&strata_default_ctx);
}

void strata_share_write(const struct strata_share *share, const struct shmem_team *team, int rank,
                        struct strata_place place, const void *data)
{
    struct strata_route route = strata_member(team, rank, place, share->offset);
    strata_route_put(&route, data, share->size, STRATA_ON_RETURN);
}
