/* A node's shared memory: one sparse, nameless file for each page size. A range of offsets is
 * reserved in all of them at once and never handed out again. */
#ifndef STRATA_TRANSPORTS_SHM_ARENA_H
#define STRATA_TRANSPORTS_SHM_ARENA_H

#include "spaces/placement.h"

/* How the other PEs of the node find the files. */
struct strata_arena_card {
    int pid;
    int files[STRATA_PAGE_CLASSES];
};

/* The first PE of a node creates, and the others join. `fixed_size` bytes at
 * STRATA_ARENA_FIXED_OFFSET can be mapped before the PEs have any way to agree on a range. */
#define STRATA_ARENA_FIXED_OFFSET (2 * STRATA_MIB)
bool strata_arena_create(size_t fixed_size, struct strata_arena_card *card,
                         struct strata_reason *why);
bool strata_arena_join(const struct strata_arena_card *card, struct strata_reason *why);
void strata_arena_leave(void);

/* By page class; negative where the system has no such pages. */
const int *strata_arena_files(void);

bool strata_arena_reserve(size_t size, size_t alignment, uint64_t *offset,
                          struct strata_reason *why);

#endif
