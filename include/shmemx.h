/* Strata SHMEM's own extensions. */
#ifndef STRATA_SHMEMX_H
#define STRATA_SHMEMX_H

#include "shmem.h"
#include "shmem/profile.h"

/* Why this thread's last space call failed, as one sentence; empty if none has. */
STRATA_ROUTINE(const char *, shmemx_space_error, (void))

/* Bytes in allocations, and the largest allocation that would succeed. Either may be NULL. */
STRATA_ROUTINE(int, shmemx_space_get_usage,
               (shmem_space_t space, size_t *used, size_t *largest_free))

/* Free bytes of a kind near this PE; 0 where there is none. */
STRATA_ROUTINE(size_t, shmemx_space_available, (shmem_space_kind_t kind))

/* SHMEM_SPACE_INVALID for global data and private memory. */
STRATA_ROUTINE(shmem_space_t, shmemx_space_of, (const void *ptr))

/* Offsets are the same on every PE. Outside the space these give SIZE_MAX and NULL. */
STRATA_ROUTINE(size_t, shmemx_space_offset, (shmem_space_t space, const void *ptr))
STRATA_ROUTINE(void *, shmemx_space_address, (shmem_space_t space, size_t offset))

/* SHMEM_SPACE_INVALID for a partition that is not set. */
STRATA_ROUTINE(shmem_space_t, shmemx_partition_space, (int partition_id))

/* Collective. A named space's data, allocations and root will survive a crash. */
STRATA_ROUTINE(int, shmemx_space_persist, (shmem_space_t space))

/* The root is where a later job starts; NULL in a new space. Setting it is collective. */
STRATA_ROUTINE(int, shmemx_space_set_root, (shmem_space_t space, void *ptr))
STRATA_ROUTINE(void *, shmemx_space_root, (shmem_space_t space))

/* In a pool with software coherence, publish after direct stores, and refresh before direct loads
 * and before changing part of a cache line. Elsewhere these do nothing. */
STRATA_ROUTINE(void, shmemx_space_publish, (const void *ptr, size_t size))
STRATA_ROUTINE(void, shmemx_space_refresh, (const void *ptr, size_t size))

/* `size` is sizeof *counters. These give zeros, and return nonzero, unless the job is profiled. */
STRATA_ROUTINE(int, shmemx_profile_read, (shmemx_profile_t * counters, size_t size))
STRATA_ROUTINE(int, shmemx_profile_read_pe, (int pe, shmemx_profile_t *counters, size_t size))
STRATA_ROUTINE(int, shmemx_profile_read_space,
               (shmem_space_t space, shmemx_profile_t *counters, size_t size))
STRATA_ROUTINE(int, shmemx_profile_read_allocation,
               (const void *ptr, shmemx_profile_t *counters, size_t size))
STRATA_ROUTINE(int, shmemx_profile_read_routine,
               (const char *name, shmemx_profile_t *counters, size_t size))

#endif
