/* Collectives over a team. The active-set forms are in deprecated.h. */
#ifndef STRATA_SHMEM_COLLECTIVES_H
#define STRATA_SHMEM_COLLECTIVES_H

#include "types.h"

STRATA_ROUTINE(void, shmem_barrier_all, (void))
STRATA_ROUTINE(void, shmem_sync_all, (void))
STRATA_ROUTINE(int, shmem_team_sync, (shmem_team_t team))

#define STRATA_DECLARE_COLLECTIVE(T, name, ...) \
    STRATA_ROUTINE(int, name, (shmem_team_t team, T * dest, const T *source, __VA_ARGS__))

#define STRATA_DECLARE_MOVES(T, N, mem)                                                   \
    STRATA_DECLARE_COLLECTIVE(T, shmem##N##_broadcast##mem, size_t nelems, int PE_root)   \
    STRATA_DECLARE_COLLECTIVE(T, shmem##N##_collect##mem, size_t nelems)                  \
    STRATA_DECLARE_COLLECTIVE(T, shmem##N##_fcollect##mem, size_t nelems)                 \
    STRATA_DECLARE_COLLECTIVE(T, shmem##N##_alltoall##mem, size_t nelems)                 \
    STRATA_DECLARE_COLLECTIVE(T, shmem##N##_alltoalls##mem, ptrdiff_t dst, ptrdiff_t sst, \
                              size_t nelems)
STRATA_RMA_TYPES(STRATA_DECLARE_MOVES, )
STRATA_DECLARE_MOVES(void, , mem)

#define STRATA_DECLARE_REDUCE(T, N, op) \
    STRATA_DECLARE_COLLECTIVE(T, shmem##N##op##_reduce, size_t nreduce)
STRATA_TEAM_REDUCTIONS(STRATA_DECLARE_REDUCE)

#define STRATA_DECLARE_SCANS(T, N, A)                                  \
    STRATA_DECLARE_COLLECTIVE(T, shmem##N##_sum_inscan, size_t nelems) \
    STRATA_DECLARE_COLLECTIVE(T, shmem##N##_sum_exscan, size_t nelems)
STRATA_ARITHMETIC_TYPES(STRATA_DECLARE_SCANS, )

#endif
