/* From an address to the symmetric memory that holds it, in one load however many spaces exist.
 * The address space is cut into granules, and no two extents share one. */
#ifndef STRATA_SPACES_LOOKUP_H
#define STRATA_SPACES_LOOKUP_H

#include "base/util.h"

enum { STRATA_GRANULE_BITS = 30, STRATA_ADDRESS_BITS = 48 };
#define STRATA_GRANULE ((size_t)1 << STRATA_GRANULE_BITS)
#define STRATA_GRANULES ((size_t)1 << (STRATA_ADDRESS_BITS - STRATA_GRANULE_BITS))

struct strata_extent {
    char *base;
    size_t size;
};

/* An entry is an extent's distance from the table. So an entry that was never written leads to
 * `nothing`, which reads as an extent, or a record that starts with one, of no size; and the fast
 * path needs no test for NULL. Only the few pages that name an extent are ever committed. */
struct strata_lookup_table {
    size_t nothing[8];
    uintptr_t entries[STRATA_GRANULES];
    uint32_t ends[STRATA_GRANULES]; /* where in the granule its extent stops */
};
extern struct strata_lookup_table strata_lookup_table STRATA_HIDDEN;

STRATA_INLINE size_t strata_granule_of(const void *address)
{
    return ((uintptr_t)address >> STRATA_GRANULE_BITS) % STRATA_GRANULES;
}

/* Private memory may lie in the rest of a space's last granule, and another thread may be freeing
 * that space's record. So an address that need not be symmetric takes this test first. */
STRATA_INLINE bool strata_lookup_is_beyond(const void *address)
{
    return (uintptr_t)address % STRATA_GRANULE >=
           __atomic_load_n(&strata_lookup_table.ends[strata_granule_of(address)], __ATOMIC_RELAXED);
}

/* The only extent that may hold the address. The caller checks the bounds. */
STRATA_INLINE struct strata_extent *strata_lookup_candidate(const void *address)
{
    return (struct strata_extent *)((uintptr_t)&strata_lookup_table +
                                    strata_lookup_table.entries[strata_granule_of(address)]);
}

STRATA_INLINE size_t strata_extent_offset(const struct strata_extent *extent, const void *address)
{
    return (uintptr_t)address - (uintptr_t)extent->base;
}

STRATA_INLINE struct strata_extent *strata_lookup(const void *address)
{
    if (strata_lookup_is_beyond(address)) return NULL;
    struct strata_extent *extent = strata_lookup_candidate(address);
    return strata_extent_offset(extent, address) < extent->size ? extent : NULL;
}

void strata_lookup_add(struct strata_extent *extent);
void strata_lookup_remove(const struct strata_extent *extent);
void strata_lookup_clear(void);

/* Reserves `before` + `after` inaccessible bytes and returns the point between them, or NULL. That
 * point starts a granule, and an extent of up to `after` bytes there shares none with another. */
char *strata_lookup_reserve(size_t before, size_t after);

#endif
