/* Splitting, querying, translating between and destroying teams. */
#include "support/group.h"

#include <limits.h>

/* Checks the queries, and that a collective on the team reaches just its members, in order. */
static void check_team(const struct group *group)
{
    static int source, dest[256];
    CHECK_EQUAL(shmem_team_my_pe(group->team), group->me);
    CHECK_EQUAL(shmem_team_n_pes(group->team), group->me < 0 ? -1 : group->size);
    if (group->me < 0) return;

    for (int pe = -1; pe <= n_pes; pe++)
        CHECK_EQUAL(shmem_team_translate_pe(SHMEM_TEAM_WORLD, pe, group->team),
                    member_of(group, pe));
    for (int member = -1; member <= group->size; member++)
        CHECK_EQUAL(shmem_team_translate_pe(group->team, member, SHMEM_TEAM_WORLD),
                    member >= 0 && member < group->size ? world_pe(group, member) : -1);

    CHECK(group->size <= (int)COUNT_OF(dest));
    source = my_pe;
    group_barrier(group);
    CHECK_EQUAL(shmem_int_fcollect(group->team, dest, &source, 1), 0);
    for (int member = 0; member < group->size; member++)
        CHECK_EQUAL(dest[member], world_pe(group, member));
}

static void test_predefined(void)
{
    static shmem_team_t in_static_initialiser = SHMEM_TEAM_WORLD;
    struct group world = world_group();
    check_team(&world);
    void *as_pointer = in_static_initialiser;
    CHECK(as_pointer != NULL && (shmem_team_t)as_pointer == SHMEM_TEAM_WORLD);

    int shared = shmem_team_n_pes(SHMEM_TEAM_SHARED), me = shmem_team_my_pe(SHMEM_TEAM_SHARED);
    CHECK(shared >= 1 && shared <= n_pes && me >= 0 && me < shared);
    CHECK_EQUAL(shmem_team_translate_pe(SHMEM_TEAM_SHARED, me, SHMEM_TEAM_WORLD), my_pe);

    shmem_team_t reversed;
    CHECK_EQUAL(
        shmem_team_split_strided(SHMEM_TEAM_SHARED, shared - 1, -1, shared, NULL, 0, &reversed), 0);
    CHECK_EQUAL(shmem_team_my_pe(reversed), shared - 1 - me);
    CHECK_EQUAL(shmem_team_sync(reversed), 0);
    shmem_team_destroy(reversed);
}

static void test_invalid_team(void)
{
    describe("SHMEM_TEAM_INVALID");
    shmem_team_t row = SHMEM_TEAM_WORLD, column = SHMEM_TEAM_WORLD, team = SHMEM_TEAM_WORLD;
    shmem_team_config_t config = {.num_contexts = 77};
    CHECK_EQUAL(shmem_team_my_pe(SHMEM_TEAM_INVALID), -1);
    CHECK_EQUAL(shmem_team_n_pes(SHMEM_TEAM_INVALID), -1);
    CHECK_EQUAL(shmem_team_translate_pe(SHMEM_TEAM_INVALID, 0, SHMEM_TEAM_WORLD), -1);
    CHECK_EQUAL(shmem_team_translate_pe(SHMEM_TEAM_WORLD, 0, SHMEM_TEAM_INVALID), -1);
    CHECK(shmem_team_get_config(SHMEM_TEAM_INVALID, SHMEM_TEAM_NUM_CONTEXTS, &config) != 0);
    CHECK_EQUAL(config.num_contexts, 77);
    CHECK(shmem_team_split_strided(SHMEM_TEAM_INVALID, 0, 1, 1, NULL, 0, &team) != 0);
    CHECK(shmem_team_split_2d(SHMEM_TEAM_INVALID, 1, NULL, 0, &row, NULL, 0, &column) != 0);
    CHECK(team == SHMEM_TEAM_INVALID && row == SHMEM_TEAM_INVALID && column == SHMEM_TEAM_INVALID);
    shmem_team_destroy(SHMEM_TEAM_INVALID);
}

static void try_triplet(const struct group *parent, int start, int stride, int size)
{
    describe("splitting %d, %d, %d from %d PEs", start, stride, size, parent->size);
    long long last = start + (long long)stride * (size - 1LL);
    if (size > 0 && start >= 0 && start < parent->size && last >= 0 && last < parent->size) {
        struct group child = split_group(parent, start, stride, size);
        check_team(&child);
        shmem_team_destroy(child.team);
    } else {
        shmem_team_t team = SHMEM_TEAM_WORLD;
        CHECK(shmem_team_split_strided(parent->team, start, stride, size, NULL, 0, &team) != 0);
        CHECK(team == SHMEM_TEAM_INVALID);
    }
}

