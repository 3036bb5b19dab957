/* The members first see that all slices fit, so that a refusal does not depend on who was first. */
#include "core/space_card.h"

#include "base/system.h"
#include "core/exchange.h"
#include "spaces/card_kind.h"

#include <sys/mman.h>

static bool find_available(size_t *bytes, struct strata_reason *why)
{
    *bytes = 0;
    if (!strata_job.network || !strata_job.network->memory_available)
        return strata_card_kind_refuse_job(why);
    return strata_job.network->memory_available(bytes, why);
}

size_t strata_card_available(void)
{
    size_t bytes;
    struct strata_reason ignored;
    find_available(&bytes, &ignored);
    return bytes;
}

static bool take_slice(struct shmem_space *space, const struct shmem_team *team,
                       struct strata_reason *why)
{
    struct strata_region *region = space->region;
    size_t page_size = strata_system_page_size();
    /* With a page to spare, a store past the end faults instead of changing the next PE's data. */
    space->stride = strata_align_up(region->extent.size, page_size) + page_size;
    space->slice.pe = strata_job.pe;
    if (!strata_shm_reserve(region, space->stride, team->local_count, team->local_index, why))
        return false;
    region->window = strata_job.network->window_allocate(region->extent.base, region->extent.size,
                                                         &space->slice.file_offset, why);
    return region->window != NULL;
}

bool strata_card_map_peers(struct strata_region *region, size_t stride, int first,
                           const struct strata_shm_slice *slices, int count,
                           struct strata_reason *why)
{
    region->is_on_card = true;
    /* The bus has no atomics that the card's would respect. */
    region->atomic_span = 0;
    for (int i = 0; i < count; i++) {
        char *place = region->mapping.base + (size_t)(first + i) * stride;
        if (place != region->extent.base &&
            !strata_job.network->memory_map(slices[i].file_offset, place, region->extent.size, why))
            return false;
        region->slices[slices[i].pe - region->first_pe] = place;
    }
    madvise(region->mapping.base, region->mapping.size, MADV_DONTDUMP);
    return true;
}

static bool map_neighbours(struct shmem_space *space, struct shmem_team *team,
                           struct strata_reason *why)
{
    struct strata_shm_slice slices[STRATA_MAX_NODE_PES];
    strata_tree_post(team, &space->slice, sizeof space->slice);
    for (int i = 0; i < team->local_count; i++)
        memcpy(&slices[i], strata_tree_posted(team, i), sizeof slices[i]);
    return strata_card_map_peers(space->region, space->stride, 0, slices, team->local_count, why);
}

bool strata_card_fill(struct shmem_space *space, struct shmem_team *team, size_t size,
                      struct strata_reason *why)
{
    size_t available;
    space->region->is_on_card = true;
    bool fits = find_available(&available, why) &&
                strata_card_kind_fits(size, team->local_count, available, why);
    return strata_team_agree(team, fits, why) &&
           strata_team_agree(team, take_slice(space, team, why), why) &&
           strata_team_agree(team, map_neighbours(space, team, why), why);
}
