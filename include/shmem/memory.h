/* The default symmetric heap. */
#ifndef STRATA_SHMEM_MEMORY_H
#define STRATA_SHMEM_MEMORY_H

#include "declare.h"

#define SHMEM_MALLOC_ATOMICS_REMOTE (1L << 0)
#define SHMEM_MALLOC_SIGNAL_REMOTE (1L << 1)

STRATA_ROUTINE(void *, shmem_malloc, (size_t size))
STRATA_ROUTINE(void *, shmem_malloc_with_hints, (size_t size, long hints))
STRATA_ROUTINE(void *, shmem_calloc, (size_t count, size_t size))
STRATA_ROUTINE(void *, shmem_align, (size_t alignment, size_t size))
STRATA_ROUTINE(void *, shmem_realloc, (void *ptr, size_t size))
STRATA_ROUTINE(void, shmem_free, (void *ptr))

#endif
