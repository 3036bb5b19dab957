/* Waiting on and testing symmetric variables, and locks. */
#ifndef STRATA_SHMEM_SYNC_H
#define STRATA_SHMEM_SYNC_H

#include "types.h"

#define SHMEM_CMP_EQ 1
#define SHMEM_CMP_NE 2
#define SHMEM_CMP_GT 3
#define SHMEM_CMP_GE 4
#define SHMEM_CMP_LT 5
#define SHMEM_CMP_LE 6

#define STRATA_DECLARE_WAIT(T, N, A)                                              \
    STRATA_ROUTINE(void, shmem##N##_wait_until, (T * ivar, int cmp, T cmp_value)) \
    STRATA_ROUTINE(int, shmem##N##_test, (T * ivar, int cmp, T cmp_value))
STRATA_WAIT_TYPES(STRATA_DECLARE_WAIT, )

/* The _vector form compares each variable with a value of its own. */
#define STRATA_DECLARE_SET(T, result, name, ...)                                         \
    STRATA_ROUTINE(result, name, (__VA_ARGS__, const int *status, int cmp, T cmp_value)) \
    STRATA_ROUTINE(result, name##_vector,                                                \
                   (__VA_ARGS__, const int *status, int cmp, const T *cmp_values))

#define STRATA_DECLARE_SETS(T, N, A)                                                   \
    STRATA_DECLARE_SET(T, void, shmem##N##_wait_until_all, T *ivars, size_t nelems)    \
    STRATA_DECLARE_SET(T, size_t, shmem##N##_wait_until_any, T *ivars, size_t nelems)  \
    STRATA_DECLARE_SET(T, size_t, shmem##N##_wait_until_some, T *ivars, size_t nelems, \
                       size_t *indices)                                                \
    STRATA_DECLARE_SET(T, int, shmem##N##_test_all, T *ivars, size_t nelems)           \
    STRATA_DECLARE_SET(T, size_t, shmem##N##_test_any, T *ivars, size_t nelems)        \
    STRATA_DECLARE_SET(T, size_t, shmem##N##_test_some, T *ivars, size_t nelems, size_t *indices)
STRATA_WAIT_TYPES(STRATA_DECLARE_SETS, )

STRATA_ROUTINE(void, shmem_set_lock, (long *lock))
STRATA_ROUTINE(int, shmem_test_lock, (long *lock))
STRATA_ROUTINE(void, shmem_clear_lock, (long *lock))

#endif
