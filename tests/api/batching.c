/* A batching session may hold atomic updates back, and must never change a result by that. */
#include "support/arena.h"

#include <pthread.h>
#include <sched.h>

static _Alignas(16) unsigned char global_data[4 * KIB];

static void start_batching(shmem_ctx_t ctx)
{
    shmem_ctx_session_start(ctx, SHMEM_CTX_SESSION_BATCH, NULL, 0);
}

/* Returns what the operation leaves in a word that held `old`. */
static uint64_t update(shmem_ctx_t ctx, uint64_t *word, int pe, uint64_t random, uint64_t old)
{
    uint64_t operand = random >> 8;
    switch (random % 8) {
    case 0:
        shmem_ctx_uint64_atomic_set(ctx, word, operand, pe);
        return operand;
    case 1:
        shmem_ctx_uint64_atomic_and(ctx, word, operand, pe);
        return old & operand;
    case 2:
        shmem_ctx_uint64_atomic_or(ctx, word, operand, pe);
        return old | operand;
    case 3:
        shmem_ctx_uint64_atomic_xor(ctx, word, operand, pe);
        return old ^ operand;
    case 4:
        shmem_ctx_uint32_atomic_add(ctx, (uint32_t *)word, (uint32_t)operand, pe);
        return (old & ~(uint64_t)UINT32_MAX) | (uint32_t)(old + operand);
    default:
        shmem_ctx_uint64_atomic_add(ctx, word, operand, pe);
        return old + operand;
    }
}

/* Reads by another context, since a get on the same one would make what is held. */
static long observe(shmem_ctx_t ctx, const long *word, int pe)
{
    shmem_team_t team;
    shmem_ctx_t other;
    CHECK_EQUAL(shmem_ctx_get_team(ctx, &team), 0);
    CHECK_EQUAL(shmem_team_create_ctx(team, 0, &other), 0);
    long value = shmem_ctx_long_g(other, word, pe);
    shmem_ctx_destroy(other);
    return value;
}

/* A network may need a fence between two atomics. A PE's own memory, and its node's, need none. */
static void test_atomics_keep_their_order(struct arena *arena)
{
    enum { WORDS = 3 };
    uint64_t *words = arena_restart_zeroed(arena, (WORDS + 1) * sizeof *words), model[WORDS] = {0};
    shmem_ctx_t ctx = arena->ctx;
    int next = route_to(arena, next_pe(&arena->owners));
    bool needs_fence = shmem_team_n_pes(SHMEM_TEAM_SHARED) < n_pes || tests_fam();

    start_batching(ctx);
    for (int step = 0, steps = rounds(2000); step < steps; step++) {
        uint64_t random = mix((uint64_t)my_pe, (uint64_t)step), fetched;
        size_t i = (random >> 50) % WORDS;
        model[i] = update(ctx, &words[i], next, random, model[i]);
        if (needs_fence) shmem_ctx_fence(ctx);
        if (step % 300 == 1) {
            CHECK_EQUAL(shmem_ctx_uint64_atomic_fetch(ctx, &words[i], next), model[i]);
        } else if (step % 300 == 100) {
            shmem_ctx_uint64_atomic_fetch_inc_nbi(ctx, &fetched, &words[i], next);
            shmem_ctx_quiet(ctx);
            CHECK_EQUAL(fetched, model[i]++);
        } else if (step % 300 == 130) {
            CHECK_EQUAL(shmem_ctx_uint64_g(ctx, &words[i], next), model[i]);
        } else if (step % 300 == 140) {
            shmem_ctx_uint64_iget(ctx, &fetched, &words[i], 1, 1, 1, next);
            CHECK_EQUAL(fetched, model[i]);
        } else if (step % 300 == 150) {
            shmem_ctx_uint64_get(ctx, &fetched, &words[i], 1, next);
            CHECK_EQUAL(fetched, model[i]);
        } else if (step % 300 == 160 || step % 300 == 170) {
            model[i] = random;
            if (step % 300 == 160)
                shmem_ctx_uint64_p(ctx, &words[i], random, next);
            else
                shmem_ctx_uint64_put(ctx, &words[i], &random, 1, next);
            shmem_ctx_fence(ctx);
            CHECK_EQUAL(shmem_ctx_uint64_g(ctx, &words[i], next), random);
        } else if (step % 300 == 200) {
            shmem_ctx_uint64_put_signal(ctx, &words[WORDS], model, 1, &words[i], model[i] = 7,
                                        SHMEM_SIGNAL_SET, next);
            if (needs_fence) shmem_ctx_fence(ctx);
        }
    }
    shmem_ctx_session_stop(ctx);
    shmem_ctx_quiet(ctx);
    for (size_t i = 0; i < WORDS; i++)
        CHECK_EQUAL(shmem_ctx_uint64_g(ctx, &words[i], next), model[i]);
}

