/* Puts, gets, atomics, signals and locks. Each member plays every member's operations on a model of
 * all the blocks, and its own on the real ones too. */
#include "soak.h"

#include <stdlib.h>
#include <string.h>

enum { OPERATIONS = 24 };

struct player {
    const struct round *round;
    struct block *real; /* NULL for another member's operations */
    struct block *models[MOST_PES];
    int origin;
    uint64_t state;
};

/* A stretch of the origin's section on one member, and fresh values for it. */
struct span {
    int pe;
    size_t count, stride;
    uint64_t *real, *model;
    uint64_t values[SECTION_WORDS];
};

static void choose_span(struct player *self, struct span *span, size_t stride, size_t most)
{
    span->pe = (int)below(&self->state, (size_t)self->round->size);
    span->stride = stride;
    span->count = length_up_to(&self->state, most / stride);
    size_t first = below(&self->state, SECTION_WORDS - (span->count - 1) * stride);
    span->model = &self->models[span->pe]->sections[self->origin][first];
    span->real = self->real ? &self->real->sections[self->origin][first] : NULL;
    for (size_t i = 0; i < span->count; i++)
        span->values[i] = draw(&self->state);
}

static void put(struct player *self)
{
    enum { BLOCKING, NON_BLOCKING, SIGNALLED, BYTES, SCALAR, STRIDED, WAYS };
    struct span span;
    shmem_ctx_t ctx = self->round->ctx;
    size_t way = below(&self->state, WAYS), stride = 2 + below(&self->state, 7);
    choose_span(self, &span, way == STRIDED ? stride : 1,
                way == SCALAR    ? 1
                : way == STRIDED ? 128
                                 : SECTION_WORDS);
    size_t skipped = way == BYTES ? below(&self->state, sizeof(uint64_t)) : 0;
    size_t bytes = span.count * sizeof(uint64_t) - skipped;
    if (way == STRIDED)
        for (size_t i = 0; i < span.count; i++)
            span.model[i * stride] = span.values[i];
    else
        memcpy((char *)span.model + skipped, span.values, bytes);
    self->models[span.pe]->signal += way == SIGNALLED;
    if (!self->real) return;

    if (way == BLOCKING) shmem_ctx_uint64_put(ctx, span.real, span.values, span.count, span.pe);
    if (way == BYTES)
        shmem_ctx_putmem(ctx, (char *)span.real + skipped, span.values, bytes, span.pe);
    if (way == SCALAR) shmem_ctx_uint64_p(ctx, span.real, span.values[0], span.pe);
    if (way == STRIDED)
        shmem_ctx_uint64_iput(ctx, span.real, span.values, (ptrdiff_t)stride, 1, span.count,
                              span.pe);
    if (way == SIGNALLED)
        shmem_ctx_uint64_put_signal(ctx, span.real, span.values, span.count, &self->real->signal, 1,
                                    SHMEM_SIGNAL_ADD, span.pe);
    if (way == NON_BLOCKING) {
        shmem_ctx_uint64_put_nbi(ctx, span.real, span.values, span.count, span.pe);
        shmem_ctx_quiet(ctx);
    }
    shmem_ctx_fence(ctx);
}

static void get(struct player *self)
{
    enum { BLOCKING, NON_BLOCKING, SCALAR, STRIDED, WAYS };
    struct span span;
    shmem_ctx_t ctx = self->round->ctx;
    size_t way = below(&self->state, WAYS), stride = 2 + below(&self->state, 7);
    choose_span(self, &span, way == STRIDED ? stride : 1,
                way == SCALAR    ? 1
                : way == STRIDED ? 128
                                 : SECTION_WORDS);
    if (!self->real) return;

    shmem_ctx_quiet(ctx);
    if (way == BLOCKING) shmem_ctx_uint64_get(ctx, span.values, span.real, span.count, span.pe);
    if (way == SCALAR) span.values[0] = shmem_ctx_uint64_g(ctx, span.real, span.pe);
    if (way == STRIDED)
        shmem_ctx_uint64_iget(ctx, span.values, span.real, 1, (ptrdiff_t)stride, span.count,
                              span.pe);
    if (way == NON_BLOCKING) {
        shmem_ctx_uint64_get_nbi(ctx, span.values, span.real, span.count, span.pe);
        shmem_ctx_quiet(ctx);
    }
    for (size_t i = 0; i < span.count; i++)
        expect(self->round->seed, "a get", span.values[i], span.model[i * span.stride]);
}

