/* Puts, gets and atomics as the API issues them. Each inline function is the on-node fast path,
 * with no lock and no indirect call. Whatever it cannot do goes to its _routed twin. */
#ifndef STRATA_CORE_OPERATIONS_H
#define STRATA_CORE_OPERATIONS_H

#include "core/call.h"
#include "core/context.h"
#include "core/route.h"

/* The arguments keep the API's order and fit in registers, so that falling back is a jump. Those
 * with no origin take it from strata_note. */
struct strata_word_target {
    int pe;
    unsigned width;
};
void strata_put_word_routed(void *dest, uint64_t value, struct strata_word_target target,
                            shmem_ctx_t ctx, struct strata_origin origin);
uint64_t strata_get_word_routed(const void *source, int pe, size_t width, shmem_ctx_t ctx);
void strata_put_routed(void *dest, const void *source, size_t size, int pe, shmem_ctx_t ctx,
                       enum strata_completion completion);
void strata_get_routed(void *dest, const void *source, size_t size, int pe, shmem_ctx_t ctx,
                       enum strata_completion completion);
void strata_atomic_routed(const void *dest, struct strata_atomic atomic, int pe, shmem_ctx_t ctx,
                          void *result, enum strata_completion completion);
void strata_put_strided(shmem_ctx_t ctx, void *dest, const void *source,
                        struct strata_strides strides, int pe);
void strata_get_strided(shmem_ctx_t ctx, void *dest, const void *source,
                        struct strata_strides strides, int pe);

void strata_put_signal(struct strata_origin origin, shmem_ctx_t ctx, void *dest, const void *source,
                       size_t size, uint64_t *signal_word, uint64_t signal, int signal_op, int pe,
                       enum strata_completion completion);

/* For operations that cannot be held back, and so must not pass those that are. */
STRATA_INLINE bool strata_route_word_now(shmem_ctx_t ctx, const void *word, int pe, bool atomic,
                                         char **mapped)
{
    return strata_likely(!strata_ctx_holds_updates(ctx)) &&
           strata_route_scalar(word, strata_ctx_world_pe(ctx, pe), atomic, mapped);
}

STRATA_INLINE bool strata_route_bytes_now(shmem_ctx_t ctx, const void *address, size_t size, int pe,
                                          char **mapped)
{
    return strata_likely(!strata_ctx_holds_updates(ctx)) &&
           strata_route_bytes(address, size, strata_ctx_world_pe(ctx, pe), mapped);
}

/* Inlined even without optimisation, since STRATA_NOTE reads the entry point's return address. */
#define STRATA_IN_ENTRY static inline __attribute__((always_inline))

STRATA_IN_ENTRY void strata_put(const char *routine, shmem_ctx_t ctx, void *dest,
                                const void *source, size_t size, int pe,
                                enum strata_completion completion)
{
    char *mapped;
    if (strata_route_bytes_now(ctx, dest, size, pe, &mapped) && strata_route_local(source, size)) {
        strata_shm_copy(mapped, source, size);
    } else {
        STRATA_NOTE(routine);
        strata_put_routed(dest, source, size, pe, ctx, completion);
    }
}

STRATA_IN_ENTRY void strata_get(const char *routine, shmem_ctx_t ctx, void *dest,
                                const void *source, size_t size, int pe,
                                enum strata_completion completion)
{
    char *mapped;
    if (strata_route_bytes_now(ctx, source, size, pe, &mapped) && strata_route_local(dest, size)) {
        strata_shm_copy(dest, mapped, size);
    } else {
        STRATA_NOTE(routine);
        strata_get_routed(dest, source, size, pe, ctx, completion);
    }
}

STRATA_IN_ENTRY void strata_put_scalar(const char *routine, shmem_ctx_t ctx, void *dest,
                                       const void *value, size_t width, int pe)
{
    char *mapped;
    if (width > sizeof(uint64_t)) {
        strata_put(routine, ctx, dest, value, width, pe, STRATA_ON_RETURN);
    } else if (strata_route_word_now(ctx, dest, pe, false, &mapped)) {
        strata_shm_store(mapped, width, strata_word_from(value, width), __ATOMIC_RELAXED);
    } else {
        strata_put_word_routed(dest, strata_word_from(value, width),
                               (struct strata_word_target){pe, width}, ctx, STRATA_ORIGIN(routine));
    }
}

STRATA_IN_ENTRY void strata_get_scalar(const char *routine, shmem_ctx_t ctx, void *value,
                                       const void *source, size_t width, int pe)
{
    char *mapped;
    if (width > sizeof(uint64_t)) {
        strata_get(routine, ctx, value, source, width, pe, STRATA_ON_RETURN);
        return;
    }
    uint64_t word;
    if (strata_route_word_now(ctx, source, pe, false, &mapped)) {
        word = strata_shm_load(mapped, width, __ATOMIC_ACQUIRE);
    } else {
        STRATA_NOTE(routine);
        word = strata_get_word_routed(source, pe, width, ctx);
    }
    memcpy(value, &word, strata_min(width, sizeof word));
}

STRATA_IN_ENTRY void strata_update(const char *routine, shmem_ctx_t ctx, void *dest,
                                   struct strata_atomic atomic, int pe)
{
    char *mapped;
    if (strata_route_scalar(dest, strata_ctx_world_pe(ctx, pe), true, &mapped)) {
        struct strata_batch *batch = strata_ctx_batch(ctx);
        if (strata_unlikely(batch))
            strata_batch_hold(batch, mapped, atomic.operand, atomic.op, atomic.width);
        else
            strata_shm_atomic(mapped, atomic, false);
    } else {
        STRATA_NOTE(routine);
        strata_atomic_routed(dest, atomic, pe, ctx, NULL, STRATA_BY_QUIET);
    }
}

STRATA_IN_ENTRY uint64_t strata_fetch(const char *routine, shmem_ctx_t ctx, const void *dest,
                                      struct strata_atomic atomic, int pe)
{
    char *mapped;
    if (strata_route_word_now(ctx, dest, pe, true, &mapped))
        return strata_shm_atomic(mapped, atomic, true);
    uint64_t old = 0;
    STRATA_NOTE(routine);
    strata_atomic_routed(dest, atomic, pe, ctx, &old, STRATA_ON_RETURN);
    return old;
}

STRATA_IN_ENTRY void strata_fetch_later(const char *routine, shmem_ctx_t ctx, void *result,
                                        const void *dest, struct strata_atomic atomic, int pe)
{
    char *mapped;
    if (strata_route_word_now(ctx, dest, pe, true, &mapped)) {
        uint64_t old = strata_shm_atomic(mapped, atomic, true);
        memcpy(result, &old, atomic.width);
    } else {
        STRATA_NOTE(routine);
        strata_atomic_routed(dest, atomic, pe, ctx, result, STRATA_BY_QUIET);
    }
}

#endif
