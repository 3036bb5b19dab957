/* A lock around an increment that is made of a get and a put. */
#include "rows.h"

static _Alignas(128) long lock;

static void increment(long repeats)
{
    for (long i = 0; i < repeats; i++) {
        shmem_set_lock(&lock);
        long count = shmem_long_g(flag, 1);
        shmem_long_p(flag, count + 1, 1);
        shmem_clear_lock(&lock);
    }
}

static void alone(long repeats, size_t size)
{
    (void)size;
    if (me != 0) return;
    increment(repeats);
    require(shmem_long_g(flag, 1) == repeats);
}

static void together(long repeats, size_t size)
{
    (void)size;
    increment(repeats);
    shmem_barrier_all();
    require(shmem_long_g(flag, 1) == 2 * repeats);
}

const struct row lock_rows[] = {
    {"locks", "lock that one PE uses", alone, NULL, 8, 0},
    {"locks", "lock that both PEs use", together, NULL, 8, 0},
    {0},
};
