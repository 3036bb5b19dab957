/* The pool of contexts. Its memory is never freed, so a stale handle draws a message, not a crash.
 */
#include "core/context.h"

#include "core/call.h"
#include "core/team.h"

#include <pthread.h>
#include <shmem/spaces.h>

#define KNOWN_OPTIONS                                                                     \
    (SHMEM_CTX_SERIALIZED | SHMEM_CTX_PRIVATE | SHMEM_CTX_NOSTORE | SHMEM_CTX_NO_GLOBAL | \
     SHMEM_CTX_FAM)

enum { ROTATING_ENTRIES = 256 };

struct shmem_ctx strata_default_ctx;

static struct shmem_ctx pool[STRATA_MAX_CONTEXTS];
static size_t pool_used; /* the entries after these have never been live */
static pthread_mutex_t pool_lock = PTHREAD_MUTEX_INITIALIZER;
static int bypasses;

struct shmem_ctx *strata_ctx_of(const char *routine, shmem_ctx_t handle)
{
    strata_job_require(routine);
    if (handle == SHMEM_CTX_DEFAULT) return &strata_default_ctx;
    if (handle != SHMEM_CTX_INVALID && !(STRATA_IS_ENTRY(pool, handle) && handle->team))
        strata_fatal(routine, "the context is destroyed or was never created; pass a live one");
    return handle;
}

struct shmem_ctx *strata_ctx_require(const char *routine, shmem_ctx_t handle)
{
    struct shmem_ctx *ctx = strata_ctx_of(routine, handle);
    if (!ctx)
        strata_fatal(routine, "the context is SHMEM_CTX_INVALID; check that creating it succeeded");
    return ctx;
}

int strata_ctx_index(shmem_ctx_t handle)
{
    return STRATA_IS_ENTRY(pool, handle) ? (int)(handle - pool) : -1;
}

int strata_ctx_check_pe(const char *routine, const struct shmem_ctx *ctx, int pe)
{
    if (pe < 0 || pe >= ctx->group.size)
        strata_fatal(routine, "PE %d is out of range; %s has PEs 0 to %d", pe,
                     ctx->team == strata_world ? "the job" : "the context's team",
                     ctx->group.size - 1);
    return strata_group_pe(&ctx->group, pe);
}

static void set_up(struct shmem_ctx *ctx, struct shmem_team *team, long options)
{
    *ctx = (struct shmem_ctx){.group = team->group, .team = team};
    if (strata_job.network)
        ctx->channel = strata_job.network->channel_open((options & SHMEM_CTX_PRIVATE) != 0);
}

static void tear_down(struct shmem_ctx *ctx)
{
    strata_ctx_quiet(ctx);
    if (ctx->own_batch) strata_batch_release(ctx->own_batch);
    if (ctx->channel) strata_job.network->channel_close(ctx->channel);
    *ctx = (struct shmem_ctx){0};
}

void strata_contexts_open(void)
{
    set_up(&strata_default_ctx, strata_world, 0);
}

void strata_contexts_close(void)
{
    for (; pool_used > 0; pool_used--)
        if (pool[pool_used - 1].team) tear_down(&pool[pool_used - 1]);
    tear_down(&strata_default_ctx);
    strata_batches_stop();
}

/* For a tool, going round puts off the reuse of a destroyed context's handle. */
static size_t find_free(void)
{
    static size_t turn;
    for (int tries = 0; strata_is_watching && tries < ROTATING_ENTRIES; tries++) {
        size_t index = turn++ % ROTATING_ENTRIES;
        if (!pool[index].team) return index;
    }
    size_t index = 0;
    while (index < pool_used && pool[index].team)
        index++;
    return index;
}

