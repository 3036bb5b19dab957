/* Entry points that make, destroy and describe spaces. */
#include "api/define.h"
#include "core/context.h"
#include "core/fam.h"
#include "core/partitions.h"
#include "core/persist.h"
#include "core/space_card.h"
#include "spaces/kinds.h"

static int refuse(const char *what)
{
    strata_refuse(strata_space_error(), "%s; pass a live one", what);
    return 1;
}

#define NO_TEAM "the team is SHMEM_TEAM_INVALID"
#define NO_SPACE "the space is SHMEM_SPACE_INVALID"

SHARED int create(shmem_team_t team, const shmem_space_config_t *config, shmem_space_t *space)
{
    STRATA_WATCH(STRATA_CALL_SPACE_CREATE, .team = team, .config = config);
    struct shmem_team *members = strata_team_enter(strata_note.routine, team);
    watched.result = *space =
        members ? strata_space_create(members, config, NULL, strata_space_error()) : NULL;
    return members ? *space == SHMEM_SPACE_INVALID : refuse(NO_TEAM);
}

API(int, shmem_space_create, (shmem_team_t team, shmem_space_config_t config, shmem_space_t *space))
{
    return NOTED(create(team, &config, space));
}

API(int, shmem_create_spaces,
    (shmem_team_t team, shmem_space_config_t config, shmem_space_t *space))
{
    return NOTED(create(team, &config, space));
}

/* A failure leaves each PE with the handle that it passed. */
API(int, shmem_space_attach, (shmem_team_t team, shmem_space_t *space))
{
    WATCH(STRATA_CALL_SPACE_ATTACH, .team = team, .space = *space);
    struct shmem_team *members = strata_team_enter(ROUTINE, team);
    if (!members) return refuse(NO_TEAM);
    struct shmem_space *attached =
        strata_space_attach(members, strata_space_of(ROUTINE, *space), strata_space_error());
    if (attached) watched.result = *space = strata_space_handle(attached);
    return attached == NULL;
}

API(void, shmem_space_destroy, (shmem_space_t space))
{
    WATCH(STRATA_CALL_SPACE_DESTROY, .space = space);
    struct shmem_space *found = strata_space_of(ROUTINE, space);
    if (found && !found->is_partition) strata_space_destroy(ROUTINE, found);
}

API(int, shmem_space_get_team, (shmem_space_t space, shmem_team_t *team))
{
    WATCH(STRATA_CALL_QUERY, .space = space);
    const struct shmem_space *found = strata_space_of(ROUTINE, space);
    *team = found ? strata_team_handle(found->team) : SHMEM_TEAM_INVALID;
    return found ? 0 : refuse(NO_SPACE);
}

API(int, shmem_space_get_config, (shmem_space_t space, shmem_space_config_t *config))
{
    WATCH(STRATA_CALL_QUERY, .space = space);
    const struct shmem_space *found = strata_space_of(ROUTINE, space);
    if (!found) return refuse(NO_SPACE);
    *config = found->config;
    return 0;
}

/* Binding is a promise that routing has no use for: finding any space takes one load. */
API(int, shmem_space_create_ctx,
    (shmem_team_t team, shmem_space_t space, long options, shmem_ctx_t *ctx))
{
    WATCH(STRATA_CALL_CTX_CREATE, .team = team, .space = space, .arguments = {options, true});
    struct shmem_team *members = strata_team_of(ROUTINE, team);
    strata_space_of(ROUTINE, space);
    *ctx = members ? strata_ctx_create(members, options, strata_space_error()) : SHMEM_CTX_INVALID;
    watched.result = *ctx;
    return members ? *ctx == SHMEM_CTX_INVALID : refuse(NO_TEAM);
}

API(int, shmem_ctx_set_space, (shmem_space_t space, shmem_ctx_t ctx))
{
    WATCH(STRATA_CALL_CTX_BIND, .ctx = ctx, .space = space);
    strata_space_of(ROUTINE, space);
    return strata_ctx_of(ROUTINE, ctx) ? 0 : refuse("the context is SHMEM_CTX_INVALID");
}

API(const char *, shmemx_space_error, (void))
{
    return strata_space_error()->text;
}

API(int, shmemx_space_get_usage, (shmem_space_t space, size_t *used, size_t *largest_free))
{
    WATCH(STRATA_CALL_QUERY, .space = space);
    struct shmem_space *found = strata_space_of(ROUTINE, space);
    if (!found) return refuse(NO_SPACE);
    if (!found->team) {
        strata_refuse(strata_space_error(),
                      "this PE is attached to the space and owns no slice; ask an owner");
        return 1;
    }
    pthread_mutex_lock(&found->allocator_lock);
    if (used) *used = found->allocator.used;
    if (largest_free) *largest_free = strata_allocator_largest_free(&found->allocator);
    pthread_mutex_unlock(&found->allocator_lock);
    return 0;
}

API(size_t, shmemx_space_available, (shmem_space_kind_t kind))
{
    WATCH(STRATA_CALL_QUERY);
    strata_job_require(ROUTINE);
    if (kind == SHMEM_SPACE_KIND_FAM) return strata_fam_available();
    if (kind == SHMEM_SPACE_KIND_NIC) return strata_card_available();
    struct strata_nodes nodes = strata_kinds_nodes(kind, kind == SHMEM_SPACE_KIND_DEFAULT);
    return strata_nodes_count(&nodes) > 0 ? strata_nodes_available(&nodes) : 0;
}

API(shmem_space_t, shmemx_space_of, (const void *ptr))
{
    strata_job_require(ROUTINE);
    return strata_space_handle(strata_space_holding(ptr));
}

API(size_t, shmemx_space_offset, (shmem_space_t space, const void *ptr))
{
    WATCH(STRATA_CALL_QUERY, .space = space);
    const struct shmem_space *found = strata_space_of(ROUTINE, space);
    if (found && strata_space_holding(ptr) == found)
        return strata_extent_offset(&found->region->extent, ptr);
    strata_refuse(strata_space_error(), "address %p is not in the space; pass one that is", ptr);
    return SIZE_MAX;
}

API(void *, shmemx_space_address, (shmem_space_t space, size_t offset))
{
    WATCH(STRATA_CALL_QUERY, .space = space);
    const struct shmem_space *found = strata_space_of(ROUTINE, space);
    if (found && offset < found->region->extent.size) return found->region->extent.base + offset;
    strata_refuse(strata_space_error(),
                  "offset %zu is not in the space; pass one from shmemx_space_offset", offset);
    return NULL;
}

API(shmem_space_t, shmemx_partition_space, (int partition_id))
{
    strata_job_require(ROUTINE);
    return strata_space_handle(strata_partition_space(partition_id));
}
