/* The checked path of puts, gets and atomics. A transfer of nothing may have NULL pointers. */
#include "core/operations.h"

#include <shmem/signals.h>

static struct strata_route resolve(const char *routine, shmem_ctx_t handle, const void *address,
                                   size_t size, int pe, enum strata_access access)
{
    const struct shmem_ctx *ctx = strata_ctx_require(routine, handle);
    int world_pe = strata_ctx_check_pe(routine, ctx, pe);
    struct strata_route route =
        strata_route_to(routine, strata_locate(routine, address, size, access), world_pe);
    route.channel = ctx->channel;
    if (route.mapped && strata_ctx_holds_updates(ctx)) strata_ctx_drain(ctx);
    return route;
}

/* Networks refuse a misaligned atomic, each in its own obscure way. */
static struct strata_route resolve_word(const char *routine, shmem_ctx_t ctx, const void *address,
                                        struct strata_atomic atomic, int pe)
{
    struct strata_route route = resolve(routine, ctx, address, atomic.width, pe,
                                        atomic.op == STRATA_FETCH ? STRATA_READ : STRATA_WRITE);
    if (strata_job.network && (uintptr_t)address % atomic.width != 0)
        strata_fatal(routine, "address %p is not a multiple of %u; align the variable to its size",
                     address, atomic.width);
    return route;
}

static bool has_work(const char *routine, const void *buffer, size_t size)
{
    strata_job_require(routine);
    if (size != 0 && !buffer)
        strata_fatal(routine, "the local buffer is NULL; check that allocating it succeeded");
    if (size != 0 && strata_lookup(buffer)) strata_locate_own(routine, buffer, size, STRATA_READ);
    return size != 0;
}

void strata_put_routed(void *dest, const void *source, size_t size, int pe, shmem_ctx_t ctx,
                       enum strata_completion completion)
{
    const char *routine = strata_note.routine;
    STRATA_WATCH(STRATA_CALL_PUT, .ctx = ctx, .pe = pe, .dest = dest, .source = source,
                 .size = size);
    if (!has_work(routine, source, size)) return;
    struct strata_route route = resolve(routine, ctx, dest, size, pe, STRATA_WRITE);
    strata_route_put(&route, source, size, completion);
}

void strata_get_routed(void *dest, const void *source, size_t size, int pe, shmem_ctx_t ctx,
                       enum strata_completion completion)
{
    const char *routine = strata_note.routine;
    STRATA_WATCH(STRATA_CALL_GET, .ctx = ctx, .pe = pe, .dest = dest, .source = source,
                 .size = size);
    if (!has_work(routine, dest, size)) return;
    struct strata_route route = resolve(routine, ctx, source, size, pe, STRATA_READ);
    strata_route_get(&route, dest, size, completion);
}

void strata_put_word_routed(void *dest, uint64_t value, struct strata_word_target target,
                            shmem_ctx_t ctx, struct strata_origin origin)
{
    strata_note_call(origin);
    strata_put_routed(dest, &value, target.width, target.pe, ctx, STRATA_ON_RETURN);
}

uint64_t strata_get_word_routed(const void *source, int pe, size_t width, shmem_ctx_t ctx)
{
    uint64_t value = 0;
    strata_get_routed(&value, source, width, pe, ctx, STRATA_ON_RETURN);
    return value;
}

void strata_atomic_routed(const void *dest, struct strata_atomic atomic, int pe, shmem_ctx_t ctx,
                          void *result, enum strata_completion completion)
{
    bool reads = atomic.op == STRATA_FETCH;
    STRATA_WATCH(reads ? STRATA_CALL_FETCH : STRATA_CALL_UPDATE, .ctx = ctx, .pe = pe,
                 .dest = reads ? result : dest, .source = reads ? dest : result,
                 .size = atomic.width);
    struct strata_route route = resolve_word(strata_note.routine, ctx, dest, atomic, pe);
    strata_route_atomic(&route, atomic, result, completion);
}

static bool is_signal_op(int signal_op)
{
    return signal_op == SHMEM_SIGNAL_SET || signal_op == SHMEM_SIGNAL_ADD;
}

