/* Known traffic, of which profiling.py has a model. A comment with an @ names a line for the tests.
 */
#include <shmemx.h>

static int hits;
uint64_t arrived;

static inline __attribute__((always_inline)) void *inlined_wrapper(size_t size)
{
    return shmem_calloc(1, size); /* @inlined_wrapper */
}

static __attribute__((noinline)) void *wrapper(size_t size)
{
    void *block = shmem_malloc(size); /* @wrapper */
    if (!block) shmem_global_exit(1);
    return block;
}

static void collectives(long *in, long *out, int me, int pes)
{
    static long sync[SHMEM_SYNC_SIZE];
    shmem_long_broadcast(SHMEM_TEAM_WORLD, out, in, 5, 1);
    shmem_barrier_all();
    shmem_long_alltoall(SHMEM_TEAM_WORLD, out, in, 2);
    shmem_barrier_all();
    shmem_long_collect(SHMEM_TEAM_WORLD, out, in, (size_t)me + 1);
    shmem_barrier_all();
    shmem_long_sum_reduce(SHMEM_TEAM_WORLD, out, in, 3);
    shmem_barrier_all();
    if (me % 2 == 1) shmem_fcollect64(out, in, 4, 1, 1, pes / 2, sync);
}

/* The even PEs own it, and all write to it. */
static void shared_space(int pes)
{
    shmem_team_t even;
    shmem_space_t space = SHMEM_SPACE_INVALID;
    const shmem_space_config_t config = {.size = 1 << 20};
    shmem_team_split_strided(SHMEM_TEAM_WORLD, 0, 2, (pes + 1) / 2, NULL, 0, &even);
    if (even != SHMEM_TEAM_INVALID) {
        shmem_space_create(even, config, &space); /* @space */
        shmem_space_malloc(space, 512);           /* @served */
    }
    shmem_space_attach(SHMEM_TEAM_WORLD, &space);
    shmem_short_p((short *)shmemx_space_address(space, 0) + shmem_my_pe(), 1, 0);
    shmem_barrier_all();
    shmem_space_destroy(space);
}

int main(void)
{
    shmem_init();
    int me = shmem_my_pe(), pes = shmem_n_pes(), right = (me + 1) % pes;
    static long local[1024];
    long *table = shmem_malloc(1 << 16);   /* @table */
    long *hot = inlined_wrapper(256);      /* @hot */
    long *cold = inlined_wrapper(1 << 20); /* @cold */
    long *in = wrapper(1 << 12);           /* @in */
    long *out = wrapper(1 << 17);          /* @out */
    char *grown = shmem_malloc(16);        /* @grown */
    shmem_free(shmem_malloc(1 << 22));     /* @brief */
    grown = shmem_realloc(grown, 1 << 10);

    for (int target = 0; target < pes; target++)
        for (int i = 0; i <= me % 4; i++)
            shmem_long_put(table, local, (size_t)target + 1, target); /* @puts */
    for (int i = 0; i < 50; i++)
        shmem_getmem_nbi(local, hot, 200, right);
    shmem_quiet();
    for (int i = 0; i < 3; i++)
        shmem_int_atomic_inc(&hits, 0);
    shmem_int_atomic_fetch(&hits, right);
    shmem_long_iput(cold, local, 100, 1, 5, right);
    shmem_putmem_signal(grown + 900, local, 33, &arrived, 1, SHMEM_SIGNAL_SET, right);
    shmem_signal_wait_until(&arrived, SHMEM_CMP_EQ, 1);
    shmem_putmem(cold, local, 0, right);

    shmem_team_t backwards;
    shmem_ctx_t ctx;
    shmem_team_split_strided(SHMEM_TEAM_WORLD, pes - 1, -1, pes, NULL, 0, &backwards);
    shmem_team_create_ctx(backwards, 0, &ctx);
    shmem_ctx_long_g(ctx, cold + 1, 0);

    shmem_pcontrol(0);
    shmem_long_put(table, local, 1000, right);
    shmem_barrier_all();
    shmem_pcontrol(1);

    collectives(in, out, me, pes);
    shared_space(pes);
    shmem_finalize();
    return 0;
}
