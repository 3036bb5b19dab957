/* Puts, gets and atomics as the API issues them. Each inline function is the on-node fast path,
 * with no lock and no indirect call. Whatever it cannot do goes to its _routed twin. */
#ifndef STRATA_CORE_OPERATIONS_H
#define STRATA_CORE_OPERATIONS_H

#include "core/context.h"
#include "core/route.h"

/* The arguments keep the API's order, so that falling back is a jump. */
void strata_put_word_routed(void *dest, uint64_t value, int pe, size_t width, shmem_ctx_t ctx,
                            const char *routine);
uint64_t strata_get_word_routed(const void *source, int pe, size_t width, shmem_ctx_t ctx,
                                const char *routine);
void strata_put_routed(void *dest, const void *source, size_t size, int pe, shmem_ctx_t ctx,
                       const char *routine, enum strata_completion completion);
void strata_get_routed(void *dest, const void *source, size_t size, int pe, shmem_ctx_t ctx,
                       const char *routine, enum strata_completion completion);
void strata_atomic_routed(const void *dest, struct strata_atomic atomic, int pe, shmem_ctx_t ctx,
                          const char *routine, void *result, enum strata_completion completion);

void strata_put_signal(const char *routine, shmem_ctx_t ctx, void *dest, const void *source,
                       size_t size, uint64_t *signal_word, uint64_t signal, int signal_op, int pe,
                       enum strata_completion completion);

/* Strides and block lengths are in elements of `width` bytes. */
struct strata_strides {
    ptrdiff_t dest;
    ptrdiff_t source;
    size_t block_length;
    size_t block_count;
    size_t width;
};
void strata_put_strided(const char *routine, shmem_ctx_t ctx, void *dest, const void *source,
                        struct strata_strides strides, int pe);
void strata_get_strided(const char *routine, shmem_ctx_t ctx, void *dest, const void *source,
                        struct strata_strides strides, int pe);

STRATA_INLINE void strata_put(const char *routine, shmem_ctx_t ctx, void *dest, const void *source,
                              size_t size, int pe, enum strata_completion completion)
{
    char *mapped;
    if (strata_route_bytes(dest, size, strata_ctx_world_pe(ctx, pe), &mapped) &&
        strata_route_local(source, size))
        strata_shm_copy(mapped, source, size);
    else
        strata_put_routed(dest, source, size, pe, ctx, routine, completion);
}

STRATA_INLINE void strata_get(const char *routine, shmem_ctx_t ctx, void *dest, const void *source,
                              size_t size, int pe, enum strata_completion completion)
{
    char *mapped;
    if (strata_route_bytes(source, size, strata_ctx_world_pe(ctx, pe), &mapped) &&
        strata_route_local(dest, size))
        strata_shm_copy(dest, mapped, size);
    else
        strata_get_routed(dest, source, size, pe, ctx, routine, completion);
}

STRATA_INLINE void strata_put_scalar(const char *routine, shmem_ctx_t ctx, void *dest,
                                     const void *value, size_t width, int pe)
{
    char *mapped;
    if (width > sizeof(uint64_t))
        strata_put(routine, ctx, dest, value, width, pe, STRATA_ON_RETURN);
    else if (strata_route_scalar(dest, strata_ctx_world_pe(ctx, pe), false, &mapped))
        strata_shm_store(mapped, width, strata_word_from(value, width), __ATOMIC_RELAXED);
    else
        strata_put_word_routed(dest, strata_word_from(value, width), pe, width, ctx, routine);
}

STRATA_INLINE void strata_get_scalar(const char *routine, shmem_ctx_t ctx, void *value,
                                     const void *source, size_t width, int pe)
{
    char *mapped;
    if (width > sizeof(uint64_t)) {
        strata_get(routine, ctx, value, source, width, pe, STRATA_ON_RETURN);
        return;
    }
    uint64_t word = strata_route_scalar(source, strata_ctx_world_pe(ctx, pe), false, &mapped)
                        ? strata_shm_load(mapped, width, __ATOMIC_ACQUIRE)
                        : strata_get_word_routed(source, pe, width, ctx, routine);
    memcpy(value, &word, strata_min(width, sizeof word));
}

STRATA_INLINE void strata_update(const char *routine, shmem_ctx_t ctx, void *dest,
                                 struct strata_atomic atomic, int pe)
{
    char *mapped;
    if (strata_route_scalar(dest, strata_ctx_world_pe(ctx, pe), true, &mapped))
        strata_shm_atomic(mapped, atomic, false);
    else
        strata_atomic_routed(dest, atomic, pe, ctx, routine, NULL, STRATA_BY_QUIET);
}

STRATA_INLINE uint64_t strata_fetch(const char *routine, shmem_ctx_t ctx, const void *dest,
                                    struct strata_atomic atomic, int pe)
{
    char *mapped;
    if (strata_route_scalar(dest, strata_ctx_world_pe(ctx, pe), true, &mapped))
        return strata_shm_atomic(mapped, atomic, true);
    uint64_t old = 0;
    strata_atomic_routed(dest, atomic, pe, ctx, routine, &old, STRATA_ON_RETURN);
    return old;
}

STRATA_INLINE void strata_fetch_later(const char *routine, shmem_ctx_t ctx, void *result,
                                      const void *dest, struct strata_atomic atomic, int pe)
{
    char *mapped;
    if (strata_route_scalar(dest, strata_ctx_world_pe(ctx, pe), true, &mapped)) {
        uint64_t old = strata_shm_atomic(mapped, atomic, true);
        memcpy(result, &old, atomic.width);
    } else {
        strata_atomic_routed(dest, atomic, pe, ctx, routine, result, STRATA_BY_QUIET);
    }
}

#endif
