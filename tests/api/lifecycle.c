/* Nested and repeated initialisation. With the argument "global-exit", the last PE ends the job
 * with status 7 while the others wait. */
#include "support/group.h"

static long mailbox;

static bool is_initialized(void)
{
    int initialized = -1;
    shmem_query_initialized(&initialized);
    return initialized != 0;
}

static void test_nesting(void)
{
    describe("nested initialisation");
    CHECK(!is_initialized());
    start_test();
    struct group world = world_group(), reversed = reversed_group(&world);
    long *block = shmem_calloc(1, sizeof *block);

    int provided = -1, queried = -2;
    CHECK_EQUAL(shmem_init_thread(SHMEM_THREAD_SINGLE, &provided), 0);
    shmem_query_thread(&queried);
    CHECK_EQUAL(queried, provided);
    shmem_init();

    /* An inner finalize is a barrier, and frees nothing. */
    for (long inner = 1; inner <= 2; inner++) {
        if (my_pe == n_pes - 1) sleep_ms(5);
        shmem_long_atomic_add(block, inner, next_pe(&world));
        shmem_finalize();
        CHECK(is_initialized());
        CHECK(shmem_long_atomic_fetch(block, my_pe) >= inner * (inner + 1) / 2);
        CHECK_EQUAL(shmem_team_sync(reversed.team), 0);
    }

    if (my_pe == 0) sleep_ms(5);
    shmem_long_p(&mailbox, 50 + my_pe, next_pe(&world));
    shmem_finalize();
    CHECK(!is_initialized());
    CHECK_EQUAL(mailbox, 50 + previous_pe(&world));
}

/* Everything is left for finalize to release, and global data lives on between the lives. */
static void live_once(int life)
{
    describe("life %d", life);
    int old_pe = my_pe, old_size = n_pes, requested = life % (SHMEM_THREAD_MULTIPLE + 1);
    int provided = -1, queried = -2;
    mailbox = 1000L * life + my_pe;
    CHECK_EQUAL(shmem_init_thread(requested, &provided), 0);
    shmem_query_thread(&queried);
    CHECK(provided >= requested && queried == provided && is_initialized());
    CHECK(shmem_my_pe() == old_pe && shmem_n_pes() == old_size);

    struct group world = world_group(), reversed = reversed_group(&world);
    shmem_barrier_all();
    CHECK_EQUAL(shmem_long_g(&mailbox, next_pe(&world)), 1000L * life + next_pe(&world));

    size_t used = 1;
    CHECK_EQUAL(shmemx_space_get_usage(SHMEM_SPACE_DEFAULT, &used, NULL), 0);
    CHECK_EQUAL(used, 0);
    long *total = shmem_calloc(1, sizeof *total);
    long *part = shmem_space_calloc(create_space(&reversed, KIB), 1, sizeof *part);
    shmem_ctx_t ctx;
    CHECK_EQUAL(shmem_team_create_ctx(reversed.team, 0, &ctx), 0);
    CHECK(*total == 0 && *part == 0);
    shmem_barrier_all();
    shmem_ctx_long_p(ctx, part, life, (reversed.me + 1) % n_pes);
    shmem_ctx_quiet(ctx);
    shmem_barrier_all();
    CHECK_EQUAL(shmem_long_sum_reduce(reversed.team, total, part, 1), 0);
    CHECK_EQUAL(*total, (long)life * n_pes);

    shmem_ctx_long_p(ctx, &mailbox, -life, (reversed.me + 1) % n_pes);
    shmem_finalize();
    CHECK(!is_initialized());
    CHECK_EQUAL(mailbox, -life);
}

int main(int argc, char **argv)
{
    if (scenario_is("global-exit", argc, argv)) {
        start_test();
        if (my_pe == n_pes - 1) shmem_global_exit(7);
        shmem_barrier_all();
        FAIL("the job went on");
    }
    test_nesting();
    for (int life = 1; life <= (is_large_job() ? 1 : 4); life++)
        live_once(life);
    return report_success();
}
