/* Spaces in the memory of the nodes' cards. A slice is a window that the transport also provides
 * the memory for, and each PE of the node maps it. */
#ifndef STRATA_CORE_SPACE_CARD_H
#define STRATA_CORE_SPACE_CARD_H

#include "core/space.h"

/* Free bytes on this node's card; 0 where there is none. */
size_t strata_card_available(void);

/* Collective: gives the space's empty region a slice on every member's card, or fails on all. */
bool strata_card_fill(struct shmem_space *space, struct shmem_team *team, size_t size,
                      struct strata_reason *why);

/* As strata_shm_map_peers, for slices whose `file_offset` is the transport's name for them. */
bool strata_card_map_peers(struct strata_region *region, size_t stride, int first,
                           const struct strata_shm_slice *slices, int count,
                           struct strata_reason *why);

#endif
