/* Collectives, in their active-set forms. A size is that of each PE's result. */
#include "rows.h"

#define LARGEST (2 * MIB)

/* Calls that follow each other take turns with these, and with the first two parts of `area`. */
static long sync_arrays[2][SHMEM_SYNC_SIZE];
static long work_arrays[2][LARGEST / sizeof(long) / 2 + SHMEM_REDUCE_MIN_WRKDATA_SIZE];

__attribute__((constructor)) static void prepare_sync_arrays(void)
{
    for (size_t i = 0; i < SHMEM_SYNC_SIZE; i++)
        sync_arrays[0][i] = sync_arrays[1][i] = SHMEM_SYNC_VALUE;
}

static long *result(long call)
{
    return area + (size_t)call % 2 * LARGEST / sizeof(long);
}

static long *source(void)
{
    return area + 2 * LARGEST / sizeof(long);
}

static void barrier(long repeats, size_t size)
{
    (void)size;
    for (long i = 0; i < repeats; i++)
        shmem_barrier_all();
}

static void allocate(long repeats, size_t size)
{
    for (long i = 0; i < repeats; i++) {
        void *block = shmem_malloc(size);
        require(block != NULL);
        shmem_free(block);
    }
}

/* As in a real program, each call has new data and its result is read: here one word of each. */
static void stamp(long call, size_t word)
{
    source()[word] = 2 * call + me;
}

static void sum(long repeats, size_t size)
{
    for (long i = 0; i < repeats; i++) {
        stamp(i, last_of(size));
        shmem_long_sum_to_all(result(i), source(), (int)(size / sizeof(long)), 0, 0, 2,
                              work_arrays[i % 2], sync_arrays[i % 2]);
        require(result(i)[last_of(size)] == 4 * i + 1);
    }
}

/* The root need not wait, so only a barrier makes it safe to use a pSync again. */
static void broadcast(long repeats, size_t size)
{
    for (long i = 0; i < repeats; i++) {
        stamp(i, last_of(size));
        shmem_broadcast64(area, source(), size / sizeof(long), 0, 0, 0, 2, sync_arrays[0]);
        require(me == 0 || area[last_of(size)] == 2 * i);
        shmem_barrier_all();
    }
}

static void collect(long repeats, size_t size)
{
    size_t half = size / sizeof(long) / 2;
    for (long i = 0; i < repeats; i++) {
        stamp(i, 0);
        shmem_fcollect64(result(i), source(), half, 0, 0, 2, sync_arrays[i % 2]);
        require(result(i)[(size_t)other * half] == 2 * i + other);
    }
}

static void all_to_all(long repeats, size_t size)
{
    size_t half = size / sizeof(long) / 2;
    for (long i = 0; i < repeats; i++) {
        stamp(i, (size_t)other * half);
        shmem_alltoall64(result(i), source(), half, 0, 0, 2, sync_arrays[i % 2]);
        require(result(i)[(size_t)other * half] == 2 * i + other);
    }
}

const struct row collective_rows[] = {
    {"collectives", "barrier", barrier, NULL, 8, 0},
    {"collectives", "shmem_malloc and shmem_free", allocate, NULL, 1024, 0},
    {"collectives", "sum", sum, NULL, 8, LARGEST},
    {"collectives", "broadcast and barrier", broadcast, NULL, 8, LARGEST},
    {"collectives", "fcollect", collect, NULL, 64, LARGEST},
    {"collectives", "all-to-all", all_to_all, NULL, 64, LARGEST},
    {0},
};
