/* Collectives in which the last PE differs from the rest, or all make one mistake. */
#include "check_cases.h"

#include <unistd.h>

static long source[64], dest[64], spare[64], work[SHMEM_REDUCE_MIN_WRKDATA_SIZE];
static long sync_array[SHMEM_SYNC_SIZE], other_sync[SHMEM_SYNC_SIZE];
#define WORLD SHMEM_TEAM_WORLD

CASE(missed_barrier)
{
    if (!is_last) shmem_barrier_all();
    shmem_malloc(8);
}

CASE(three_ways)
{
    if (me == 0) shmem_sync_all();
    if (me == 1) shmem_long_broadcast(WORLD, dest, source, 64, 0);
    if (me > 1) shmem_long_fcollect(WORLD, dest, source, 1);
}

CASE(operation)
{
    if (!is_last) shmem_long_sum_reduce(WORLD, dest, source, 1);
    if (is_last) shmem_long_max_reduce(WORLD, dest, source, 1);
}

CASE(nreduce)
{
    shmem_long_sum_reduce(WORLD, dest, source, is_last ? 0 : 64);
}

CASE(everyone_differs)
{
    shmem_long_fcollect(WORLD, dest, source, 1 + (size_t)me);
}

CASE(root)
{
    shmem_long_broadcast(WORLD, dest, source, 1, me % 2);
}

CASE(destination)
{
    shmem_long_sum_inscan(WORLD, is_last ? &spare[1] : dest, source, 2);
}

CASE(collected_source)
{
    shmem_long_collect(WORLD, dest, &source[is_last], 1);
}

CASE(stride)
{
    shmem_long_alltoalls(WORLD, dest, source, 1 + is_last, 1, 1);
}

CASE(in_a_team)
{
    shmem_team_t team = team_of(pes - 2, 2);
    if (team) shmem_long_alltoall(team, dest, source, 1 + (size_t)is_last);
}

CASE(malloc_size)
{
    shmem_malloc(is_last ? 128 : 64);
}

CASE(calloc_size)
{
    shmem_calloc(10 + (size_t)is_last, 8);
}

CASE(calloc_or_malloc)
{
    if (!is_last) shmem_malloc(8);
    if (is_last) shmem_calloc(1, 8);
}

CASE(alignment)
{
    shmem_align(is_last ? 64 : 4096, 8);
}

CASE(hints)
{
    shmem_malloc_with_hints(8, is_last ? SHMEM_MALLOC_ATOMICS_REMOTE : 0);
}

CASE(realloc_size)
{
    shmem_realloc(shmem_malloc(8), 16 + (size_t)is_last);
}

CASE(freed_block)
{
    void *first = shmem_malloc(8);
    void *second = shmem_calloc(2, 8);
    shmem_free(is_last ? second : first);
}

CASE(which_space)
{
    shmem_space_t space = space_with(0);
    shmem_space_malloc(is_last ? space : SHMEM_SPACE_DEFAULT, 8);
}

CASE(space_size)
{
    shmem_space_t space;
    shmem_space_create(WORLD, (shmem_space_config_t){.size = 4096 << is_last}, &space);
}

CASE(split)
{
    shmem_team_t team;
    shmem_team_split_strided(WORLD, 0, 1, 1 + is_last, NULL, 0, &team);
}

CASE(split_2d)
{
    shmem_team_t row, column;
    shmem_team_split_2d(WORLD, 1 + is_last, NULL, 0, &row, NULL, 0, &column);
}

CASE(without_barriers)
{
    shmem_space_t space = space_with(SHMEM_SPACE_NO_SYNC);
    if (is_last) shmem_barrier_all();
    shmem_space_malloc(space, is_last ? 32 : 16);
    if (!is_last) shmem_barrier_all();
}