/* All triplets of a small parent and a sample of a large one's, with those just out of range. */
static void test_strided(const struct group *parent)
{
    int size = parent->size, step = size > 8 ? size / 3 : 1;
    for (int start = -1; start <= size; start += start < 0 ? 1 : step) {
        try_triplet(parent, start, 0, 1);
        for (int stride = 1; stride <= 3; stride++) {
            for (int count = 0; count <= size / stride + 1; count += count < 2 ? 1 : step) {
                try_triplet(parent, start, stride, count);
                try_triplet(parent, start, -stride, count);
            }
        }
    }
    try_triplet(parent, 0, 1, -1);
    try_triplet(parent, 0, 1, INT_MAX);
    try_triplet(parent, 0, 1 << 30, 5); /* wraps round to PE 0 in 32 bits */
    try_triplet(parent, 0, INT_MIN, 3);
    try_triplet(parent, size - 1, INT_MAX, 1);
}

static void test_2d(const struct group *parent, int xrange)
{
    describe("splitting %d PEs into rows of %d", parent->size, xrange);
    shmem_team_t row_team, column_team;
    CHECK_EQUAL(
        shmem_team_split_2d(parent->team, xrange, NULL, 0, &row_team, NULL, 0, &column_team), 0);
    int width = xrange < parent->size ? xrange : parent->size;
    int x = parent->me % width, y = parent->me / width, left = parent->size - y * width;
    struct group row = {row_team, world_pe(parent, y * width), parent->stride,
                        left < width ? left : width, x};
    struct group column = {column_team, world_pe(parent, x), parent->stride * width,
                           (parent->size - x + width - 1) / width, y};
    check_team(&row);
    check_team(&column);
    for (int member = 0; member < row.size; member++)
        CHECK_EQUAL(shmem_team_translate_pe(row.team, member, column.team), member == x ? y : -1);
    shmem_team_destroy(row.team);
    shmem_team_destroy(column.team);
}

static void test_splits(const struct group *parent)
{
    if (parent->me < 0) return;
    test_strided(parent);
    const int widths[] = {1, 2, 3, 5, parent->size, parent->size + 1, INT_MAX};
    for (size_t i = 0; i < COUNT_OF(widths); i++)
        test_2d(parent, widths[i]);
}

/* Each team is every second PE of its parent, backwards, and outlives the parent. */
static void test_nesting(void)
{
    describe("nested teams");
    struct group world = world_group(), group = reversed_group(&world);
    for (int depth = 0; depth < 8 && group.me >= 0; depth++) {
        struct group child = split_group(&group, group.size - 1, -2, (group.size + 1) / 2);
        shmem_team_destroy(group.team);
        group = child;
        check_team(&group);
    }
    shmem_team_destroy(group.team);
}

static int contexts_of(shmem_team_t team)
{
    shmem_team_config_t config = {.num_contexts = -5};
    CHECK_EQUAL(shmem_team_get_config(team, 0, NULL), 0);
    CHECK(shmem_team_get_config(team, 0, &config) == 0 && config.num_contexts == -5);
    CHECK_EQUAL(shmem_team_get_config(team, SHMEM_TEAM_NUM_CONTEXTS, &config), 0);
    return config.num_contexts;
}

static void test_configuration(void)
{
    describe("team configuration");
    const shmem_team_config_t three = {.num_contexts = 3}, five = {.num_contexts = 5};
    shmem_team_t teams[4];
    long mask = SHMEM_TEAM_NUM_CONTEXTS;
    CHECK_EQUAL(shmem_team_split_strided(SHMEM_TEAM_WORLD, 0, 1, n_pes, &three, mask, &teams[0]),
                0);
    CHECK_EQUAL(shmem_team_split_strided(teams[0], 0, 1, n_pes, &five, 0, &teams[1]), 0);
    CHECK_EQUAL(
        shmem_team_split_2d(SHMEM_TEAM_WORLD, 2, &five, mask, &teams[2], &three, mask, &teams[3]),
        0);
    const int expected[] = {3, 0, 5, 3};
    for (size_t i = 0; i < COUNT_OF(teams); i++) {
        CHECK_EQUAL(contexts_of(teams[i]), expected[i]);
        shmem_team_destroy(teams[i]);
    }
    CHECK(contexts_of(SHMEM_TEAM_WORLD) >= 0);
}

/* PEs that hold different teams can still make a common one, and a new team inherits nothing from
 * the one that had its place. */
static void test_uneven_turnover(void)
{
    struct group world = world_group(), kept[5];
    for (size_t i = 0; i < COUNT_OF(kept); i++)
        kept[i] = split_group(&world, 0, 1, 1);
    for (int step = rounds(100); step > 0; step--) {
        describe("turnover, step %d", step);
        uint64_t random = mix((uint64_t)step, 0);
        int start = (int)(random % (uint64_t)n_pes);
        int size = 1 + (int)((random >> 16) % (uint64_t)(n_pes - start));
        struct group *group = &kept[(random >> 32) % COUNT_OF(kept)];
        check_team(group);
        shmem_team_destroy(group->team);
        *group = split_group(&world, start, 1, size);
        check_team(group);
    }
    for (size_t i = 0; i < COUNT_OF(kept); i++)
        shmem_team_destroy(kept[i].team);
}

int main(void)
{
    start_test();
    test_predefined();
    test_invalid_team();
    struct group world = world_group(), subset = subset_group();
    test_splits(&world);
    test_splits(&subset);
    test_nesting();
    test_configuration();
    test_uneven_turnover();
    return finish_test();
}
