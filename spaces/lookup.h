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

/* Only the few pages that name an extent are ever written. */
extern struct strata_extent *strata_lookup_table[STRATA_GRANULES] STRATA_HIDDEN;

/* The only extent that may hold the address, or NULL. The caller checks the bounds. */
STRATA_INLINE struct strata_extent *strata_lookup_candidate(const void *address)
{
    return strata_lookup_table[((uintptr_t)address >> STRATA_GRANULE_BITS) % STRATA_GRANULES];
}

STRATA_INLINE size_t strata_extent_offset(const struct strata_extent *extent, const void *address)
{
    return (uintptr_t)address - (uintptr_t)extent->base;
}

STRATA_INLINE struct strata_extent *strata_lookup(const void *address)
{
    struct strata_extent *extent = strata_lookup_candidate(address);
    return extent && strata_extent_offset(extent, address) < extent->size ? extent : NULL;
}

void strata_lookup_add(struct strata_extent *extent);
void strata_lookup_remove(const struct strata_extent *extent);
void strata_lookup_clear(void);

/* Reserves `before` + `after` inaccessible bytes and returns the point between them, or NULL. That
 * point starts a granule, and an extent of up to `after` bytes there shares none with another. */
char *strata_lookup_reserve(size_t before, size_t after);

#endif
