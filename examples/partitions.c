/* Partitions: the environment decides where a program's arrays live, with no rebuild.
 *
 *   SHMEM_SYMMETRIC_PARTITION2=size=16M:kind=hbm:policy=preferred oshrun -np 2 ./partitions
 */
#include <shmemx.h>
#include <stdio.h>

#define HOT_PARTITION 2
#define SAMPLES 1000
#define BINS 4

int main(void)
{
    shmem_init();
    int me = shmem_my_pe();

    /* The bins are hit often, so they go to the hot partition if the user has set one. */
    shmem_space_t hot = shmemx_partition_space(HOT_PARTITION);
    long *bins = hot != SHMEM_SPACE_INVALID
                     ? shmem_partition_malloc(BINS * sizeof *bins, HOT_PARTITION)
                     : shmem_malloc(BINS * sizeof *bins);
    if (!bins) {
        fputs("partitions: the heap is full; give it a larger size\n", stderr);
        shmem_global_exit(1);
    }
    for (int bin = 0; bin < BINS; bin++)
        bins[bin] = 0;
    shmem_barrier_all();

    /* Every routine takes addresses from any partition. */
    for (long sample = 0; sample < SAMPLES; sample++)
        shmem_long_atomic_inc(&bins[(sample * sample + me) % BINS], 0);
    shmem_barrier_all();

    if (me == 0) {
        shmem_space_config_t got;
        shmem_space_get_config(shmemx_space_of(bins), &got);
        printf("the bins are in %s: %zu KiB, %s\n",
               hot != SHMEM_SPACE_INVALID ? "partition 2" : "the default heap", got.size / 1024,
               got.kind == SHMEM_SPACE_KIND_HBM ? "HBM" : "not HBM");
        printf("counts: %ld %ld %ld %ld\n", bins[0], bins[1], bins[2], bins[3]);
    }
    shmem_free(bins);
    shmem_finalize();
    return 0;
}
