/* Lets other libraries build the main example. Every space is the default heap, and before
 * OpenSHMEM 1.5 the collectives on the world team are those on an active set. */
#ifndef BENCH_PORTABLE_SHMEMX_H
#define BENCH_PORTABLE_SHMEMX_H

#include <shmem.h>
#include <stdint.h>
#include <string.h>

typedef int shmem_space_t;

typedef enum {
    SHMEM_SPACE_KIND_DEFAULT,
    SHMEM_SPACE_KIND_DDR,
    SHMEM_SPACE_KIND_HBM,
    SHMEM_SPACE_KIND_LOW_LATENCY,
    SHMEM_SPACE_KIND_CXL,
    SHMEM_SPACE_KIND_FAM,
    SHMEM_SPACE_KIND_NIC
} shmem_space_kind_t;

enum { SHMEM_SPACE_POLICY_PREFERRED, SHMEM_SPACE_NUMA_NEAREST = 0 };

typedef struct {
    size_t size;
    size_t pgsize;
    shmem_space_kind_t kind;
    int alloc_policy;
    int numa_domain;
} shmem_space_config_t;

#define SHMEM_SPACE_NUMA_NODE(node) (node)
#define shmem_space_create(team, config, space) ((void)(config), *(space) = 0)
#define shmem_space_destroy(space) ((void)(space))
#define shmem_space_get_config(space, config) (*(config) = (shmem_space_config_t){0}, (space))
#define shmem_space_malloc(space, size) ((void)(space), shmem_malloc(size))
#define shmem_space_calloc(space, count, size) ((void)(space), shmem_calloc(count, size))
#define shmemx_space_of(address) 0
#define shmemx_space_error() ""

#if SHMEM_MAJOR_VERSION == 1 && SHMEM_MINOR_VERSION < 5

/* The example has a barrier, or another of these collectives, between any two. */
static inline long *portable_sync(void)
{
    static long arrays[3][SHMEM_SYNC_SIZE];
    static unsigned calls;
    return arrays[calls++ % 3];
}

__attribute__((constructor)) static void portable_prepare(void)
{
    for (int array = 0; array < 3; array++) {
        long *words = portable_sync();
        for (int i = 0; i < SHMEM_SYNC_SIZE; i++)
            words[i] = SHMEM_SYNC_VALUE;
    }
}

static inline void portable_sum(uint64_t *dest, const uint64_t *source, int count)
{
    static long work[2][SHMEM_REDUCE_MIN_WRKDATA_SIZE + 16];
    static unsigned calls;
    shmem_long_sum_to_all((long *)dest, (const long *)source, count, 0, 0, shmem_n_pes(),
                          work[calls++ % 2], portable_sync());
}

#define shmem_uint64_sum_reduce(team, ...) portable_sum(__VA_ARGS__)
#define shmem_uint64_fcollect(team, ...) \
    shmem_fcollect64(__VA_ARGS__, 0, 0, shmem_n_pes(), portable_sync())
#define shmem_broadcastmem(team, dest, source, size, root) \
    (shmem_barrier_all(), shmem_getmem(dest, source, size, root), shmem_barrier_all())

#endif

#endif