void strata_put_signal(struct strata_origin origin, shmem_ctx_t ctx, void *dest, const void *source,
                       size_t size, uint64_t *signal_word, uint64_t signal, int signal_op, int pe,
                       enum strata_completion completion)
{
    const struct strata_atomic atomic = {signal_op == SHMEM_SIGNAL_SET ? STRATA_SWAP : STRATA_ADD,
                                         sizeof *signal_word, signal, 0};
    int world_pe = strata_ctx_world_pe(ctx, pe);
    char *mapped, *mapped_signal;
    if (strata_likely(is_signal_op(signal_op)) &&
        strata_route_bytes(dest, size, world_pe, &mapped) && strata_route_local(source, size) &&
        strata_likely(!strata_region_of(strata_lookup_candidate(dest))->is_on_card) &&
        strata_route_word_now(ctx, signal_word, pe, true, &mapped_signal)) {
        strata_shm_copy(mapped, source, size);
        strata_shm_atomic(mapped_signal, atomic, false);
        return;
    }
    const char *routine = origin.routine;
    strata_note_call(origin);
    STRATA_WATCH(STRATA_CALL_PUT, .ctx = ctx, .pe = pe, .dest = dest, .source = source,
                 .size = size, .signal = signal_word);
    if (!is_signal_op(signal_op))
        strata_fatal(routine,
                     "signal operation %d is unknown; use SHMEM_SIGNAL_SET or SHMEM_SIGNAL_ADD",
                     signal_op);
    struct strata_route signal_route = resolve_word(routine, ctx, signal_word, atomic, pe);
    struct strata_route route = has_work(routine, source, size)
                                    ? resolve(routine, ctx, dest, size, pe, STRATA_WRITE)
                                    : signal_route;
    strata_route_put_signal(&route, source, size, &signal_route, atomic, completion);
}

static struct strata_blocks in_bytes(struct strata_strides strides)
{
    struct strata_blocks blocks = {(ptrdiff_t)((size_t)strides.dest * strides.width),
                                   (ptrdiff_t)((size_t)strides.source * strides.width),
                                   strata_product(strides.block_length, strides.width),
                                   strides.block_count};
    if (blocks.dest_stride == blocks.source_stride && (size_t)strides.dest == strides.block_length)
        return (struct strata_blocks){0, 0, strata_product(blocks.size, blocks.count), 1};
    return blocks;
}

static struct strata_route resolve_blocks(const char *routine, shmem_ctx_t ctx, const void *first,
                                          ptrdiff_t stride, struct strata_strides strides, int pe,
                                          enum strata_access access)
{
    struct strata_extent span = strata_strides_span(&strides, first, stride);
    struct strata_route route = resolve(routine, ctx, span.base, span.size, pe, access);
    return strata_route_plus(route, (ptrdiff_t)strata_extent_offset(&span, first));
}

void strata_put_strided(shmem_ctx_t ctx, void *dest, const void *source,
                        struct strata_strides strides, int pe)
{
    const char *routine = strata_note.routine;
    STRATA_WATCH(STRATA_CALL_PUT, .ctx = ctx, .pe = pe, .dest = dest, .source = source,
                 .size = strata_strides_payload(&strides), .strides = &strides);
    struct strata_extent local = strata_strides_span(&strides, source, strides.source);
    if (!has_work(routine, local.base, local.size)) return;
    struct strata_route route =
        resolve_blocks(routine, ctx, dest, strides.dest, strides, pe, STRATA_WRITE);
    struct strata_blocks blocks = in_bytes(strides);
    strata_route_put_blocks(&route, source, &blocks);
}

void strata_get_strided(shmem_ctx_t ctx, void *dest, const void *source,
                        struct strata_strides strides, int pe)
{
    const char *routine = strata_note.routine;
    STRATA_WATCH(STRATA_CALL_GET, .ctx = ctx, .pe = pe, .dest = dest, .source = source,
                 .size = strata_strides_payload(&strides), .strides = &strides);
    struct strata_extent local = strata_strides_span(&strides, dest, strides.dest);
    if (!has_work(routine, local.base, local.size)) return;
    struct strata_route route =
        resolve_blocks(routine, ctx, source, strides.source, strides, pe, STRATA_READ);
    struct strata_blocks blocks = in_bytes(strides);
    strata_route_get_blocks(&route, dest, &blocks);
}
