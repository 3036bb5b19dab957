/* The serial model of reductions and scans. */
#ifndef TEST_ARITHMETIC_H
#define TEST_ARITHMETIC_H

#include "../routines/routines.h"

struct reduction {
    const struct type *type;
    enum operation operation; /* AND, OR, XOR, MAX, MIN, SUM or PRODUCT */
    int members;
    size_t count;
    uint64_t seed;
};

/* A member's operands. They are as wide as they can be while the result is exact in any order,
 * with no signed overflow and no rounding. */
void fill_operands(const struct reduction *reduction, int member, void *elements);

/* The result over members 0 to `contributors` - 1; zero where there are none. */
void fill_results(const struct reduction *reduction, int contributors, void *elements);

#endif
