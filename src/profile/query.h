/* Answers a program's questions about this PE's own counters. */
#ifndef STRATA_PROFILE_QUERY_H
#define STRATA_PROFILE_QUERY_H

#include "core/space.h"

#include <shmem/profile.h>

/* `counters` starts as zeros. Each is false if the job is not profiled, or its subject is nothing
 * that is counted. */
bool strata_profile_of_all(shmemx_profile_t *counters);
bool strata_profile_of_pe(int pe, shmemx_profile_t *counters);
bool strata_profile_of_space(const struct shmem_space *space, shmemx_profile_t *counters);
bool strata_profile_of_allocation(const void *address, shmemx_profile_t *counters);
bool strata_profile_of_routine(const char *name, shmemx_profile_t *counters);

#endif
