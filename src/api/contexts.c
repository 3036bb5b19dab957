/* Entry points for contexts, sessions, fence and quiet. */
#include "api/define.h"
#include "core/context.h"
#include "core/team.h"

SHARED int create(shmem_team_t team, long options, shmem_ctx_t *ctx)
{
    const char *routine = strata_note.routine;
    STRATA_WATCH(STRATA_CALL_CTX_CREATE, .team = team, .arguments = {options});
    struct shmem_team *members = strata_team_of(routine, team);
    struct strata_reason why;
    *ctx = members ? strata_ctx_create(members, options, &why) : SHMEM_CTX_INVALID;
    if (members && !*ctx) strata_debug("%s: %s", routine, why.text);
    watched.result = *ctx;
    return *ctx == SHMEM_CTX_INVALID;
}

API(int, shmem_ctx_create, (long options, shmem_ctx_t *ctx))
{
    return NOTED(create(SHMEM_TEAM_WORLD, options, ctx));
}

API(int, shmem_team_create_ctx, (shmem_team_t team, long options, shmem_ctx_t *ctx))
{
    return NOTED(create(team, options, ctx));
}

API(void, shmem_ctx_destroy, (shmem_ctx_t ctx))
{
    WATCH(STRATA_CALL_CTX_DESTROY, .ctx = ctx);
    struct shmem_ctx *found = strata_ctx_of(ROUTINE, ctx);
    if (found == &strata_default_ctx)
        strata_fatal(ROUTINE, "the default context cannot be destroyed; destroy only created ones");
    if (found) strata_ctx_destroy(found);
}

API(int, shmem_ctx_get_team, (shmem_ctx_t ctx, shmem_team_t *team))
{
    WATCH(STRATA_CALL_QUERY, .ctx = ctx);
    const struct shmem_ctx *found = strata_ctx_of(ROUTINE, ctx);
    *team = found ? strata_team_handle(found->team) : SHMEM_TEAM_INVALID;
    return found == NULL;
}

/* A batch is sent when it is full, however many operations are to come. */
API(void, shmem_ctx_session_start,
    (shmem_ctx_t ctx, long options, const shmem_ctx_session_config_t *config, long config_mask))
{
    WATCH(STRATA_CALL_SESSION_START, .ctx = ctx, .source = config,
          .arguments = {options, config_mask});
    struct shmem_ctx *found = strata_ctx_of(ROUTINE, ctx);
    if (found)
        strata_ctx_set_session(found, __atomic_load_n(&found->session_options, __ATOMIC_RELAXED) |
                                          options);
}

API(void, shmem_ctx_session_stop, (shmem_ctx_t ctx))
{
    WATCH(STRATA_CALL_SESSION_STOP, .ctx = ctx);
    struct shmem_ctx *found = strata_ctx_of(ROUTINE, ctx);
    if (found) strata_ctx_set_session(found, 0);
}

SHARED void fence(shmem_ctx_t ctx)
{
    STRATA_WATCH(STRATA_CALL_FENCE, .ctx = ctx);
    const struct shmem_ctx *found = strata_ctx_of(strata_note.routine, ctx);
    if (found) strata_ctx_fence(found);
}

API(void, shmem_fence, (void))
{
    /* On one node, this is all that strata_ctx_fence does. */
    if (strata_likely(strata_job.state == STRATA_RUNNING && !strata_job.network &&
                      !strata_is_watching && !strata_ctx_batch(SHMEM_CTX_DEFAULT)))
        __atomic_thread_fence(__ATOMIC_RELEASE);
    else
        NOTED(fence(SHMEM_CTX_DEFAULT));
}

API(void, shmem_ctx_fence, (shmem_ctx_t ctx))
{
    NOTED(fence(ctx));
}

API(void, shmem_quiet, (void))
{
    WATCH(STRATA_CALL_QUIET, .ctx = SHMEM_CTX_DEFAULT);
    strata_job_require(ROUTINE);
    strata_ctx_quiet(&strata_default_ctx);
}

API(void, shmem_ctx_quiet, (shmem_ctx_t ctx))
{
    WATCH(STRATA_CALL_QUIET, .ctx = ctx);
    const struct shmem_ctx *found = strata_ctx_of(ROUTINE, ctx);
    if (found) strata_ctx_quiet(found);
}

CTX_API(void, _pe_quiet, (const int *target_pes, size_t npes), WATCH(STRATA_CALL_QUIET, .ctx = ctx);
        const struct shmem_ctx *found = strata_ctx_of(ROUTINE, ctx);
        if (found) strata_ctx_quiet_pes(ROUTINE, found, target_pes, npes);)
