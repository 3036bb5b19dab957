/* Entry points for collectives, over a team and over an active set. */
#include "collectives/collectives.h"
#include "api/define.h"
#include "collectives/kernels.h"
#include "core/active_set.h"
#include "core/context.h"

/* Who takes part: an active set, or else a team. */
struct party {
    shmem_team_t team;
    const struct strata_triplet *set;
};

STRATA_INLINE struct strata_active_set assemble(struct party party)
{
    const struct strata_triplet *set = party.set;
    if (set)
        return strata_active_set_enter(strata_note.routine, set->start, set->log_stride, set->size,
                                       set->sync);
    return (struct strata_active_set){strata_team_enter(strata_note.routine, party.team), true};
}

STRATA_INLINE void disperse(const struct strata_active_set *assembled)
{
    if (!assembled->is_kept) strata_active_set_leave(*assembled);
}

/* The body of a collective. In `work`, `members` is the team, which lasts until the tools have
 * left. */
#define RUN(work, kind, ...)                                                              \
    struct strata_active_set assembled __attribute__((cleanup(disperse))) = {NULL, true}; \
    STRATA_WATCH(kind, .team = party.team, .set = party.set, __VA_ARGS__);                \
    assembled = assemble(party);                                                          \
    struct shmem_team *members = watched.members = assembled.team;                        \
    if (members) work;                                                                    \
    return members == NULL

#define BUFFERS .dest = dest, .source = source, .size = strata_product(count, width), .width = width

STRATA_INLINE void complete_and_sync(struct shmem_team *members)
{
    strata_contexts_complete_for_barrier();
    strata_team_sync(members);
}

SHARED int synchronise(struct party party)
{
    RUN(strata_sync(members), STRATA_CALL_SYNC, );
}

SHARED int barrier(struct party party)
{
    RUN(complete_and_sync(members), STRATA_CALL_BARRIER, );
}

SHARED int broadcast(struct party party, void *dest, const void *source, size_t count, size_t width,
                     int root)
{
    RUN(strata_broadcast(members, dest, source, strata_product(count, width), root,
                         party.set ? STRATA_ROOT_ONLY_SENDS : STRATA_ROOT_RECEIVES),
        STRATA_CALL_BROADCAST, BUFFERS, .pe = root);
}

SHARED int collect(struct party party, void *dest, const void *source, size_t count, size_t width)
{
    RUN(strata_collect(members, dest, source, strata_product(count, width)), STRATA_CALL_COLLECT,
        BUFFERS);
}

SHARED int fcollect(struct party party, void *dest, const void *source, size_t count, size_t width)
{
    RUN(strata_fcollect(members, dest, source, strata_product(count, width)), STRATA_CALL_FCOLLECT,
        BUFFERS);
}

SHARED int alltoall(struct party party, void *dest, const void *source, size_t count, size_t width,
                    ptrdiff_t dest_stride, ptrdiff_t source_stride)
{
    const struct strata_strides strides = {dest_stride, source_stride, 1, count, width};
    RUN(strata_alltoall(members, dest, source, dest_stride, source_stride, count, width),
        STRATA_CALL_ALLTOALL, BUFFERS, .strides = &strides);
}

SHARED int reduce(struct party party, void *dest, const void *source, size_t count, size_t width,
                  strata_combine_fn *combine)
{
    RUN(strata_reduce(members, dest, source, count, width, combine), STRATA_CALL_REDUCE, BUFFERS);
}

SHARED int scan(struct party party, void *dest, const void *source, size_t count, size_t width,
                strata_combine_fn *combine, enum strata_scan_kind kind)
{
    RUN(strata_scan(members, dest, source, count, width, combine, kind), STRATA_CALL_SCAN, BUFFERS);
}

static size_t element_count(int nreduce)
{
    if (nreduce < 0)
        strata_fatal(strata_note.routine, "nreduce is %d; pass a count of 0 or more", nreduce);
    return (size_t)nreduce;
}

API(void, shmem_barrier_all, (void))
{
    NOTED(barrier((struct party){SHMEM_TEAM_WORLD, NULL}));
}

