/* Atomics on one word, and scattered over a table. */
#include "rows.h"

#include <stdint.h>

enum { TABLE_BITS = 17 };

static void fetch_add(long repeats, size_t size)
{
    (void)size;
    if (me != 0) return;
    long total = 0;
    for (long i = 0; i < repeats; i++)
        total += shmem_long_atomic_fetch_add(flag, 1, 1);
    require(total == repeats * (repeats - 1) / 2);
}

static void compare_swap(long repeats, size_t size)
{
    (void)size;
    if (me != 0) return;
    long seen = 0;
    for (long i = 0; i < repeats; i++)
        seen = shmem_long_atomic_compare_swap(flag, i, i + 1, 1);
    require(seen == repeats - 1);
}

static void scatter(long repeats, size_t size)
{
    (void)size;
    uint64_t random = (uint64_t)me;
    for (long i = 0; i < repeats; i++) {
        random = random * UINT64_C(6364136223846793005) + UINT64_C(1442695040888963407);
        shmem_long_atomic_add(&area[random >> (64 - TABLE_BITS)], 1, (int)(random >> 40 & 1));
    }
    shmem_barrier_all();
}

static bool has_every_update(long repeats, size_t size)
{
    long own = 0;
    for (size_t i = 0; i <= last_of(size); i++)
        own += area[i];
    *flag = own;
    shmem_barrier_all();
    return own + shmem_long_g(flag, other) == 2 * repeats;
}

const struct row atomic_rows[] = {
    {"atomics", "fetch-add", fetch_add, NULL, 8, 0},
    {"atomics", "compare-swap", compare_swap, NULL, 8, 0},
    {"atomics", "random adds by both PEs to 2 MiB", scatter, has_every_update,
     sizeof(long) << TABLE_BITS, 0},
    {0},
};
