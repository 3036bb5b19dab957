/* The element-wise kernels of reductions: strata_combine_TYPENAME_OPERATION. */
#ifndef STRATA_COLLECTIVES_KERNELS_H
#define STRATA_COLLECTIVES_KERNELS_H

#include "core/tree.h"

#include <shmem/types.h>

/* Only the active-set routines have bitwise operations on plain signed types. */
#define STRATA_KERNELS(X)             \
    STRATA_TEAM_REDUCTIONS(X)         \
    STRATA_OLD_INTEGER_TYPES(X, _and) \
    STRATA_OLD_INTEGER_TYPES(X, _or) STRATA_OLD_INTEGER_TYPES(X, _xor)

#define STRATA_DECLARE_KERNEL(T, N, op) strata_combine_fn strata_combine##N##op;
STRATA_KERNELS(STRATA_DECLARE_KERNEL)

#endif
