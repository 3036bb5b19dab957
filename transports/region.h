/* A region: symmetric memory of which some PEs each own a slice, and how this PE reaches each. */
#ifndef STRATA_TRANSPORTS_REGION_H
#define STRATA_TRANSPORTS_REGION_H

#include "spaces/lookup.h"

/* The widest scalar, a long double. */
enum { STRATA_WIDEST_SCALAR = 16 };

/* What the on-node fast path reads comes first. */
struct strata_region {
    struct strata_extent extent; /* this PE's addresses for the region */
    size_t scalar_limit;         /* any scalar fits at an offset below this */
    int first_pe;                /* slices[0] is this PE's */
    unsigned span;               /* entries in slices[] */
    unsigned atomic_span;        /* the same, or 0 where atomics must take the network */

    uint64_t id;                  /* the same on every PE, and never used again */
    struct shmem_space *space;    /* NULL for global data and the library's own memory */
    struct strata_window *window; /* NULL in a job on one node, unless it is on the card */
    uint8_t *owners;              /* a bit for each PE of the job; NULL if all own a slice */
    struct strata_extent mapping; /* everything that this PE mapped for the region */
    bool is_on_card;              /* so the CPU reaches it uncached, across the bus */

    /* For fabric-attached memory, whose slices are mapped whatever their node. */
    bool bypasses_network; /* the job has a network, which this region does without */
    bool is_flat;          /* every owner's slice is the same memory */
    bool is_incoherent;    /* both spans are 0, so that no fast path touches it */

    char *slices[]; /* NULL for a PE that owns none, or whose slice is not mapped here */
};

/* `first_pe` and `last_pe` bound the PEs of this node. */
struct strata_region *strata_region_create(size_t size, int first_pe, int last_pe);
void strata_region_add_owner(struct strata_region *region, int pe, int pe_count);

/* Unmaps it too. */
void strata_region_destroy(struct strata_region *region);

STRATA_INLINE struct strata_region *strata_region_of(struct strata_extent *extent)
{
    return (struct strata_region *)extent;
}

STRATA_INLINE char *strata_region_slice(const struct strata_region *region, int pe)
{
    unsigned index = (unsigned)pe - (unsigned)region->first_pe;
    return index < region->span ? region->slices[index] : NULL;
}

static inline bool strata_region_is_owner(const struct strata_region *region, int pe)
{
    return !region->owners || (region->owners[pe / 8] >> (pe % 8) & 1);
}

#endif
