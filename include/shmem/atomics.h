/* Atomic operations: shmem_[ctx_]TYPENAME_atomic_OPERATION[_nbi]. */
#ifndef STRATA_SHMEM_ATOMICS_H
#define STRATA_SHMEM_ATOMICS_H

#include "types.h"

/* The _nbi form delivers the old value to *fetch by the next quiet. */
#define STRATA_DECLARE_FETCHING(T, name, ...) \
    STRATA_CTX_ROUTINE(T, name, __VA_ARGS__)  \
    STRATA_CTX_ROUTINE(void, name##_nbi, T *fetch, __VA_ARGS__)

#define STRATA_DECLARE_EXTENDED_AMO(T, N, A)                              \
    STRATA_DECLARE_FETCHING(T, N##_atomic_fetch, const T *source, int pe) \
    STRATA_DECLARE_FETCHING(T, N##_atomic_swap, T *dest, T value, int pe) \
    STRATA_CTX_ROUTINE(void, N##_atomic_set, T *dest, T value, int pe)
STRATA_EXTENDED_AMO_TYPES(STRATA_DECLARE_EXTENDED_AMO, )

#define STRATA_DECLARE_STANDARD_AMO(T, N, A)                                              \
    STRATA_DECLARE_FETCHING(T, N##_atomic_compare_swap, T *dest, T cond, T value, int pe) \
    STRATA_DECLARE_FETCHING(T, N##_atomic_fetch_inc, T *dest, int pe)                     \
    STRATA_CTX_ROUTINE(void, N##_atomic_inc, T *dest, int pe)
STRATA_AMO_TYPES(STRATA_DECLARE_STANDARD_AMO, )

#define STRATA_DECLARE_UPDATE(T, N, op)                                        \
    STRATA_DECLARE_FETCHING(T, N##_atomic_fetch##op, T *dest, T value, int pe) \
    STRATA_CTX_ROUTINE(void, N##_atomic##op, T *dest, T value, int pe)
STRATA_AMO_TYPES(STRATA_DECLARE_UPDATE, _add)
STRATA_BITWISE_AMO_TYPES(STRATA_DECLARE_UPDATE, _and)
STRATA_BITWISE_AMO_TYPES(STRATA_DECLARE_UPDATE, _or)
STRATA_BITWISE_AMO_TYPES(STRATA_DECLARE_UPDATE, _xor)

#endif
