/* SHMEM_THREAD_MULTIPLE: threads that communicate, wait, run collectives and create things at once.
 */
#include "support/arena.h"

#include <pthread.h>
#include <stdlib.h>

enum { THREADS = 4, LONG_REDUCTION = 700 };

/* Each thread has a lane, which only the same thread of other PEs touches. */
struct lane {
    long inbox, count, lock, guarded, baton;
    uint64_t signal;
    long source[LONG_REDUCTION], dest[LONG_REDUCTION];
};

struct board {
    long total;
    struct lane lanes[THREADS];
};

static _Alignas(16) unsigned char global_data[sizeof(struct board)];

struct worker {
    int index;
    const struct arena *arena;
    struct board *board;
    struct lane *lane;
    struct group team; /* the owners, in a team that no other thread uses */
    shmem_ctx_t shared_ctx;
    pthread_barrier_t *siblings;
    void (*work)(struct worker *worker);
};

static void *run_worker(void *argument)
{
    struct worker *worker = argument;
    describe("thread %d on %s", worker->index, worker->arena->name);
    pthread_barrier_wait(worker->siblings);
    worker->work(worker);
    return NULL;
}

static struct board *run_threads(struct arena *arena, void (*work)(struct worker *worker))
{
    struct board *board = arena_restart_zeroed(arena, sizeof *board);
    struct worker workers[THREADS];
    pthread_t threads[THREADS];
    pthread_barrier_t siblings;
    shmem_ctx_t shared;
    CHECK_EQUAL(pthread_barrier_init(&siblings, NULL, THREADS), 0);
    CHECK_EQUAL(shmem_ctx_create(0, &shared), 0);

    for (int i = 0; i < THREADS; i++) {
        struct group team = reversed_group(&arena->owners);
        workers[i] =
            (struct worker){i, arena, board, &board->lanes[i], team, shared, &siblings, work};
        CHECK_EQUAL(pthread_create(&threads[i], NULL, run_worker, &workers[i]), 0);
    }
    for (int i = 0; i < THREADS; i++)
        CHECK_EQUAL(pthread_join(threads[i], NULL), 0);
    for (int i = 0; i < THREADS; i++)
        shmem_team_destroy(workers[i].team.team);

    shmem_ctx_destroy(shared);
    pthread_barrier_destroy(&siblings);
    arena_barrier(arena);
    return board;
}

static void communicate(struct worker *worker, shmem_ctx_t ctx)
{
    struct lane *lane = worker->lane;
    int next = next_pe(&worker->team), home = world_pe(&worker->team, 0);
    for (long i = rounds(400); i > 0; i--) {
        long fetched = -1;
        shmem_ctx_long_atomic_inc(ctx, &worker->board->total, home);
        shmem_ctx_long_atomic_add(ctx, &lane->count, worker->index + 1, next);
        if (i % 16 != 1) continue;
        shmem_ctx_long_put_nbi(ctx, &lane->inbox, &i, 1, next);
        shmem_ctx_quiet(ctx);
        shmem_ctx_long_get_nbi(ctx, &fetched, &lane->inbox, 1, next);
        shmem_ctx_quiet(ctx);
        CHECK_EQUAL(fetched, i);
    }
}

/* One thread goes through a barrier while all threads' contexts exist and are in use. */
static void use_own_context(struct worker *worker)
{
    shmem_ctx_t ctx;
    CHECK_EQUAL(shmem_ctx_create(worker->index % 2 ? SHMEM_CTX_PRIVATE : 0, &ctx), 0);
    pthread_barrier_wait(worker->siblings);
    if (worker->index == 0 && worker->team.size == n_pes) shmem_barrier_all();
    communicate(worker, ctx);
    pthread_barrier_wait(worker->siblings);
    shmem_ctx_destroy(ctx);
}

static void use_shared_context(struct worker *worker)
{
    communicate(worker, worker->shared_ctx);
}

static void use_default_context(struct worker *worker)
{
    communicate(worker, SHMEM_CTX_DEFAULT);
}

static void test_communication(struct arena *arena, void (*work)(struct worker *worker))
{
    const struct group *owners = &arena->owners;
    struct board *board = run_threads(arena, work);
    bool is_home = owners->me == owners->size - 1;
    CHECK_EQUAL(board->total, is_home ? THREADS * rounds(400) * owners->size : 0);
    for (int i = 0; i < THREADS; i++)
        CHECK_EQUAL(board->lanes[i].count, (i + 1) * rounds(400));
}

