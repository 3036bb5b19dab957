/* Subsets of subsets, against plain lists of PEs. */
#include "core/group.h"
#include "tests/unit/unit.h"

#include <limits.h>
#include <string.h>

enum { PES = 24 };

START_TEST(nested_subsets_match_a_list)
{
    static const int scattered[] = {0, 1, 4, 5, 6, 9, 13, 14, 20, 23};
    uint64_t seed = (uint64_t)_i;
    struct strata_group group =
        _i % 2 ? (struct strata_group){0, 1, PES, NULL}
               : (struct strata_group){0, 1, STRATA_COUNT(scattered), scattered};
    int list[PES], next[PES];
    for (int rank = 0; rank < group.size; rank++)
        list[rank] = group.table ? scattered[rank] : rank;
    for (int attempt = 0; attempt < 100; attempt++) {
        int start = (int)random_below(&seed, (size_t)group.size + 2) - 1,
            stride = (int)random_below(&seed, 7) - 3;
        int size = (int)random_below(&seed, (size_t)group.size + 2);
        bool is_valid = size >= 1 && (stride != 0 || size == 1);
        for (int i = 0; is_valid && i < size; i++) {
            is_valid = start + i * stride >= 0 && start + i * stride < group.size;
            if (is_valid) next[i] = list[start + i * stride];
        }
        struct strata_group subset;
        REQUIRE(strata_group_subset(&group, start, stride, size, &subset) == is_valid);
        if (!is_valid) continue;
        for (int pe = 0; pe < PES; pe++) {
            int rank = size - 1;
            while (rank >= 0 && next[rank] != pe)
                rank--;
            REQUIRE(strata_group_rank(&subset, pe) == rank);
            REQUIRE(rank < 0 || strata_group_pe(&subset, rank) == pe);
        }
        if (size < 3) continue;
        group = subset;
        memcpy(list, next, (size_t)size * sizeof list[0]);
    }
}
END_TEST

START_TEST(extreme_triplets_do_not_wrap)
{
    const struct strata_group world = {0, 1, PES, NULL};
    struct strata_group subset;
    ck_assert(!strata_group_subset(&world, 2, INT_MAX, 3, &subset));
    ck_assert(!strata_group_subset(&world, 0, INT_MIN, 3, &subset));
    ck_assert(strata_group_subset(&world, 5, INT_MIN, 1, &subset));
    ck_assert_int_eq(strata_group_rank(&subset, 5), 0);
}
END_TEST

void add_group_tests(TCase *tests)
{
    tcase_add_loop_test(tests, nested_subsets_match_a_list, 0, 40);
    tcase_add_test(tests, extreme_triplets_do_not_wrap);
}
