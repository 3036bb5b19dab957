/* Lets PEs that own no slice of a space reach those that do. */
#include "core/space.h"

#include "base/system.h"
#include "core/exchange.h"
#include "core/fam.h"
#include "core/nodes.h"
#include "core/space_card.h"
#include "core/window.h"

#include <stdlib.h>

/* What a member knows of the space. All but the id come from owners only. */
struct holding {
    uint64_t id; /* 0: the member has no handle */
    int owner_count;
    int owner_rank;
    struct strata_shm_slice slice;
    size_t stride;
};

static bool check_holdings(const struct holding *holdings, int count, struct strata_reason *why)
{
    uint64_t id = 0;
    int owners_present = 0, owner_count = 0;
    for (int rank = 0; rank < count; rank++) {
        const struct holding *holding = &holdings[rank];
        if (holding->id == 0) continue;
        if (id != 0 && holding->id != id)
            return strata_refuse(why, "the members pass handles of different spaces; pass one "
                                      "space's handle, or SHMEM_SPACE_INVALID");
        id = holding->id;
        if (holding->owner_count == 0) continue;
        owners_present++;
        owner_count = holding->owner_count;
    }
    if (id == 0)
        return strata_refuse(why, "no member passes a handle; each owner passes its own to attach");
    if (owners_present == 0 || owners_present < owner_count)
        return strata_refuse(why, "not every owner of the space passes its handle; attach over a "
                                  "team that contains them all");
    return true;
}

static int by_file_offset(const void *left, const void *right)
{
    const struct strata_shm_slice *a = left, *b = right;
    return (a->file_offset > b->file_offset) - (a->file_offset < b->file_offset);
}

/* The first place stays inaccessible, and gives this PE its addresses for the space. */
static bool map_owners(struct shmem_space *space, const struct shmem_team *team,
                       const struct holding *holdings, struct strata_reason *why)
{
    struct strata_region *region = space->region = strata_nodes_new_region(space->config.size);
    struct strata_shm_slice slices[STRATA_MAX_NODE_PES];
    size_t stride = strata_align_up(space->config.size, strata_system_page_size());
    int count = 0;
    for (int rank = 0; rank < team->group.size; rank++) {
        const struct holding *holding = &holdings[rank];
        if (holding->owner_count == 0) continue;
        region->id = holding->id;
        strata_region_add_owner(region, holding->slice.pe, strata_job.pe_count);
        if (!strata_job_is_neighbour(holding->slice.pe)) continue;
        slices[count++] = holding->slice;
        stride = holding->stride;
    }
    qsort(slices, (size_t)count, sizeof slices[0], by_file_offset);
    return strata_shm_reserve(region, stride, 1 + count, 0, why) &&
           (space->config.kind == SHMEM_SPACE_KIND_NIC
                ? strata_card_map_peers
                : strata_shm_map_peers)(region, stride, 1, slices, count, why) &&
           strata_window_open(region, why);
}

static bool map_pool(struct shmem_space *space, const struct shmem_team *team,
                     const struct holding *holdings, const struct strata_fam_card *card,
                     struct strata_reason *why)
{
    int *owners = strata_allocate((size_t)team->group.size, sizeof *owners);
    uint64_t id = 0;
    for (int rank = 0; rank < team->group.size; rank++) {
        if (holdings[rank].owner_count == 0) continue;
        owners[holdings[rank].owner_rank] = strata_team_pe(team, rank);
        id = holdings[rank].id;
    }
    bool mapped = strata_fam_attach(space, card, owners, why);
    if (mapped) space->region->id = id;
    free(owners);
    return mapped;
}

static struct shmem_space *join(struct shmem_team *team, struct shmem_space *held,
                                const struct holding *holdings, struct strata_reason *why)
{
    shmem_space_config_t config;
    memset(&config, 0, sizeof config);
    bool is_first_owner = held && held->team && held->team->rank == 0;
    if (is_first_owner) config = held->config;
    strata_team_merge(team, &config, sizeof config);
    bool is_fam = config.kind == SHMEM_SPACE_KIND_FAM;
    struct strata_fam_card card = {0};
    if (is_fam && is_first_owner) strata_fam_describe(held, &card);
    if (is_fam) strata_team_merge(team, &card, sizeof card);

    struct shmem_space *space = held ? held : strata_space_claim(false, why);
    if (space && !held) space->config = config;
    bool mapped = held || (space && (is_fam ? map_pool(space, team, holdings, &card, why)
                                            : map_owners(space, team, holdings, why)));
    if (!strata_team_agree(team, mapped, why) || !space) {
        if (space && !held) strata_space_release(space);
        return NULL;
    }
    strata_window_connect(team, space->region, !held);
    if (!held) {
        space->region->space = space;
        strata_lookup_add(&space->region->extent);
    }
    return space;
}

struct shmem_space *strata_space_attach(struct shmem_team *team, struct shmem_space *held,
                                        struct strata_reason *why)
{
    struct holding mine = {.id = held ? held->region->id : 0};
    if (held && held->team) {
        mine.owner_count = held->team->group.size;
        mine.owner_rank = held->team->rank;
        mine.slice = held->slice;
        mine.stride = held->stride;
    }
    struct holding *holdings = strata_team_gather(team, &mine, sizeof mine);
    struct shmem_space *space =
        check_holdings(holdings, team->group.size, why) ? join(team, held, holdings, why) : NULL;
    free(holdings);
    return space;
}
