/* As many teams, contexts and spaces as a PE may have all work, and one more is refused. */
#include "support/group.h"

#include <stdlib.h>

enum { MOST_TEAMS = 1024, MOST_CONTEXTS = 4096, MOST_SPACES = 1024 };

static void check_no_more_teams(void)
{
    shmem_team_t team = SHMEM_TEAM_WORLD, row = team, column = team;
    CHECK(shmem_team_split_strided(SHMEM_TEAM_WORLD, 0, 1, n_pes, NULL, 0, &team) != 0);
    CHECK(shmem_team_split_2d(SHMEM_TEAM_WORLD, 2, NULL, 0, &row, NULL, 0, &column) != 0);
    CHECK(team == SHMEM_TEAM_INVALID && row == SHMEM_TEAM_INVALID && column == SHMEM_TEAM_INVALID);
}

static void test_teams(void)
{
    static int one = 1, total;
    describe("%d teams", MOST_TEAMS);
    struct group world = world_group(), *teams = allocate(MOST_TEAMS * sizeof *teams);
    for (int i = 0; i < MOST_TEAMS - 1; i++)
        teams[i] = reversed_group(&world);

    /* With room for one team, a split into two fails whole and gives the room back. */
    shmem_team_t row, column;
    CHECK(shmem_team_split_2d(SHMEM_TEAM_WORLD, 2, NULL, 0, &row, NULL, 0, &column) != 0);
    CHECK(row == SHMEM_TEAM_INVALID && column == SHMEM_TEAM_INVALID);

    /* One full PE is enough to fail everyone, but not in a team that it does not join. */
    struct group last_alone = split_group(&world, n_pes - 1, 1, 1);
    check_no_more_teams();
    if (n_pes > 1) shmem_team_destroy(split_group(&world, 0, 1, n_pes - 1).team);
    shmem_team_destroy(last_alone.team);

    teams[MOST_TEAMS - 1] = reversed_group(&world);
    check_no_more_teams();
    for (int i = 0; i < MOST_TEAMS; i += 93) {
        CHECK_EQUAL(shmem_int_sum_reduce(teams[i].team, &total, &one, 1), 0);
        CHECK_EQUAL(total, n_pes);
    }
    for (int i = 0; i < MOST_TEAMS; i++)
        shmem_team_destroy(teams[i].team);
    free(teams);
}

static void test_contexts(void)
{
    static long counter;
    describe("%d contexts", MOST_CONTEXTS);
    struct group world = world_group(), reversed = reversed_group(&world);
    shmem_ctx_t *contexts = allocate(MOST_CONTEXTS * sizeof(shmem_ctx_t)),
                extra = SHMEM_CTX_DEFAULT;
    for (int i = 0; i < MOST_CONTEXTS; i++)
        CHECK_EQUAL(shmem_team_create_ctx(i % 2 ? reversed.team : world.team, 0, &contexts[i]), 0);
    CHECK(shmem_ctx_create(0, &extra) != 0 && extra == SHMEM_CTX_INVALID);

    int used = 0;
    for (int i = 0; i < MOST_CONTEXTS; i += 63, used++) {
        shmem_ctx_long_atomic_inc(contexts[i], &counter, i % 2 ? n_pes - 1 : 0);
        shmem_ctx_quiet(contexts[i]);
    }
    shmem_barrier_all();
    CHECK_EQUAL(counter, my_pe == 0 ? used * n_pes : 0);

    /* Destroying the team makes room for exactly its half. */
    shmem_team_destroy(reversed.team);
    for (int i = 1; i < MOST_CONTEXTS; i += 2)
        CHECK_EQUAL(shmem_ctx_create(0, &contexts[i]), 0);
    CHECK(shmem_ctx_create(0, &extra) != 0);
    for (int i = 0; i < MOST_CONTEXTS; i++)
        shmem_ctx_destroy(contexts[i]);
    free(contexts);
}

static void check_no_more_spaces(void)
{
    shmem_space_t extra = SHMEM_SPACE_DEFAULT;
    CHECK(shmem_space_create(SHMEM_TEAM_WORLD, (shmem_space_config_t){.size = 1}, &extra) != 0);
    CHECK(extra == SHMEM_SPACE_INVALID && shmemx_space_error()[0] != '\0');
}

static void test_spaces(void)
{
    describe("%d spaces", MOST_SPACES);
    struct group world = world_group(), last_alone = split_group(&world, n_pes - 1, 1, 1);
    shmem_space_t *spaces = allocate(MOST_SPACES * sizeof(shmem_space_t));
    long **words = allocate(MOST_SPACES * sizeof *words);
    const shmem_space_config_t config = {.size = 8 * KIB, .flags = SHMEM_SPACE_NO_SYNC};

    for (int i = 0; i < MOST_SPACES; i++) {
        if (i == MOST_SPACES - 1) {
            shmem_space_t own =
                last_alone.me == 0 ? create_space(&last_alone, 1) : SHMEM_SPACE_INVALID;
            check_no_more_spaces();
            shmem_space_destroy(own);
        }
        if (shmem_space_create(SHMEM_TEAM_WORLD, config, &spaces[i]) != 0)
            FAIL("space %d was refused: %s", i + 1, shmemx_space_error());
        words[i] = shmem_space_malloc(spaces[i], sizeof(long));
    }
    check_no_more_spaces();

    shmem_barrier_all();
    for (int i = 0; i < MOST_SPACES; i++)
        shmem_long_p(words[i], 1000L * i + my_pe, next_pe(&world));
    shmem_barrier_all();
    for (int i = 0; i < MOST_SPACES; i++) {
        CHECK_EQUAL(*words[i], 1000L * i + previous_pe(&world));
        CHECK(shmemx_space_of(words[i]) == spaces[i]);
        shmem_space_destroy(spaces[i]);
    }
    CHECK(shmem_space_malloc(create_space(&world, KIB), KIB) != NULL);
    free(words);
    free(spaces);
}

int main(void)
{
    start_test();
    if (!is_large_job()) test_teams();
    test_contexts();
    test_spaces();
    return finish_test();
}
