/* Allocation in a space. The members make the same calls, so they get the same offsets and need
 * only barriers. A NULL space stands for SHMEM_SPACE_INVALID. */
#ifndef STRATA_CORE_HEAP_H
#define STRATA_CORE_HEAP_H

#include "core/space.h"

enum strata_contents { STRATA_AS_FOUND, STRATA_ZEROED };

void *strata_heap_allocate(const char *routine, struct shmem_space *space, size_t size,
                           size_t alignment, enum strata_contents contents);

/* With a NULL `address`, these act as allocation and as nothing. */
void *strata_heap_resize(const char *routine, struct shmem_space *space, void *address,
                         size_t size);
void strata_heap_free(const char *routine, struct shmem_space *space, void *address);

/* The space that holds an address, or else the default heap. */
struct shmem_space *strata_heap_for(const char *routine, const void *address);

#endif
