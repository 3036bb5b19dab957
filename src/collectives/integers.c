/* Says what a kernel does, for a network that reduces integers by itself. */
#include "collectives/integers.h"

#include "collectives/kernels.h"

#define OP_sum STRATA_INTEGER_SUM
#define OP_and STRATA_INTEGER_AND
#define OP_or STRATA_INTEGER_OR
#define OP_xor STRATA_INTEGER_XOR
#define OP_min STRATA_INTEGER_MIN
#define OP_max STRATA_INTEGER_MAX

#define ENTRY(T, N, op) {strata_combine##N##op, {OP##op, sizeof(T), (T)-1 < (T)1}},
#define BITWISE(op) STRATA_BITWISE_REDUCE_TYPES(ENTRY, op) STRATA_OLD_INTEGER_TYPES(ENTRY, op)

static const struct {
    strata_combine_fn *combine;
    struct strata_integer_reduction kind;
} kernels[] = {
    /* clang-format off */
    STRATA_INTEGER_TYPES(ENTRY, _sum)
    STRATA_INTEGER_TYPES(ENTRY, _max)
    STRATA_INTEGER_TYPES(ENTRY, _min)
    BITWISE(_and) BITWISE(_or) BITWISE(_xor)
    /* clang-format on */
};

const struct strata_integer_reduction *strata_integer_reduction_of(strata_combine_fn *combine)
{
    for (size_t i = 0; i < STRATA_COUNT(kernels); i++)
        if (kernels[i].combine == combine) return &kernels[i].kind;
    return NULL;
}
