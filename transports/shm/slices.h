/* Maps the slices of a node's PEs side by side. Slices that adjoin in one file share a mapping, so
 * the number of mappings does not grow with the number of PEs. */
#ifndef STRATA_TRANSPORTS_SHM_SLICES_H
#define STRATA_TRANSPORTS_SHM_SLICES_H

#include "base/message.h"
#include "transports/region.h"

struct strata_shm_slice {
    int pe;
    int page_class;
    uint64_t file_offset;
};

/* Reserves `count` places, `stride` apart. Place `own` becomes the region's base. */
bool strata_shm_reserve(struct strata_region *region, size_t stride, int count, int own,
                        struct strata_reason *why);

/* Maps slices[i] at place `first` + i, skipping the place of the region's base. */
bool strata_shm_map_peers(struct strata_region *region, size_t stride, int first,
                          const struct strata_shm_slice *slices, int count,
                          struct strata_reason *why);

/* Maps `count` adjoining slices of ordinary pages anywhere, and returns the first or NULL. */
char *strata_shm_map_all(struct strata_region *region, size_t stride, int count,
                         uint64_t file_offset, struct strata_reason *why);

/* Maps a slice that is a file of another process. The region has room for `count` such slices. */
bool strata_shm_map_foreign(struct strata_region *region, int count, int place, int pe, int pid,
                            int file, struct strata_reason *why);

/* Mappings are left out of core dumps, which would read and so commit every sparse page of every
 * PE. This puts the first `size` bytes of this PE's slice back. */
void strata_shm_keep_in_dumps(const struct strata_region *region, size_t size);

#endif
