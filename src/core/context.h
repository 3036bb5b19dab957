/* Contexts: a numbering of PEs, and a channel whose operations are ordered and completed together.
 */
#ifndef STRATA_CORE_CONTEXT_H
#define STRATA_CORE_CONTEXT_H

#include "core/batch.h"
#include "core/job.h"

#include <shmem/contexts.h>

enum { STRATA_MAX_CONTEXTS = 4096 };

struct shmem_ctx {
    struct strata_group group;      /* empty once destroyed */
    struct strata_channel *channel; /* NULL in a job on one node */
    struct strata_batch *batch;     /* NULL outside a batching session */
    bool holds_updates;             /* in that batch */
    struct shmem_team *team;
    long session_options;
    struct strata_batch *own_batch; /* from the first such session until the context ends */
};

extern struct shmem_ctx strata_default_ctx STRATA_HIDDEN;

/* For the fast path: the world number of the context's `pe`, or one that no region accepts. */
STRATA_INLINE int strata_ctx_world_pe(shmem_ctx_t ctx, int pe)
{
    if (ctx == SHMEM_CTX_DEFAULT) return pe;
    if (strata_unlikely(ctx == SHMEM_CTX_INVALID || (unsigned)pe >= (unsigned)ctx->group.size))
        return -1;
    return strata_group_pe(&ctx->group, pe);
}

/* For the fast path, which checks nothing. */
STRATA_INLINE const struct shmem_ctx *strata_ctx_behind(const struct shmem_ctx *handle)
{
    return handle == SHMEM_CTX_DEFAULT ? &strata_default_ctx : handle;
}

/* For the fast path, once the context is known to be live. A thread that finds NULL after another
 * has ended the session must also find the updates made: pairs with strata_ctx_set_session. */
STRATA_INLINE struct strata_batch *strata_ctx_batch(const struct shmem_ctx *ctx)
{
    return __atomic_load_n(&strata_ctx_behind(ctx)->batch, __ATOMIC_ACQUIRE);
}

/* For the fast path. Nothing else that the context does may pass such updates. */
STRATA_INLINE bool strata_ctx_holds_updates(const struct shmem_ctx *ctx)
{
    if (strata_unlikely(ctx == SHMEM_CTX_INVALID)) return false;
    const bool *flag = &strata_ctx_behind(ctx)->holds_updates;
#if defined(__x86_64__) && !defined(__SANITIZE_THREAD__)
    /* GCC does not fold an atomic load into a comparison, and every put would pay for that. */
    bool is_set;
    __asm__ volatile("cmpb $0, %1" : "=@ccne"(is_set) : "m"(*flag) : "memory");
    return is_set;
#else
    return __atomic_load_n(flag, __ATOMIC_ACQUIRE);
#endif
}

STRATA_INLINE void strata_ctx_drain(const struct shmem_ctx *ctx)
{
    struct strata_batch *batch = __atomic_load_n(&ctx->batch, __ATOMIC_ACQUIRE);
    if (strata_unlikely(batch)) strata_batch_drain(batch);
}

/* NULL for SHMEM_CTX_INVALID; fatal for any other handle that is not a live context. */
struct shmem_ctx *strata_ctx_of(const char *routine, shmem_ctx_t handle);

/* The same, and fatal for SHMEM_CTX_INVALID too. */
struct shmem_ctx *strata_ctx_require(const char *routine, shmem_ctx_t handle);

/* Below STRATA_MAX_CONTEXTS for a created context, live or not; -1 for any other handle. */
int strata_ctx_index(shmem_ctx_t handle);

/* Fatal unless `pe` is in the context's team. Returns its world number. */
int strata_ctx_check_pe(const char *routine, const struct shmem_ctx *ctx, int pe);

void strata_contexts_open(void);
void strata_contexts_close(void);

/* NULL on failure. */
struct shmem_ctx *strata_ctx_create(struct shmem_team *team, long options,
                                    struct strata_reason *why);
void strata_ctx_destroy(struct shmem_ctx *ctx);
void strata_ctx_destroy_those_of(const struct shmem_team *team);

void strata_ctx_set_session(struct shmem_ctx *ctx, long options);

/* Counts the regions that reach other nodes without the network, which a fence must allow for. */
void strata_contexts_count_bypass(int change);

void strata_ctx_fence(const struct shmem_ctx *ctx);
void strata_ctx_quiet_pes(const char *routine, const struct shmem_ctx *ctx, const int *pes,
                          size_t count);
void strata_ctx_quiet_all(void);

STRATA_INLINE void strata_ctx_await_network(const struct shmem_ctx *ctx)
{
    if (strata_job.network && ctx->channel) strata_job.network->quiet(ctx->channel);
}

/* The CPU's stores to card memory are posted, and a barrier in host memory could pass them. */
STRATA_INLINE void strata_await_posted_stores(void)
{
    const struct strata_transport *network = strata_job.network;
    if (network && network->await_stores && strata_default_ctx.channel)
        network->await_stores(strata_default_ctx.channel);
}

/* Enough before a barrier, whose own atomic makes stores to this node visible. */
STRATA_INLINE void strata_ctx_complete(const struct shmem_ctx *ctx)
{
    strata_ctx_drain(ctx);
    strata_ctx_await_network(ctx);
}

/* Before a barrier of the program's: the default context's operations, and whatever any context
 * holds back. */
STRATA_INLINE void strata_contexts_complete_for_barrier(void)
{
    strata_batches_drain();
    strata_ctx_await_network(&strata_default_ctx);
}

STRATA_INLINE void strata_ctx_quiet(const struct shmem_ctx *ctx)
{
    strata_ctx_complete(ctx);
    /* Pairs with the fence or atomic by which another PE learns that this quiet has returned. */
    __atomic_thread_fence(__ATOMIC_SEQ_CST);
}

#endif