CASE(without_barriers_long_ago)
{
    shmem_space_t space = space_with(SHMEM_SPACE_NO_SYNC);
    if (is_last) shmem_barrier_all();
    for (int i = 0; i < 100; i++)
        shmem_space_malloc(space, is_last && i == 0 ? 32 : 16);
    if (!is_last) shmem_barrier_all();
}

CASE(old_routine)
{
    if (!is_last) shmem_barrier(0, 0, pes, sync_array);
    if (is_last) shmem_broadcast64(dest, source, 1, 0, 0, 0, pes, sync_array);
}

CASE(old_nreduce)
{
    shmem_long_sum_to_all(dest, source, 1 + is_last, 0, 0, pes, work, sync_array);
}

CASE(old_sync_array)
{
    if (me < 2) shmem_barrier(0, 0, 2, me == 0 ? sync_array : other_sync);
}

CASE(old_set)
{
    if (me < 2) shmem_barrier(0, 0, 2 + me, sync_array);
    if (me == 2) shmem_barrier(0, 0, 3, sync_array);
}

CASE(two_teams)
{
    shmem_team_t pair = team_of(0, 2);
    if (me == 1) shmem_team_sync(pair);
    shmem_barrier_all();
}

CASE(teams_with_the_same_members)
{
    shmem_team_t one = team_of(0, 2), another = team_of(0, 2);
    if (me < 2) shmem_team_sync(me == 0 ? one : another);
}

CASE(ring_of_teams)
{
    shmem_team_t teams[] = {team_of(0, 2), team_of(1, 2), SHMEM_TEAM_INVALID};
    shmem_team_split_strided(WORLD, 0, 2, 2, NULL, 0, &teams[2]);
    if (me < 3) shmem_team_sync(teams[me]);
}

CASE(early_finalize)
{
    if (me == 0) shmem_barrier_all();
    if (me > 0 && !is_last) pause();
    shmem_finalize();
}

CASE(inner_finalize)
{
    shmem_init();
    if (!is_last) shmem_barrier_all();
    shmem_finalize();
}

CASE(result_too_long)
{
    long *result = shmem_malloc(8);
    shmem_long_fcollect(WORLD, result, source, 1);
}

CASE(collection_too_long)
{
    long *result = shmem_malloc(16);
    shmem_long_collect(WORLD, result, source, is_last ? 3 : 0);
}

CASE(source_too_short)
{
    shmem_long_alltoalls(WORLD, dest, &source[60], 1, 2, 1);
}

CASE(freed_source)
{
    long *block = shmem_malloc(8);
    shmem_free(block);
    shmem_long_sum_reduce(WORLD, dest, block, 1);
}

CASE(overlap)
{
    shmem_long_sum_reduce(WORLD, &dest[1], dest, 2);
}

/* Everything here looks like a mistake for a while, or in one respect. */
CASE(correct)
{
    shmem_team_t low = team_of(0, 2), high = team_of(1, 2), twin = team_of(0, 2);
    /* A chain of long waits on different teams, which is no cycle. */
    if (me == 2) usleep(500000);
    if (high) shmem_team_sync(high);
    if (low) shmem_team_sync(low);
    if (twin) shmem_team_sync(twin);
    shmem_barrier(0, 0, pes, sync_array);

    if (is_last) shmem_malloc(0);
    shmem_free(is_last ? shmalloc(8) : shmem_malloc(8));
    is_last ? shmem_sync_all() : (void)shmem_team_sync(WORLD);
    shmem_long_collect(WORLD, dest, me == 0 ? NULL : source, (size_t)me);
    shmem_long_sum_reduce(WORLD, dest, dest, 64);

    shmem_space_t space = space_with(SHMEM_SPACE_NO_SYNC);
    if (is_last) shmem_barrier_all();
    for (size_t i = 1; i < 100; i++)
        shmem_space_free(space, shmem_space_malloc(space, i));
    if (!is_last) shmem_barrier_all();

    shmem_team_destroy(me == 0 ? low : twin);
    shmem_team_destroy(me == 0 ? twin : low);
}
