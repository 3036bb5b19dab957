/* What the unit tests share. */
#ifndef STRATA_TESTS_UNIT_UNIT_H
#define STRATA_TESTS_UNIT_UNIT_H

#include "base/util.h"

#include <check.h>

void add_allocator_tests(TCase *tests);
void add_card_stores_tests(TCase *tests);
void add_copy_tests(TCase *tests);
void add_group_tests(TCase *tests);
void add_hang_report_tests(TCase *tests);
void add_lookup_tests(TCase *tests);
void add_partitions_tests(TCase *tests);
void add_pool_tests(TCase *tests);
void add_relay_tests(TCase *tests);
void add_text_tests(TCase *tests);

/* Seeded, so that a failure repeats. */
static inline size_t random_below(uint64_t *state, size_t limit)
{
    *state = *state * UINT64_C(6364136223846793005) + UINT64_C(1442695040888963407);
    return (size_t)(*state >> 20) % limit;
}

/* Check writes to a file for every assertion that passes, which is too slow for a long loop. */
#define REQUIRE(condition) ((condition) ? (void)0 : (void)ck_abort_msg("%s", #condition))

#endif
