/* The team's first PE takes the space from the pool, and every other PE joins it there. */
#include "core/fam.h"

#include "base/settings.h"
#include "core/context.h"
#include "core/errands.h"
#include "core/exchange.h"
#include "core/incoherent.h"
#include "spaces/pool/ledger.h"

#include <limits.h>
#include <stdlib.h>

_Static_assert(sizeof((struct strata_fam_card *)0)->path >= PATH_MAX, "for realpath");

static char *copy_of(struct strata_text text)
{
    return text.length ? memcpy(strata_allocate(text.length + 1, 1), text.start, text.length)
                       : NULL;
}

static bool open_pool(struct strata_fam *fam, struct strata_text path, struct strata_reason *why)
{
    fam->path = copy_of(path);
    if (fam->path)
        fam->lease.pool = strata_pool_open(fam->path, STRATA_TO_WRITE, why);
    else
        strata_refuse(why, "no FAM pool is named, and a FAM space takes no substitute; make one "
                           "with oshpool create, and give its path as the pool or in "
                           "SHMEM_FAM_POOL");
    return fam->lease.pool != NULL;
}

static void close_pool(struct strata_fam *fam)
{
    if (fam->lease.pool) strata_pool_close(fam->lease.pool);
    free(fam->path);
    fam->lease.pool = NULL;
    fam->path = NULL;
}

/* Two mappings of a file are the same memory only under one kernel. */
static uint64_t scope_of(const struct strata_pool *pool)
{
    return pool->medium.is_device ? 0 : pool->host.identity.kernel;
}

static bool refuse_scope(const struct strata_pool *pool, struct strata_reason *why)
{
    return strata_refuse(why,
                         "FAM pool %s is an ordinary file, which serves one host, and the PEs are "
                         "on several; use a device-DAX node that they share",
                         pool->medium.name);
}

static bool have_one_pool(struct shmem_team *team, const struct strata_pool *pool,
                          struct strata_reason *why)
{
    const uint64_t values[] = {pool->header.id[0], pool->header.id[1], scope_of(pool)};
    int differing = strata_team_first_difference(team, values, STRATA_COUNT(values));
    if (differing == 2) return refuse_scope(pool, why);
    return differing < 0 || strata_refuse(why, "the members disagree on the pool; name the same "
                                               "one on every PE of the team");
}

/* A pool's pages are what they are, so a larger size that was asked for is a shortfall. */
static bool note_pages(struct shmem_space *space, struct strata_placement *placement,
                       struct strata_reason *why)
{
    const struct strata_medium *medium = &space->fam->lease.pool->medium;
    size_t wanted = space->config.pgsize;
    space->config.pgsize = medium->page_size;
    placement->fell_short = wanted > medium->page_size;
    if (!placement->fell_short) return true;
    strata_refuse(&placement->shortfall, "FAM pool %s has no %s pages", medium->name,
                  STRATA_SIZE(wanted));
    return space->config.alloc_policy != SHMEM_SPACE_POLICY_MANDATORY ||
           strata_refuse(why, "%s; leave pgsize at 0, or choose another policy",
                         placement->shortfall.text);
}

static char *slice_at(const struct strata_fam *fam, size_t place)
{
    bool is_past_gap = fam->own_place >= 0 && place > (size_t)fam->own_place;
    return fam->first_slice + place * fam->lease.entry.stride +
           (is_past_gap ? fam->lease.pool->header.grain : 0);
}

static bool map_places(const struct strata_fam *fam, size_t first, size_t end,
                       struct strata_reason *why)
{
    const struct strata_pool_entry *entry = &fam->lease.entry;
    return first == end || strata_medium_map(&fam->lease.pool->medium, slice_at(fam, first),
                                             entry->offset + first * entry->stride,
                                             (end - first) * entry->stride, why);
}

/* An owner's slice has a gap after it, so that a store past the end faults. An attached PE's
 * addresses are a gap before the first slice. */
