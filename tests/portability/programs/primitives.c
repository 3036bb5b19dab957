/* The parts of the library that depend on the CPU and need no other library, for an emulator. */
#include "base/wait.h"
#include "collectives/kernels.h"
#include "spaces/pool/lines.h"
#include "transports/shm/access.h"

#include <stdio.h>
#include <stdlib.h>

#define REQUIRE(condition) ((condition) ? (void)0 : (puts(#condition), exit(EXIT_FAILURE)))

enum { COUNT = 1003 };

static void check_atomics(unsigned width)
{
    static const struct {
        enum strata_atomic_op op;
        uint64_t operand, expected, result;
    } steps[] = {{STRATA_SWAP, 12, 0, 12},        {STRATA_ADD, 3, 0, 15},
                 {STRATA_AND, 6, 0, 6},           {STRATA_OR, 9, 0, 15},
                 {STRATA_XOR, 5, 0, 10},          {STRATA_COMPARE_SWAP, 1, 9, 10},
                 {STRATA_COMPARE_SWAP, 7, 10, 7}, {STRATA_FETCH, 0, 0, 7}};
    static uint64_t word;
    word = 0;
    for (size_t i = 0; i < STRATA_COUNT(steps); i++) {
        const struct strata_atomic atomic = {steps[i].op, width, steps[i].operand,
                                             steps[i].expected};
        uint64_t before = word;
        REQUIRE(strata_shm_atomic(&word, atomic, true) == before && word == steps[i].result);
    }
}

int main(void)
{
    static double left[COUNT], right[COUNT], sums[COUNT];
    for (int i = 0; i < COUNT; i++)
        left[i] = i;
    strata_shm_copy(right, left, sizeof left);
    strata_combine_double_sum(sums, left, right, COUNT);
    strata_lines_write_back(sums + 1, sizeof sums - sizeof *sums);
    strata_lines_invalidate(sums + 1, sizeof sums - sizeof *sums);
    strata_cpu_relax();
    for (int i = 0; i < COUNT; i++)
        REQUIRE(sums[i] == 2 * i);
    check_atomics(4);
    check_atomics(8);
    puts(strata_lines_are_managed() ? "lines are managed" : "lines are not managed");
    return 0;
}
