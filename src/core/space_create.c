/* The collective steps that create a space. After each step that can fail, the members agree on
 * whether to go on. */
#include "core/space.h"

#include "core/errands.h"
#include "core/exchange.h"
#include "core/fam.h"
#include "core/nodes.h"
#include "core/space_card.h"
#include "core/space_home.h"
#include "core/window.h"
#include "spaces/card_kind.h"

static bool ask_for_the_same(struct shmem_team *team, const shmem_space_config_t *config,
                             size_t requested_size, struct strata_reason *why)
{
    static const char *const what[] = {"size", "flags", "choice of card memory", "choice of FAM",
                                       "name"};
    const uint64_t values[] = {
        requested_size, config->flags, config->kind == SHMEM_SPACE_KIND_NIC,
        config->kind == SHMEM_SPACE_KIND_FAM,
        config->name ? strata_hash(STRATA_HASH_SEED, config->name, strlen(config->name)) : 0};
    int differing = strata_team_first_difference(team, values, STRATA_COUNT(values));
    return differing < 0 ||
           strata_refuse(why,
                         "the members disagree on the %s; pass the same on every PE of the team",
                         what[differing]);
}

/* The first member, and how many spaces it has been the first member of. */
static uint64_t agree_on_id(struct shmem_team *team)
{
    static uint32_t created;
    uint64_t id = 0;
    if (team->rank == 0)
        id = (uint64_t)strata_job.pe << 32 | __atomic_add_fetch(&created, 1, __ATOMIC_RELAXED);
    strata_team_max(team, &id, 1);
    return id;
}

static struct strata_region *new_region(const struct shmem_team *team, size_t size)
{
    struct strata_region *region = strata_nodes_new_region(size);
    for (int rank = 0; team->group.size < strata_job.pe_count && rank < team->group.size; rank++)
        strata_region_add_owner(region, strata_team_pe(team, rank), strata_job.pe_count);
    return region;
}

static bool place_slice(struct shmem_space *space, struct shmem_team *team,
                        const shmem_space_config_t *config, struct strata_slice_home *home,
                        struct strata_placement *placement, struct strata_reason *why)
{
    struct strata_region *region = space->region = new_region(team, config->size);
    if (!strata_shm_reserve(region, space->stride, team->local_count, team->local_index, why))
        return false;
    home->address = region->extent.base;
    if (!strata_placement_map(config, home, placement, why)) return false;
    space->config = placement->obtained;
    space->placed_because = placement->because;
    space->slice =
        (struct strata_shm_slice){strata_job.pe, placement->page_class, home->file_offset};
    return true;
}

static bool map_peers(struct shmem_space *space, struct shmem_team *team, struct strata_reason *why)
{
    struct strata_shm_slice slices[STRATA_MAX_NODE_PES];
    strata_tree_post(team, &space->slice, sizeof space->slice);
    for (int i = 0; i < team->local_count; i++)
        memcpy(&slices[i], strata_tree_posted(team, i), sizeof slices[i]);
    return strata_shm_map_peers(space->region, space->stride, 0, slices, team->local_count, why) &&
           strata_window_open(space->region, why);
}

static bool create_on_nodes(struct shmem_space *space, struct shmem_team *team,
                            const shmem_space_config_t *config, struct strata_placement *placement,
                            struct strata_reason *why)
{
    struct strata_slice_home home = {0};
    return strata_space_find_home(team, config, &space->stride, &home, why) &&
           strata_team_agree(team, place_slice(space, team, config, &home, placement, why), why) &&
           strata_team_agree(team, map_peers(space, team, why), why);
}

static bool create_on_cards(struct shmem_space *space, struct shmem_team *team,
                            const shmem_space_config_t *config, struct strata_placement *placement,
                            struct strata_reason *why)
{
    space->region = new_region(team, config->size);
    if (strata_card_fill(space, team, config->size, why)) {
        if (!strata_team_agree(team, strata_card_kind_place(config, placement, why), why))
            return false;
        space->config = placement->obtained;
    } else {
        const struct strata_reason refusal = *why;
        shmem_space_config_t substitute;
        strata_space_drop_region(space);
        if (!strata_team_agree(team, strata_card_kind_substitute(config, &substitute, why), why) ||
            !create_on_nodes(space, team, &substitute, placement, why))
            return false;
        strata_card_kind_fell_short(&refusal, placement);
    }
    space->placed_because = placement->because;
    return true;
}

static bool create_slices(struct shmem_space *space, struct shmem_team *team,
                          const shmem_space_config_t *config, struct strata_placement *placement,
                          struct strata_reason *why)
{
    switch (config->kind) {
    case SHMEM_SPACE_KIND_FAM:
        return strata_fam_create(space, team, config, placement, why);
    case SHMEM_SPACE_KIND_NIC:
        return create_on_cards(space, team, config, placement, why);
    default:
        return create_on_nodes(space, team, config, placement, why);
    }
}

/* One line for the whole team, from the first member that took a substitute unasked. */
static void warn_of_shortfall(struct shmem_team *team, const struct shmem_space *space,
                              struct strata_placement *placement, const char *partition)
{
    bool surprised =
        placement->fell_short && space->config.alloc_policy != SHMEM_SPACE_POLICY_PREFERRED;
    if (strata_team_first_reason(team, surprised, &placement->shortfall) != team->rank) return;
    strata_warn(partition ? partition : team->routine,
                "%s, so the space is in %s with %s pages; choose the PREFERRED policy to accept "
                "that in silence, or MANDATORY to fail",
                placement->shortfall.text, strata_kind_name(space->config.kind),
                STRATA_SIZE(space->config.pgsize));
}

static void publish(struct shmem_space *space, struct shmem_team *team)
{
    struct strata_region *region = space->region;
    strata_team_retain(team);
    space->team = team;
    space->lock_home = strata_team_pe(team, 0);
    region->id = agree_on_id(team);
    region->space = space;
    strata_window_connect(team, region, true);
    if (region->is_incoherent) strata_errands_offer(region);
    strata_lookup_add(&region->extent);
    strata_debug("a space of %s on %d PEs is at %p, in %s with %s pages",
                 STRATA_SIZE(region->extent.size), team->group.size, (void *)region->extent.base,
                 strata_kind_name(space->config.kind), STRATA_SIZE(space->config.pgsize));
}

struct shmem_space *strata_space_create(struct shmem_team *team, const shmem_space_config_t *given,
                                        const char *partition, struct strata_reason *why)
{
    shmem_space_config_t config;
    struct strata_placement placement = {0};
    struct shmem_space *space = strata_config_resolve(given, &config, why)
                                    ? strata_space_claim(partition != NULL, why)
                                    : NULL;
    if (space) strata_allocator_init(&space->allocator, config.size);

    bool made = strata_team_agree(team, space != NULL, why) && space &&
                ask_for_the_same(team, &config, given->size, why) &&
                create_slices(space, team, &config, &placement, why);
    if (!made) {
        if (space) strata_space_release(space);
        /* A pool or a card has its memory back only when every member has let go. */
        strata_team_sync(team);
        return NULL;
    }
    publish(space, team);
    warn_of_shortfall(team, space, &placement, partition);
    return space;
}