static void fetch_and_update(struct player *self)
{
    enum { ADD, AND, OR, SWAP, COMPARE_SWAP, FETCH, WAYS };
    struct span span;
    shmem_ctx_t ctx = self->round->ctx;
    size_t way = below(&self->state, WAYS);
    choose_span(self, &span, 1, 1);
    uint64_t old = *span.model, value = span.values[0], guess = old + below(&self->state, 2);
    const uint64_t results[WAYS] = {
        old + value, old & value, old | value, value, guess == old ? value : old, old};
    *span.model = results[way];
    if (!self->real) return;

    uint64_t *word = span.real, found = 0;
    shmem_ctx_quiet(ctx);
    if (way == ADD) found = shmem_ctx_uint64_atomic_fetch_add(ctx, word, value, span.pe);
    if (way == AND) found = shmem_ctx_uint64_atomic_fetch_and(ctx, word, value, span.pe);
    if (way == OR) found = shmem_ctx_uint64_atomic_fetch_or(ctx, word, value, span.pe);
    if (way == SWAP) shmem_ctx_uint64_atomic_swap_nbi(ctx, &found, word, value, span.pe);
    if (way == COMPARE_SWAP)
        found = shmem_ctx_uint64_atomic_compare_swap(ctx, word, guess, value, span.pe);
    if (way == FETCH) found = shmem_ctx_uint64_atomic_fetch(ctx, word, span.pe);
    shmem_ctx_quiet(ctx);
    expect(self->round->seed, "a fetching atomic", found, old);
}

/* All members update these words, in ways whose order does not matter. */
static void contend(struct player *self)
{
    int pe = (int)below(&self->state, (size_t)self->round->size);
    size_t counter = below(&self->state, COUNTERS);
    uint64_t value = draw(&self->state);
    self->models[pe]->sums[counter] += value;
    self->models[pe]->parities[counter] ^= value;
    if (!self->real) return;
    shmem_ctx_uint64_atomic_add(self->round->ctx, &self->real->sums[counter], value, pe);
    shmem_ctx_uint64_atomic_xor(self->round->ctx, &self->real->parities[counter], value, pe);
}

static void add_under_lock(struct player *self)
{
    shmem_ctx_t ctx = self->round->ctx;
    uint64_t value = draw(&self->state);
    self->models[0]->guarded += value;
    if (!self->real) return;
    if (value % 2 == 0 || shmem_test_lock(&self->real->lock)) shmem_set_lock(&self->real->lock);
    value += shmem_ctx_uint64_g(ctx, &self->real->guarded, 0);
    shmem_ctx_uint64_p(ctx, &self->real->guarded, value, 0);
    shmem_ctx_quiet(ctx);
    shmem_clear_lock(&self->real->lock);
}

void soak_transfers(const struct round *round, struct block *block)
{
    static void (*const operations[])(struct player *) = {
        put, put, put, put, get, get, fetch_and_update, contend, contend, add_under_lock};
    struct player self = {.round = round};
    for (int pe = 0; pe < round->size; pe++)
        if (!(self.models[pe] = calloc(1, block_bytes(round->size)))) abort();
    for (self.origin = 0; self.origin < round->size; self.origin++) {
        self.real = self.origin == round->rank ? block : NULL;
        self.state = mix(round->seed, (uint64_t)self.origin);
        for (int i = 0; i < OPERATIONS; i++)
            operations[below(&self.state, sizeof operations / sizeof *operations)](&self);
    }

    const struct block *model = self.models[round->rank];
    shmem_ctx_quiet(round->ctx);
    shmem_signal_wait_until(&block->signal, SHMEM_CMP_GE, model->signal);
    shmem_team_sync(round->team);
    const uint64_t *found = (const uint64_t *)block, *wanted = (const uint64_t *)model;
    for (size_t i = 0; i < block_bytes(round->size) / sizeof *found; i++)
        expect(round->seed, "a word of the block", found[i], wanted[i]);
    for (int pe = 0; pe < round->size; pe++)
        free(self.models[pe]);
}
