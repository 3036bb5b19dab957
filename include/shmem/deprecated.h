/* What the specification has deprecated and still requires. Using it draws a warning only where
 * SHMEM_DEPRECATION_WARNINGS is defined. */
#ifndef STRATA_SHMEM_DEPRECATED_H
#define STRATA_SHMEM_DEPRECATED_H

#include "setup.h"
#include "sync.h"

/* All sizes are equal, so any pSync suits any collective. */
#define SHMEM_SYNC_VALUE 0L
#define SHMEM_SYNC_SIZE 16
#define SHMEM_BARRIER_SYNC_SIZE SHMEM_SYNC_SIZE
#define SHMEM_BCAST_SYNC_SIZE SHMEM_SYNC_SIZE
#define SHMEM_REDUCE_SYNC_SIZE SHMEM_SYNC_SIZE
#define SHMEM_COLLECT_SYNC_SIZE SHMEM_SYNC_SIZE
#define SHMEM_ALLTOALL_SYNC_SIZE SHMEM_SYNC_SIZE
#define SHMEM_ALLTOALLS_SYNC_SIZE SHMEM_SYNC_SIZE
#define SHMEM_REDUCE_MIN_WRKDATA_SIZE 16

#define _SHMEM_SYNC_VALUE SHMEM_SYNC_VALUE
#define _SHMEM_BARRIER_SYNC_SIZE SHMEM_BARRIER_SYNC_SIZE
#define _SHMEM_BCAST_SYNC_SIZE SHMEM_BCAST_SYNC_SIZE
#define _SHMEM_REDUCE_SYNC_SIZE SHMEM_REDUCE_SYNC_SIZE
#define _SHMEM_COLLECT_SYNC_SIZE SHMEM_COLLECT_SYNC_SIZE
#define _SHMEM_REDUCE_MIN_WRKDATA_SIZE SHMEM_REDUCE_MIN_WRKDATA_SIZE
#define _SHMEM_MAJOR_VERSION SHMEM_MAJOR_VERSION
#define _SHMEM_MINOR_VERSION SHMEM_MINOR_VERSION
#define _SHMEM_MAX_NAME_LEN SHMEM_MAX_NAME_LEN
#define _SHMEM_VENDOR_STRING SHMEM_VENDOR_STRING
#define _SHMEM_CMP_EQ SHMEM_CMP_EQ
#define _SHMEM_CMP_NE SHMEM_CMP_NE
#define _SHMEM_CMP_GT SHMEM_CMP_GT
#define _SHMEM_CMP_GE SHMEM_CMP_GE
#define _SHMEM_CMP_LT SHMEM_CMP_LT
#define _SHMEM_CMP_LE SHMEM_CMP_LE

#define STRATA_OLD_ROUTINE(result, name, ...) \
    STRATA_ROUTINE(STRATA_DEPRECATED result, name, (__VA_ARGS__))

STRATA_OLD_ROUTINE(void, start_pes, int npes)
STRATA_OLD_ROUTINE(int, _my_pe, void)
STRATA_OLD_ROUTINE(int, _num_pes, void)
STRATA_OLD_ROUTINE(void *, shmalloc, size_t size)
STRATA_OLD_ROUTINE(void *, shmemalign, size_t alignment, size_t size)
STRATA_OLD_ROUTINE(void *, shrealloc, void *ptr, size_t size)
STRATA_OLD_ROUTINE(void, shfree, void *ptr)

#define STRATA_DECLARE_OLD_EXTENDED_AMO(T, N, A)                       \
    STRATA_OLD_ROUTINE(T, shmem##N##_fetch, const T *source, int pe)   \
    STRATA_OLD_ROUTINE(void, shmem##N##_set, T *dest, T value, int pe) \
    STRATA_OLD_ROUTINE(T, shmem##N##_swap, T *dest, T value, int pe)
STRATA_OLD_EXTENDED_AMO_TYPES(STRATA_DECLARE_OLD_EXTENDED_AMO, )

#define STRATA_DECLARE_OLD_AMO(T, N, A)                                       \
    STRATA_OLD_ROUTINE(T, shmem##N##_cswap, T *dest, T cond, T value, int pe) \
    STRATA_OLD_ROUTINE(T, shmem##N##_finc, T *dest, int pe)                   \
    STRATA_OLD_ROUTINE(void, shmem##N##_inc, T *dest, int pe)                 \
    STRATA_OLD_ROUTINE(T, shmem##N##_fadd, T *dest, T value, int pe)          \
    STRATA_OLD_ROUTINE(void, shmem##N##_add, T *dest, T value, int pe)
STRATA_SIGNED_WORDS(STRATA_DECLARE_OLD_AMO, )

#define STRATA_DECLARE_OLD_WAIT(T, N, A) \
    STRATA_OLD_ROUTINE(void, shmem##N##_wait, T *ivar, T cmp_value)
STRATA_OLD_INTEGER_TYPES(STRATA_DECLARE_OLD_WAIT, )
STRATA_DECLARE_OLD_WAIT(long, , )

/* These two share their names with current generic forms, and so never warn. */
STRATA_ROUTINE(void, shmem_wait_until, (long *ivar, int cmp, long cmp_value))
STRATA_ROUTINE(void, shmem_sync, (int PE_start, int logPE_stride, int PE_size, long *pSync))

STRATA_OLD_ROUTINE(void, shmem_barrier, int PE_start, int logPE_stride, int PE_size, long *pSync)

#define STRATA_DECLARE_OLD_MOVE(name, ...)                                                    \
    STRATA_OLD_ROUTINE(void, name, void *dest, const void *source, __VA_ARGS__, int PE_start, \
                       int logPE_stride, int PE_size, long *pSync)
#define STRATA_DECLARE_OLD_MOVES(bits)                                         \
    STRATA_DECLARE_OLD_MOVE(shmem_broadcast##bits, size_t nelems, int PE_root) \
    STRATA_DECLARE_OLD_MOVE(shmem_collect##bits, size_t nelems)                \
    STRATA_DECLARE_OLD_MOVE(shmem_fcollect##bits, size_t nelems)               \
    STRATA_DECLARE_OLD_MOVE(shmem_alltoall##bits, size_t nelems)               \
    STRATA_DECLARE_OLD_MOVE(shmem_alltoalls##bits, ptrdiff_t dst, ptrdiff_t sst, size_t nelems)
STRATA_DECLARE_OLD_MOVES(32)
STRATA_DECLARE_OLD_MOVES(64)

#define STRATA_DECLARE_OLD_REDUCE(T, N, op)                                                \
    STRATA_OLD_ROUTINE(void, shmem##N##op##_to_all, T *dest, const T *source, int nreduce, \
                       int PE_start, int logPE_stride, int PE_size, T *pWrk, long *pSync)
STRATA_ACTIVE_SET_REDUCTIONS(STRATA_DECLARE_OLD_REDUCE)

#endif
