/* Follows spaces and allocations, to say which entry of the book an address belongs to. */
#ifndef STRATA_PROFILE_SITES_H
#define STRATA_PROFILE_SITES_H

#include "core/space.h"
#include "profile/book.h"

/* Opening enters global data and the partitions. Closing forgets addresses, not entries. */
void strata_sites_open(void);
void strata_sites_close(void);

void strata_sites_space_created(struct shmem_space *space, const void *caller);
/* Collective, so that a PE which owns no slice counts under the owners' entry. */
void strata_sites_space_attached(struct shmem_team *team, const struct shmem_space *space);
void strata_sites_space_ends(const struct shmem_space *space);

struct strata_site_range {
    struct strata_extent extent;
    size_t site;
};

/* Returns what it forgets, which has no size if the block was not known. */
struct strata_site_range strata_sites_freed(const void *block);

/* A resized block is freed first, and stays with the line that allocated `earlier`. */
void strata_sites_allocated(const void *block, size_t size, struct strata_site_range earlier,
                            const void *caller);
void strata_sites_restore(struct strata_site_range block);

/* The addresses that a thread has used lately. Zero it to begin. */
struct strata_site_cache {
    uint64_t generation;
    unsigned next;
    struct strata_site_range ranges[16];
};

size_t strata_site_of(const void *address, struct strata_site_cache *cache);

#endif
