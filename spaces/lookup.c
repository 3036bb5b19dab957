/* Keeps the granule table. */
#include "spaces/lookup.h"

#include <string.h>
#include <sys/mman.h>

struct strata_lookup_table strata_lookup_table;

/* The entries that have ever been filled, for strata_lookup_clear. One bit stands for many. */
enum { ENTRIES_PER_BIT = 512 };
static uint64_t used_runs[STRATA_GRANULES / ENTRIES_PER_BIT / 64];

static void fill(const struct strata_extent *extent, uintptr_t entry)
{
    uintptr_t end = (uintptr_t)extent->base + extent->size;
    for (uintptr_t start = strata_align_down((uintptr_t)extent->base, STRATA_GRANULE); start < end;
         start += STRATA_GRANULE) {
        size_t index = strata_granule_of((void *)start), run = index / ENTRIES_PER_BIT;
        uint32_t covered = entry ? (uint32_t)strata_min(end - start, STRATA_GRANULE) : 0;
        /* Pairs with itself in the thread that last held the granule. Only munmap and mmap would
         * order the two otherwise, which ThreadSanitizer does not see. */
        __atomic_exchange_n(&strata_lookup_table.entries[index], entry, __ATOMIC_ACQ_REL);
        __atomic_store_n(&strata_lookup_table.ends[index], covered, __ATOMIC_RELAXED);
        __atomic_or_fetch(&used_runs[run / 64], UINT64_C(1) << (run % 64), __ATOMIC_RELAXED);
    }
}

void strata_lookup_clear(void)
{
    for (size_t run = 0; run < STRATA_GRANULES / ENTRIES_PER_BIT; run++) {
        if (!(used_runs[run / 64] >> (run % 64) & 1)) continue;
        size_t first = run * ENTRIES_PER_BIT;
        memset(&strata_lookup_table.entries[first], 0, ENTRIES_PER_BIT * sizeof(uintptr_t));
        memset(&strata_lookup_table.ends[first], 0, ENTRIES_PER_BIT * sizeof(uint32_t));
    }
}

void strata_lookup_add(struct strata_extent *extent)
{
    fill(extent, (uintptr_t)extent - (uintptr_t)&strata_lookup_table);
}

void strata_lookup_remove(const struct strata_extent *extent)
{
    fill(extent, 0);
}

char *strata_lookup_reserve(size_t before, size_t after)
{
    if (strata_sum(before, after) >> STRATA_ADDRESS_BITS != 0) return NULL;
    /* Holding whole granules for a moment proves that the program's own data is in none of them. */
    size_t length = before + STRATA_GRANULE + strata_align_up(after, STRATA_GRANULE);
    char *start = mmap(NULL, length, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (start == MAP_FAILED) return NULL;

    size_t excess = strata_align_down((uintptr_t)start + before + STRATA_GRANULE, STRATA_GRANULE) -
                    ((uintptr_t)start + before);
    char *point = start + excess + before, *end = point + after;
    munmap(start, excess);
    if (end < start + length) munmap(end, (size_t)(start + length - end));
    return point;
}