API(void, shmem_sync_all, (void))
{
    NOTED(synchronise((struct party){SHMEM_TEAM_WORLD, NULL}));
}

/* clang-format off */
#define TEAM_API(name, parameters, call) \
    API(int, name, parameters) \
    { \
        const struct party party = {team, NULL}; \
        return NOTED(call); \
    }
#define ACTIVE_SET_API(name, parameters, call) \
    API(void, name, parameters) \
    { \
        const struct party party = {NULL, &(struct strata_triplet){PE_start, logPE_stride, PE_size, pSync}}; \
        NOTED(call); \
    }
#define TRIPLET int PE_start, int logPE_stride, int PE_size

TEAM_API(shmem_team_sync, (shmem_team_t team), synchronise(party))
ACTIVE_SET_API(shmem_sync, (TRIPLET, long *pSync), synchronise(party))
ACTIVE_SET_API(shmem_barrier, (TRIPLET, long *pSync), barrier(party))

#define TEAM_MOVE(T, name, call, ...) \
    TEAM_API(name, (shmem_team_t team, T *dest, const T *source, __VA_ARGS__), call)
#define ACTIVE_SET_MOVE(T, name, call, ...) \
    ACTIVE_SET_API(name, (T *dest, const T *source, __VA_ARGS__, TRIPLET, long *pSync), call)

#define DEFINE_MOVES(MOVE, T, width, N, suffix) \
    MOVE(T, shmem##N##_broadcast##suffix, broadcast(party, dest, source, nelems, width, PE_root), \
         size_t nelems, int PE_root) \
    MOVE(T, shmem##N##_collect##suffix, collect(party, dest, source, nelems, width), size_t nelems) \
    MOVE(T, shmem##N##_fcollect##suffix, fcollect(party, dest, source, nelems, width), size_t nelems) \
    MOVE(T, shmem##N##_alltoall##suffix, alltoall(party, dest, source, nelems, width, 1, 1), size_t nelems) \
    MOVE(T, shmem##N##_alltoalls##suffix, alltoall(party, dest, source, nelems, width, dst, sst), \
         ptrdiff_t dst, ptrdiff_t sst, size_t nelems)

#define DEFINE_TYPED_MOVES(T, N, A) DEFINE_MOVES(TEAM_MOVE, T, sizeof(T), N, )
STRATA_RMA_TYPES(DEFINE_TYPED_MOVES, )
DEFINE_MOVES(TEAM_MOVE, void, 1, , mem)
DEFINE_MOVES(ACTIVE_SET_MOVE, void, 4, , 32)
DEFINE_MOVES(ACTIVE_SET_MOVE, void, 8, , 64)

#define DEFINE_REDUCE(T, N, op) \
    TEAM_MOVE(T, shmem##N##op##_reduce, \
              reduce(party, dest, source, nreduce, sizeof(T), strata_combine##N##op), size_t nreduce)
STRATA_TEAM_REDUCTIONS(DEFINE_REDUCE)

#define DEFINE_OLD_REDUCE(T, N, op) \
    ACTIVE_SET_API(shmem##N##op##_to_all, (T *dest, const T *source, int nreduce, TRIPLET, T *pWrk, long *pSync), \
                   ((void)pWrk, reduce(party, dest, source, element_count(nreduce), sizeof(T), strata_combine##N##op)))
STRATA_ACTIVE_SET_REDUCTIONS(DEFINE_OLD_REDUCE)

#define DEFINE_SCAN(T, N, name, kind) \
    TEAM_MOVE(T, shmem##N##name, \
              scan(party, dest, source, nelems, sizeof(T), strata_combine##N##_sum, kind), size_t nelems)
#define DEFINE_SCANS(T, N, A) \
    DEFINE_SCAN(T, N, _sum_inscan, STRATA_INCLUSIVE) DEFINE_SCAN(T, N, _sum_exscan, STRATA_EXCLUSIVE)
STRATA_ARITHMETIC_TYPES(DEFINE_SCANS, )
/* clang-format on */