static bool map_slices(struct shmem_space *space, const int *owners, struct strata_reason *why)
{
    struct strata_fam *fam = space->fam;
    const struct strata_pool_entry *entry = &fam->lease.entry;
    const struct strata_pool *pool = fam->lease.pool;
    bool is_owner = fam->own_place >= 0;
    size_t before = is_owner ? (size_t)fam->own_place * entry->stride : 0;
    size_t total = strata_entry_bytes(entry) + (is_owner ? pool->header.grain : entry->stride);

    struct strata_region *region = space->region =
        strata_region_create(entry->size, 0, strata_job.pe_count - 1);
    region->extent.base = strata_lookup_reserve(before, total - before);
    if (!region->extent.base)
        return strata_refuse(why,
                             "%s of address space cannot be mapped for the space's slices; ask "
                             "for less, or raise ulimit -v or vm.max_map_count",
                             STRATA_SIZE(total + STRATA_GRANULE));
    region->mapping = (struct strata_extent){region->extent.base - before, total};
    fam->first_slice = region->mapping.base + (is_owner ? 0 : entry->stride);
    size_t split = is_owner ? (size_t)fam->own_place + 1 : 0;
    if (!map_places(fam, 0, split, why) || !map_places(fam, split, strata_entry_slices(entry), why))
        return false;

    region->is_flat = strata_space_is_flat(space);
    for (uint32_t rank = 0; rank < entry->members; rank++) {
        strata_region_add_owner(region, owners[rank], strata_job.pe_count);
        region->slices[owners[rank]] = slice_at(fam, region->is_flat ? 0 : rank);
    }
    space->lock_home = owners[0];
    space->dumped = SIZE_MAX; /* a pool outlasts a crash, and may be what caused it */
    region->bypasses_network = strata_job.node_count > 1;
    if (region->bypasses_network) strata_contexts_count_bypass(1);
    if (strata_pool_is_software(pool) && region->bypasses_network) strata_incoherent_add(region);
    return true;
}

/* A file is all in one host's cache, so there is nothing to drop. */
static void empty_cache_of_slice(const struct shmem_space *space)
{
    const struct strata_pool *pool = space->fam->lease.pool;
    if (strata_pool_is_software(pool) && !pool->medium.has_page_cache)
        strata_lines_invalidate(space->region->extent.base, space->fam->lease.entry.stride);
}

static bool fill_slice(struct shmem_space *space, const struct shmem_team *team,
                       struct strata_reason *why)
{
    const struct strata_lease *lease = &space->fam->lease;
    const struct strata_pool_entry *entry = &lease->entry;
    const struct strata_medium *medium = &lease->pool->medium;
    uint64_t offset = entry->offset + (size_t)space->fam->own_place * entry->stride;
    char *slice = space->region->extent.base;
    bool is_keeper = !strata_space_is_flat(space) || team->rank == 0;
    if (entry->flags & STRATA_ENTRY_KEPT) {
        space->root = entry->root;
        return strata_ledger_load(lease, &space->allocator, why) &&
               (!is_keeper || strata_medium_reserve(medium, offset, entry->stride, why));
    }
    /* A kept space's zeros must be durable, or a crash would bring the old bytes back. */
    return !is_keeper || (strata_medium_zero(medium, slice, offset, entry->stride, why) &&
                          (!space->fam->name || !medium->has_page_cache ||
                           strata_medium_persist(medium, slice, entry->stride, why)));
}

static bool take_and_join(struct shmem_space *space, struct shmem_team *team,
                          struct strata_reason *why)
{
    struct strata_fam *fam = space->fam;
    const struct strata_lease_request request = {space->config.size, (uint32_t)team->group.size,
                                                 strata_space_is_flat(space), fam->name};
    if (!strata_team_agree(team, team->rank != 0 || strata_lease_take(&fam->lease, &request, why),
                           why))
        return false;
    uint64_t serial = fam->lease.entry.serial;
    strata_team_max(team, &serial, 1);

    int *owners = strata_allocate((size_t)team->group.size, sizeof *owners);
    for (int rank = 0; rank < team->group.size; rank++)
        owners[rank] = strata_team_pe(team, rank);
    bool joined = (team->rank == 0 || strata_lease_join(&fam->lease, serial, why)) &&
                  map_slices(space, owners, why) && fill_slice(space, team, why);
    free(owners);
    return strata_team_agree(team, joined, why);
}

