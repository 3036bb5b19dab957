/* The collectives that move or combine data. Small data goes through the team's control blocks in
 * O(log N) steps. Large data is read and written in place between two barriers, and crosses the
 * network once for each node. Sizes are in bytes unless they are counts. */
#ifndef STRATA_COLLECTIVES_COLLECTIVES_H
#define STRATA_COLLECTIVES_COLLECTIVES_H

#include "core/context.h"
#include "core/exchange.h"

/* Shows the members this PE's stores, and completes none of its puts. */
STRATA_INLINE void strata_sync(struct shmem_team *team)
{
    strata_await_posted_stores();
    strata_team_sync(team);
}

enum strata_root_role { STRATA_ROOT_RECEIVES, STRATA_ROOT_ONLY_SENDS };
void strata_broadcast(struct shmem_team *team, void *dest, const void *source, size_t size,
                      int root, enum strata_root_role role);

void strata_fcollect(struct shmem_team *team, void *dest, const void *source, size_t size);
void strata_collect(struct shmem_team *team, void *dest, const void *source, size_t size);

/* Strides are in elements of `width` bytes. */
void strata_alltoall(struct shmem_team *team, void *dest, const void *source, ptrdiff_t dest_stride,
                     ptrdiff_t source_stride, size_t count, size_t width);

void strata_reduce(struct shmem_team *team, void *dest, const void *source, size_t count,
                   size_t width, strata_combine_fn *combine);

/* The combination's identity must be all zero bits. */
enum strata_scan_kind { STRATA_INCLUSIVE, STRATA_EXCLUSIVE };
void strata_scan(struct shmem_team *team, void *dest, const void *source, size_t count,
                 size_t width, strata_combine_fn *combine, enum strata_scan_kind kind);

/* A scan of at most STRATA_CELL_BYTES in private memory. The team must sync before the next. */
void strata_scan_small(struct shmem_team *team, void *data,
                       const struct strata_reduction *reduction, enum strata_scan_kind kind);

#endif
