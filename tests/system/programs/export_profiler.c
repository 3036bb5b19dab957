/* A profiler that counts the calls of routines which a library is tempted to use itself. */
#include <pshmem.h>
#include <stdio.h>

static struct {
    int init, malloc, free, p, put, atomic_inc, quiet, barrier_all, team_sync;
} calls;

void shmem_init(void)
{
    calls.init++;
    pshmem_init();
}

void *shmem_malloc(size_t size)
{
    calls.malloc++;
    return pshmem_malloc(size);
}

void shmem_free(void *ptr)
{
    calls.free++;
    pshmem_free(ptr);
}

void shmem_long_p(long *dest, long value, int pe)
{
    calls.p++;
    pshmem_long_p(dest, value, pe);
}

void shmem_long_put(long *dest, const long *source, size_t nelems, int pe)
{
    calls.put++;
    pshmem_long_put(dest, source, nelems, pe);
}

void shmem_long_atomic_inc(long *dest, int pe)
{
    calls.atomic_inc++;
    pshmem_long_atomic_inc(dest, pe);
}

void shmem_quiet(void)
{
    calls.quiet++;
    pshmem_quiet();
}

void shmem_barrier_all(void)
{
    calls.barrier_all++;
    pshmem_barrier_all();
}

int shmem_team_sync(shmem_team_t team)
{
    calls.team_sync++;
    return pshmem_team_sync(team);
}

void shmem_finalize(void)
{
    int me = pshmem_my_pe();
    pshmem_finalize();
    printf("PE %d: init %d, malloc %d, free %d, p %d, put %d, atomic_inc %d, quiet %d, "
           "barrier_all %d, team_sync %d\n",
           me, calls.init, calls.malloc, calls.free, calls.p, calls.put, calls.atomic_inc,
           calls.quiet, calls.barrier_all, calls.team_sync);
}