bool strata_fam_create(struct shmem_space *space, struct shmem_team *team,
                       const shmem_space_config_t *config, struct strata_placement *placement,
                       struct strata_reason *why)
{
    struct strata_fam *fam = space->fam = strata_allocate(1, sizeof *fam);
    fam->name = config->name ? copy_of(strata_text_of(config->name)) : NULL;
    space->config = *config;
    fam->own_place = strata_space_is_flat(space) ? 0 : team->rank;
    struct strata_text path =
        config->pool ? strata_text_of(config->pool) : strata_settings.fam_pool;
    bool opened = open_pool(fam, path, why) && note_pages(space, placement, why);
    space->config.pool = fam->path;
    space->config.name = fam->name;
    space->config.numa_domain = SHMEM_SPACE_NUMA_NEAREST;
    if (!strata_team_agree(team, opened, why) || !have_one_pool(team, fam->lease.pool, why) ||
        !take_and_join(space, team, why))
        return false;

    empty_cache_of_slice(space);
    bool is_new = fam->name && !(fam->lease.entry.flags & STRATA_ENTRY_KEPT);
    return !is_new ||
           strata_team_agree(team,
                             team->rank != 0 || strata_ledger_store(&fam->lease, &space->allocator,
                                                                    space->root, why),
                             why);
}

void strata_fam_describe(const struct shmem_space *space, struct strata_fam_card *card)
{
    const struct strata_fam *fam = space->fam;
    memcpy(card->pool_id, fam->lease.pool->header.id, sizeof card->pool_id);
    card->scope = scope_of(fam->lease.pool);
    card->serial = fam->lease.entry.serial;
    if (!realpath(fam->path, card->path)) snprintf(card->path, sizeof card->path, "%s", fam->path);
}

static bool open_same_pool(struct strata_fam *fam, struct strata_text path,
                           const struct strata_fam_card *card, struct strata_reason *why)
{
    close_pool(fam);
    if (!open_pool(fam, path, why)) return false;
    const struct strata_pool *pool = fam->lease.pool;
    if (memcmp(pool->header.id, card->pool_id, sizeof card->pool_id) != 0)
        return strata_refuse(why,
                             "%s is not the owners' FAM pool here; give this host's path for it "
                             "in SHMEM_FAM_POOL",
                             pool->medium.name);
    return scope_of(pool) == card->scope || refuse_scope(pool, why);
}

bool strata_fam_attach(struct shmem_space *space, const struct strata_fam_card *card,
                       const int *owners, struct strata_reason *why)
{
    struct strata_fam *fam = space->fam = strata_allocate(1, sizeof *fam);
    fam->own_place = -1;
    /* One device may have a different path on each host. */
    bool joined =
        (open_same_pool(fam, strata_text_of(card->path), card, why) ||
         open_same_pool(fam, strata_settings.fam_pool, card, &(struct strata_reason){""})) &&
        strata_lease_join(&fam->lease, card->serial, why);
    space->config.pool = fam->path;
    space->config.name = fam->name = copy_of(strata_text_of(fam->lease.entry.name));
    return joined && map_slices(space, owners, why);
}

void strata_fam_retire(struct shmem_space *space)
{
    if (space->region->bypasses_network) strata_contexts_count_bypass(-1);
    if (space->region->is_incoherent) strata_incoherent_remove(space->region);
    if (!space->team) return;
    if (space->region->is_incoherent) strata_errands_withdraw(space->region);
    empty_cache_of_slice(space);
}

void strata_fam_release(struct shmem_space *space)
{
    struct strata_fam *fam = space->fam;
    strata_lease_drop(&fam->lease);
    close_pool(fam);
    free(fam->name);
    free(fam);
}

bool strata_fam_locate(const struct shmem_space *space, const void *address, int *pe,
                       size_t *offset, uint64_t *pool_offset)
{
    const struct strata_fam *fam = space->fam;
    for (*pe = 0; fam && *pe < strata_job.pe_count; ++*pe) {
        const struct strata_pool_entry *entry = &fam->lease.entry;
        const char *slice = space->region->slices[*pe];
        *offset = (uintptr_t)address - (uintptr_t)slice;
        if (!slice || *offset >= entry->stride) continue;
        bool is_past_gap = fam->own_place >= 0 && slice > space->region->extent.base;
        *pool_offset = entry->offset + (size_t)(slice - fam->first_slice) + *offset -
                       (is_past_gap ? fam->lease.pool->header.grain : 0);
        return true;
    }
    return false;
}

size_t strata_fam_available(void)
{
    struct strata_pool_survey survey;
    char *path = copy_of(strata_settings.fam_pool);
    bool exists = path && strata_pool_survey(path, &survey, strata_space_error());
    free(path);
    return exists ? survey.free : 0;
}