struct shmem_ctx *strata_ctx_create(struct shmem_team *team, long options,
                                    struct strata_reason *why)
{
    if (options & ~KNOWN_OPTIONS) {
        strata_refuse(why, "options 0x%lx are unknown; use the SHMEM_CTX_ constants",
                      (unsigned long)(options & ~KNOWN_OPTIONS));
        return NULL;
    }
    pthread_mutex_lock(&pool_lock);
    size_t index = find_free();
    struct shmem_ctx *ctx = index < STRATA_MAX_CONTEXTS ? &pool[index] : NULL;
    if (ctx) {
        set_up(ctx, team, options);
        pool_used = strata_max(pool_used, index + 1);
    }
    pthread_mutex_unlock(&pool_lock);
    if (!ctx)
        strata_refuse(why, "this PE has %d contexts, which is the limit; destroy some",
                      STRATA_MAX_CONTEXTS);
    return ctx;
}

void strata_ctx_destroy(struct shmem_ctx *ctx)
{
    strata_ctx_complete(ctx); /* so that no wait happens under the lock */
    pthread_mutex_lock(&pool_lock);
    tear_down(ctx);
    pthread_mutex_unlock(&pool_lock);
}

void strata_ctx_destroy_those_of(const struct shmem_team *team)
{
    pthread_mutex_lock(&pool_lock);
    for (size_t i = 0; i < pool_used; i++)
        if (pool[i].team == team) tear_down(&pool[i]);
    pthread_mutex_unlock(&pool_lock);
}

void strata_ctx_quiet_all(void)
{
    pthread_mutex_lock(&pool_lock);
    for (size_t i = 0; i < pool_used; i++)
        strata_ctx_complete(&pool[i]);
    pthread_mutex_unlock(&pool_lock);
    strata_ctx_quiet(&strata_default_ctx);
}

void strata_ctx_set_session(struct shmem_ctx *ctx, long options)
{
    static pthread_mutex_t sessions_lock = PTHREAD_MUTEX_INITIALIZER;
    bool is_batching = (options & SHMEM_CTX_SESSION_BATCH) != 0;
    pthread_mutex_lock(&sessions_lock);
    __atomic_store_n(&ctx->session_options, options, __ATOMIC_RELAXED);
    if (is_batching && !ctx->own_batch) ctx->own_batch = strata_batch_claim(&ctx->holds_updates);
    /* A batch is open only while a quiet can find it. */
    if (!is_batching && ctx->batch) strata_batch_close(ctx->batch);
    __atomic_store_n(&ctx->batch, is_batching ? ctx->own_batch : NULL, __ATOMIC_RELEASE);
    if (is_batching) strata_batch_open(ctx->own_batch);
    pthread_mutex_unlock(&sessions_lock);
    if (ctx->channel) strata_job.network->set_batching(ctx->channel, is_batching);
}

void strata_contexts_count_bypass(int change)
{
    __atomic_add_fetch(&bypasses, change, __ATOMIC_SEQ_CST);
    /* Fences until now have ordered only within the network. */
    if (change > 0) strata_ctx_quiet_all();
}

void strata_ctx_fence(const struct shmem_ctx *ctx)
{
    strata_ctx_drain(ctx);
    if (ctx->channel) {
        /* Where both stores and the network lead to one PE, neither may pass the other. */
        if ((strata_job.network->atomics_match_cpu || strata_job.network->fence_covers_own_node) &&
            __atomic_load_n(&bypasses, __ATOMIC_RELAXED) == 0)
            strata_job.network->fence(ctx->channel);
        else
            strata_ctx_quiet(ctx);
    }
    /* Pairs with the acquiring load of the wait routines. */
    __atomic_thread_fence(__ATOMIC_RELEASE);
}

void strata_ctx_quiet_pes(const char *routine, const struct shmem_ctx *ctx, const int *pes,
                          size_t count)
{
    bool uses_network = strata_job.network && !strata_job.network->atomics_match_cpu;
    for (size_t i = 0; i < count; i++)
        uses_network |= !strata_job_is_neighbour(strata_ctx_check_pe(routine, ctx, pes[i]));
    strata_ctx_drain(ctx);
    if (count > 0 && uses_network) strata_ctx_await_network(ctx);
    /* As in strata_ctx_quiet. */
    __atomic_thread_fence(__ATOMIC_SEQ_CST);
}