static void test_fence_and_quiet(struct arena *arena)
{
    long *word = arena_restart_zeroed(arena, sizeof *word);
    shmem_ctx_t ctx = arena->ctx;
    int next = route_to(arena, next_pe(&arena->owners));

    start_batching(ctx);
    for (long turn = 0, turns = rounds(20); turn < turns; turn++) {
        shmem_ctx_long_atomic_add(ctx, word, 5, next);
        if (arena->has_context)
            shmem_ctx_fence(ctx);
        else
            shmem_fence();
        shmem_ctx_long_p(ctx, word, turn, next);
        shmem_ctx_fence(ctx);
        shmem_ctx_long_atomic_add(ctx, word, 100, next);
        shmem_ctx_quiet(ctx);
        CHECK_EQUAL(observe(ctx, word, next), turn + 100);
        shmem_ctx_long_atomic_inc(ctx, word, next);
        shmem_ctx_pe_quiet(ctx, &next, 1);
        CHECK_EQUAL(observe(ctx, word, next), turn + 101);
    }
    shmem_ctx_session_stop(ctx);
}

static void test_implicit_completion(void)
{
    static long word, lock, guarded;
    int next = (my_pe + 1) % n_pes, turns = rounds(20);
    start_batching(SHMEM_CTX_DEFAULT);
    for (long turn = 0; turn < turns; turn++) {
        shmem_long_atomic_inc(&word, next);
        shmem_barrier_all();
        CHECK_EQUAL(observe(SHMEM_CTX_DEFAULT, &word, next), 3 * turn + 1);

        shmem_long_atomic_inc(&word, next);
        shmem_free(shmem_malloc(1));
        CHECK_EQUAL(observe(SHMEM_CTX_DEFAULT, &word, next), 3 * turn + 2);

        shmem_ctx_t ctx;
        CHECK_EQUAL(shmem_ctx_create(0, &ctx), 0);
        start_batching(ctx);
        shmem_ctx_long_atomic_inc(ctx, &word, next);
        if (turn % 2 && shmem_team_n_pes(SHMEM_TEAM_SHARED) == n_pes) {
            shmem_barrier_all();
            CHECK_EQUAL(observe(SHMEM_CTX_DEFAULT, &word, next), 3 * turn + 3);
        }
        shmem_ctx_session_stop(ctx);
        shmem_ctx_destroy(ctx);
        CHECK_EQUAL(observe(SHMEM_CTX_DEFAULT, &word, next), 3 * turn + 3);

        shmem_set_lock(&lock);
        shmem_long_atomic_set(&guarded, shmem_long_g(&guarded, 0) + 1, 0);
        shmem_clear_lock(&lock);
    }
    shmem_barrier_all();
    CHECK_EQUAL(shmem_long_g(&guarded, 0), (long)turns * n_pes);
    shmem_ctx_session_stop(SHMEM_CTX_DEFAULT);
}

/* The pauses let the library's thread go to sleep. */
static void test_progress_without_the_library(void)
{
    static long arrivals;
    start_batching(SHMEM_CTX_DEFAULT);
    for (long turn = 1; turn <= 3; turn++) {
        shmem_long_atomic_inc(&arrivals, (my_pe + 1) % n_pes);
        while (__atomic_load_n(&arrivals, __ATOMIC_ACQUIRE) < turn)
            sched_yield();
        sleep_ms(5);
    }
    shmem_ctx_session_stop(SHMEM_CTX_DEFAULT);
    shmem_barrier_all();
    CHECK_EQUAL(arrivals, 3);
}

enum { THREADS = 3 };
static long counts[THREADS];

/* All share the default context, whose session each keeps starting and stopping under the others.
 */
static void *add_in_and_out_of_sessions(void *argument)
{
    long *count = argument;
    int next = (my_pe + 1) % n_pes;
    for (int i = 1, adds = rounds(3000); i <= adds; i++) {
        if (i % 200 == 1) start_batching(SHMEM_CTX_DEFAULT);
        shmem_long_atomic_inc(count, next);
        if (i % 200 == 150) shmem_ctx_session_stop(SHMEM_CTX_DEFAULT);
        if (i % 70 != 0) continue;
        shmem_quiet();
        CHECK_EQUAL(observe(SHMEM_CTX_DEFAULT, count, next), i);
        sched_yield();
    }
    start_batching(SHMEM_CTX_DEFAULT);
    shmem_long_atomic_inc(count, next);
    return NULL;
}

static void test_threads(void)
{
    pthread_t threads[THREADS];
    for (int i = 0; i < THREADS; i++)
        CHECK_EQUAL(pthread_create(&threads[i], NULL, add_in_and_out_of_sessions, &counts[i]), 0);
    for (int i = 0; i < THREADS; i++)
        pthread_join(threads[i], NULL);
    shmem_quiet();
    for (int i = 0; i < THREADS; i++)
        CHECK_EQUAL(shmem_long_g(&counts[i], (my_pe + 1) % n_pes), rounds(3000) + 1);
    shmem_ctx_session_stop(SHMEM_CTX_DEFAULT);
}

int main(void)
{
    int provided;
    shmem_init_thread(SHMEM_THREAD_MULTIPLE, &provided);
    start_test();
    shmem_finalize();
    on_each_route(global_data, sizeof global_data, test_atomics_keep_their_order);
    on_each_route(global_data, sizeof global_data, test_fence_and_quiet);
    test_implicit_completion();
    test_progress_without_the_library();
    test_threads();
    return finish_test();
}
