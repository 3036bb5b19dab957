/* Every strategy for long copies, against memmove. */
#include "transports/shm/copy.h"
#include "tests/unit/unit.h"

#include <stdio.h>
#include <string.h>

enum { ROOM = 8 * STRATA_LONG_COPY };

/* Half of the trials overlap, in either direction. All bytes around the destination must stay. */
START_TEST(gives_what_memmove_does)
{
    static unsigned char found[ROOM], expected[ROOM];
    enum strata_copy_strategy strategy = (enum strata_copy_strategy)_i;
    if (!strata_copy_can_use(strategy)) {
        printf("skipped: this CPU does not use copy strategy %d\n", _i);
        return;
    }
    uint64_t seed = 1;
    for (int trial = 0; trial < 1000; trial++) {
        for (size_t i = 0; i < ROOM; i++)
            found[i] = expected[i] = (unsigned char)random_below(&seed, 256);
        size_t size = STRATA_LONG_COPY + random_below(&seed, STRATA_LONG_COPY);
        size_t low = random_below(&seed, 256), high = low + random_below(&seed, 2 * size);
        if (trial % 8 < 2) high = low + size - trial % 16 / 8;
        size_t to = trial % 2 ? low : high, from = low + high - to;
        memmove(expected + to, expected + from, size);
        strata_copy_by(strategy, found + to, found + from, size);
        REQUIRE(memcmp(found, expected, ROOM) == 0);
    }
}
END_TEST

void add_copy_tests(TCase *tests)
{
    tcase_add_loop_test(tests, gives_what_memmove_does, STRATA_COPY_BY_LIBC,
                        STRATA_COPY_PAST_CACHE + 1);
}
