/* Entry points for collectives, over a team and over an active set. */
#include "collectives/collectives.h"
#include "api/define.h"
#include "collectives/kernels.h"
#include "core/active_set.h"
#include "core/context.h"

API(void, shmem_barrier_all, (void))
{
    struct shmem_team *members = strata_team_enter(ROUTINE, SHMEM_TEAM_WORLD);
    strata_ctx_complete(&strata_default_ctx);
    strata_team_sync(members);
}

API(void, shmem_sync_all, (void))
{
    strata_team_sync(strata_team_enter(ROUTINE, SHMEM_TEAM_WORLD));
}

static size_t element_count(const char *routine, int nreduce)
{
    if (nreduce < 0) strata_fatal(routine, "nreduce is %d; pass a count of 0 or more", nreduce);
    return (size_t)nreduce;
}

/* clang-format off */
/* In `call`, `members` is the team. */
#define TEAM_API(name, parameters, call) \
    API(int, name, parameters) \
    { \
        struct shmem_team *members = strata_team_enter(ROUTINE, team); \
        if (members) call; \
        return members == NULL; \
    }
#define ACTIVE_SET_API(name, parameters, ...) \
    API(void, name, parameters) \
    { \
        struct strata_active_set set = strata_active_set_enter(ROUTINE, PE_start, logPE_stride, PE_size, pSync); \
        struct shmem_team *members = set.team; \
        __VA_ARGS__; \
        strata_active_set_leave(set); \
    }
#define TRIPLET int PE_start, int logPE_stride, int PE_size

TEAM_API(shmem_team_sync, (shmem_team_t team), strata_team_sync(members))
ACTIVE_SET_API(shmem_sync, (TRIPLET, long *pSync), strata_team_sync(members))
ACTIVE_SET_API(shmem_barrier, (TRIPLET, long *pSync),
               strata_ctx_complete(&strata_default_ctx); strata_team_sync(members))

#define TEAM_MOVE(T, name, call, ...) \
    TEAM_API(name, (shmem_team_t team, T *dest, const T *source, __VA_ARGS__), call)
#define ACTIVE_SET_MOVE(T, name, call, ...) \
    ACTIVE_SET_API(name, (T *dest, const T *source, __VA_ARGS__, TRIPLET, long *pSync), call)

#define DEFINE_MOVES(MOVE, T, width, N, suffix, root_role) \
    MOVE(T, shmem##N##_broadcast##suffix, \
         strata_broadcast(members, dest, source, strata_product(nelems, width), PE_root, root_role), \
         size_t nelems, int PE_root) \
    MOVE(T, shmem##N##_collect##suffix, \
         strata_collect(members, dest, source, strata_product(nelems, width)), size_t nelems) \
    MOVE(T, shmem##N##_fcollect##suffix, \
         strata_fcollect(members, dest, source, strata_product(nelems, width)), size_t nelems) \
    MOVE(T, shmem##N##_alltoall##suffix, \
         strata_alltoall(members, dest, source, 1, 1, nelems, width), size_t nelems) \
    MOVE(T, shmem##N##_alltoalls##suffix, \
         strata_alltoall(members, dest, source, dst, sst, nelems, width), \
         ptrdiff_t dst, ptrdiff_t sst, size_t nelems)

#define DEFINE_TYPED_MOVES(T, N, A) DEFINE_MOVES(TEAM_MOVE, T, sizeof(T), N, , STRATA_ROOT_RECEIVES)
STRATA_RMA_TYPES(DEFINE_TYPED_MOVES, )
DEFINE_MOVES(TEAM_MOVE, void, 1, , mem, STRATA_ROOT_RECEIVES)
DEFINE_MOVES(ACTIVE_SET_MOVE, void, 4, , 32, STRATA_ROOT_ONLY_SENDS)
DEFINE_MOVES(ACTIVE_SET_MOVE, void, 8, , 64, STRATA_ROOT_ONLY_SENDS)

#define DEFINE_REDUCE(T, N, op) \
    TEAM_MOVE(T, shmem##N##op##_reduce, \
              strata_reduce(members, dest, source, nreduce, sizeof(T), strata_combine##N##op), size_t nreduce)
STRATA_TEAM_REDUCTIONS(DEFINE_REDUCE)

#define DEFINE_OLD_REDUCE(T, N, op) \
    ACTIVE_SET_API(shmem##N##op##_to_all, (T *dest, const T *source, int nreduce, TRIPLET, T *pWrk, long *pSync), \
                   (void)pWrk; \
                   strata_reduce(members, dest, source, element_count(ROUTINE, nreduce), sizeof(T), \
                                 strata_combine##N##op))
STRATA_ACTIVE_SET_REDUCTIONS(DEFINE_OLD_REDUCE)

#define DEFINE_SCAN(T, N, name, kind) \
    TEAM_MOVE(T, shmem##N##name, \
              strata_scan(members, dest, source, nelems, sizeof(T), strata_combine##N##_sum, kind), size_t nelems)
#define DEFINE_SCANS(T, N, A) \
    DEFINE_SCAN(T, N, _sum_inscan, STRATA_INCLUSIVE) DEFINE_SCAN(T, N, _sum_exscan, STRATA_EXCLUSIVE)
STRATA_ARITHMETIC_TYPES(DEFINE_SCANS, )
/* clang-format on */
