/* Creating, querying and destroying contexts, and their sessions. */
#include "support/arena.h"

static _Alignas(16) unsigned char global_data[16 * KIB];

static shmem_team_t team_of(shmem_ctx_t ctx)
{
    shmem_team_t team = SHMEM_TEAM_SHARED;
    CHECK_EQUAL(shmem_ctx_get_team(ctx, &team), 0);
    return team;
}

static void test_predefined(void)
{
    static shmem_ctx_t in_static_initialiser = SHMEM_CTX_DEFAULT;
    void *as_pointer = in_static_initialiser;
    CHECK(as_pointer != NULL && team_of(as_pointer) == SHMEM_TEAM_WORLD);

    shmem_team_t team = SHMEM_TEAM_WORLD;
    CHECK(shmem_ctx_get_team(SHMEM_CTX_INVALID, &team) != 0 && team == SHMEM_TEAM_INVALID);
    shmem_ctx_t ctx = SHMEM_CTX_DEFAULT;
    CHECK(shmem_team_create_ctx(SHMEM_TEAM_INVALID, 0, &ctx) != 0 && ctx == SHMEM_CTX_INVALID);

    /* None of these does anything, and so none may end the job. */
    shmem_ctx_fence(SHMEM_CTX_INVALID);
    shmem_ctx_quiet(SHMEM_CTX_INVALID);
    shmem_ctx_session_start(SHMEM_CTX_INVALID, SHMEM_CTX_SESSION_BATCH, NULL, 0);
    shmem_ctx_session_stop(SHMEM_CTX_INVALID);
    shmem_ctx_destroy(SHMEM_CTX_INVALID);
    shmem_pe_quiet(NULL, 0);
    shmem_ctx_pe_quiet(SHMEM_CTX_DEFAULT, NULL, 0);
}

static void test_creation_is_local(void)
{
    struct group world = world_group();
    shmem_ctx_t first, second;
    await_turn(&world);
    CHECK_EQUAL(shmem_ctx_create(0, &first), 0);
    CHECK_EQUAL(shmem_team_create_ctx(SHMEM_TEAM_SHARED, 0, &second), 0);
    CHECK(first != second && first != SHMEM_CTX_INVALID && first != SHMEM_CTX_DEFAULT);
    CHECK(team_of(first) == SHMEM_TEAM_WORLD && team_of(second) == SHMEM_TEAM_SHARED);
    shmem_ctx_destroy(first);
    shmem_ctx_destroy(second);
    pass_turn(&world);
}

/* Destroying a context completes its operations, whatever its options. */
static void test_options(struct arena *arena)
{
    enum { COMBINATIONS = 8 };
    const struct group *owners = &arena->owners;
    long *inbox = arena_restart_zeroed(arena, (COMBINATIONS + 1) * sizeof *inbox);
    long *constant = &inbox[COMBINATIONS];
    *constant = 500 + my_pe;
    arena_barrier(arena);

    for (int i = 0; i < COMBINATIONS; i++) {
        long options = (i & 1 ? SHMEM_CTX_SERIALIZED : 0) | (i & 2 ? SHMEM_CTX_PRIVATE : 0) |
                       (i & 4 ? SHMEM_CTX_NOSTORE : 0);
        long sent = 100L * i + my_pe, fetched = 0;
        shmem_ctx_t ctx;
        describe("options %#lx on %s", options, arena->name);
        CHECK_EQUAL(shmem_ctx_create(options, &ctx), 0);
        shmem_ctx_long_put_nbi(ctx, &inbox[i], &sent, 1, next_pe(owners));
        shmem_ctx_long_get_nbi(ctx, &fetched, constant, 1, next_pe(owners));
        shmem_ctx_destroy(ctx);
        CHECK_EQUAL(fetched, 500 + next_pe(owners));
        CHECK_EQUAL(shmem_team_sync(owners->team), 0);
        CHECK_EQUAL(inbox[i], 100L * i + previous_pe(owners));
    }
}

/* A team takes its shareable contexts with it, which completes their operations. */
static void test_destroying_the_team(struct arena *arena)
{
    long *inbox = arena_restart_zeroed(arena, sizeof *inbox), sent = my_pe + 1;
    struct group reversed = reversed_group(&arena->owners);
    shmem_ctx_t ctx;
    CHECK_EQUAL(shmem_team_create_ctx(reversed.team, 0, &ctx), 0);
    CHECK(team_of(ctx) == reversed.team);
    shmem_ctx_long_put_nbi(ctx, inbox, &sent, 1, (reversed.me + 1) % reversed.size);
    shmem_team_destroy(reversed.team);
    CHECK_EQUAL(shmem_team_sync(arena->owners.team), 0);
    CHECK_EQUAL(*inbox, previous_pe(&reversed) + 1);
}

/* A session is a hint: ordering and completion are as ever, even past the promised total. */
static void test_sessions(struct arena *arena)
{
    enum { PUTS = 100 };
    shmem_ctx_t ctx = arena->ctx;
    int next = route_to(arena, next_pe(&arena->owners)), previous = previous_pe(&arena->owners);
    long *inbox = arena_restart_zeroed(arena, (PUTS + 2) * sizeof *inbox);
    long *flag = &inbox[PUTS], *counter = flag + 1;
    const shmem_ctx_session_config_t config = {.total_ops = 10};

    shmem_ctx_session_stop(ctx);
    shmem_ctx_session_start(ctx, 0, NULL, 0);
    shmem_ctx_session_start(ctx, SHMEM_CTX_SESSION_BATCH, &config, SHMEM_CTX_SESSION_TOTAL_OPS);
    for (int i = 0; i < PUTS; i++) {
        shmem_ctx_long_p(ctx, &inbox[i], 1000L * my_pe + i, next);
        shmem_ctx_long_atomic_add(ctx, counter, 2, next);
    }
    shmem_ctx_fence(ctx);
    shmem_ctx_long_atomic_set(ctx, flag, 1, next);
    shmem_ctx_quiet(ctx);
    shmem_long_wait_until(flag, SHMEM_CMP_EQ, 1);
    for (int i = 0; i < PUTS; i++)
        CHECK_EQUAL(inbox[i], 1000L * previous + i);

    CHECK_EQUAL(shmem_ctx_long_atomic_fetch_inc(ctx, counter, next), 2 * PUTS);
    shmem_ctx_long_atomic_inc(ctx, counter, next);
    shmem_ctx_session_stop(ctx);
    arena_barrier(arena);
    CHECK_EQUAL(*counter, 2 * PUTS + 2);
}

int main(void)
{
    start_test();
    test_predefined();
    test_creation_is_local();
    on_each_memory(global_data, sizeof global_data, test_options);
    on_each_memory(global_data, sizeof global_data, test_destroying_the_team);
    on_each_route(global_data, sizeof global_data, test_sessions);
    return finish_test();
}
