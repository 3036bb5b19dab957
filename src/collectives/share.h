/* Divides a large reduction or scan among workers. Each combines its own share of the elements from
 * every member, in rank order, and nobody else touches that share. So the result is the same on
 * every PE and every run, and the source may be the destination. */
#ifndef STRATA_COLLECTIVES_SHARE_H
#define STRATA_COLLECTIVES_SHARE_H

#include "collectives/steps.h"

/* A share is walked in tiles that stay in the cache, or that are worth a round trip. */
struct strata_share {
    size_t offset; /* of the tile, in bytes */
    size_t size;   /* of the tile */
    size_t end;
    size_t tile_limit;
    char *total;   /* a tile of private memory, on the tier of the destination */
    char *scratch; /* `slots` more */
    int slots;
};

/* Whether data of this size is quicker in cells, one after another. */
bool strata_share_is_needless(const struct shmem_team *team, size_t size);

struct strata_share strata_share_begin(struct strata_place dest, size_t size, int worker,
                                       int worker_count, bool crosses_network);

/* Moves to the next tile. After the last it frees the share's memory and returns false. */
bool strata_share_next(struct strata_share *share);

/* Finds the parts of the tile of up to `slots` members: in place where they are mapped, and the
 * rest fetched side by side into the scratch tiles. */
enum { STRATA_SHARE_SLOTS = 64 };
void strata_share_read(const struct strata_share *share, const struct shmem_team *team,
                       const int *ranks, int count, struct strata_place place, const void **parts);
void strata_share_write(const struct strata_share *share, const struct shmem_team *team, int rank,
                        struct strata_place place, const void *data);

#endif