/* A baton goes through every thread of every PE, and so past threads that are blocked. */
static void pass_baton(struct worker *worker)
{
    const struct group *team = &worker->team;
    bool is_first = team->me == 0 && worker->index == 0, is_last = worker->index == THREADS - 1;
    struct lane *next = &worker->board->lanes[(worker->index + 1) % THREADS];
    long position = (long)team->me * THREADS + worker->index;
    if (!is_first) {
        shmem_signal_wait_until(&worker->lane->signal, SHMEM_CMP_EQ, 1);
        CHECK_EQUAL(worker->lane->baton, position - 1);
    }
    shmem_long_put_signal(&next->baton, &position, 1, &next->signal, 1, SHMEM_SIGNAL_SET,
                          is_last ? next_pe(team) : my_pe);
    shmem_quiet();
}

/* A lock belongs to a PE, so each thread takes its own. */
static void take_locks(struct worker *worker)
{
    struct lane *lane = worker->lane;
    int home = world_pe(&worker->team, 0), count = rounds(30);
    for (int i = 0; i < count; i++) {
        shmem_set_lock(&lane->lock);
        shmem_long_p(&lane->guarded, shmem_long_g(&lane->guarded, home) + 1, home);
        shmem_clear_lock(&lane->lock);
    }
    CHECK_EQUAL(shmem_team_sync(worker->team.team), 0);
    CHECK_EQUAL(shmem_long_g(&lane->guarded, home), count * worker->team.size);
}

static void check_sum(const struct group *team, long *dest, long *source, size_t count, long stamp)
{
    long size = team->size;
    for (size_t i = 0; i < count; i++)
        source[i] = stamp + team->me;
    CHECK_EQUAL(shmem_long_sum_reduce(team->team, dest, source, count), 0);
    CHECK_EQUAL(dest[count - 1], stamp * size + size * (size - 1) / 2);
}

static void run_collectives(struct worker *worker)
{
    const struct group *team = &worker->team;
    struct lane *lane = worker->lane;
    for (int round = rounds(16); round > 0; round--) {
        size_t count = (round + worker->index) % 2 ? LONG_REDUCTION : 1;
        long stamp = 1000L * round + 100L * worker->index;
        check_sum(team, lane->dest, lane->source, count, stamp);
        CHECK_EQUAL(shmem_team_sync(team->team), 0);
        int root = round % team->size;
        CHECK_EQUAL(shmem_long_broadcast(team->team, lane->dest, lane->source, count, root), 0);
        CHECK_EQUAL(lane->dest[count - 1], stamp + root);
        CHECK_EQUAL(shmem_team_sync(team->team), 0);
    }
}

/* The threads of different PEs get to these calls in different orders. */
static void create_and_destroy(struct worker *worker)
{
    for (int round = rounds(10); round > 0; round--) {
        struct group team = reversed_group(&worker->team);
        shmem_space_t space = create_space(&team, (size_t)(worker->index + 1) * 8 * KIB);
        long *words = shmem_space_calloc(space, 3, sizeof *words),
             stamp = round + 50L * worker->index;
        shmem_ctx_t ctx;
        CHECK_EQUAL(shmem_space_create_ctx(team.team, space, SHMEM_CTX_PRIVATE, &ctx), 0);
        shmem_ctx_long_p(ctx, &words[2], stamp, (team.me + 1) % team.size);
        shmem_ctx_destroy(ctx);
        check_sum(&team, &words[0], &words[1], 1, stamp);
        CHECK_EQUAL(words[2], stamp);
        shmem_space_free(space, words);
        shmem_space_destroy(space);
        shmem_team_destroy(team.team);
    }
}

static void fail_in_one_thread(struct worker *worker)
{
    shmem_space_t space;
    if (worker->index == 1)
        CHECK(shmem_space_create(worker->team.team, (shmem_space_config_t){0}, &space) != 0);
    pthread_barrier_wait(worker->siblings);
    CHECK_EQUAL(shmemx_space_error()[0] != '\0', worker->index == 1);
}

static void test_all(struct arena *arena)
{
    test_communication(arena, use_own_context);
    test_communication(arena, use_shared_context);
    test_communication(arena, use_default_context);
    run_threads(arena, pass_baton);
    run_threads(arena, take_locks);
    run_threads(arena, run_collectives);
    run_threads(arena, create_and_destroy);
    run_threads(arena, fail_in_one_thread);
}

int main(void)
{
    int provided = -1;
    CHECK_EQUAL(shmem_init_thread(SHMEM_THREAD_MULTIPLE, &provided), 0);
    CHECK_EQUAL(provided, SHMEM_THREAD_MULTIPLE);
    start_test();
    on_each_memory(global_data, sizeof global_data, test_all);
    shmem_finalize();
    return finish_test();
}
