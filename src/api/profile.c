/* Entry points that read the profiler's counters. They are not counted themselves. */
#include "api/define.h"
#include "profile/query.h"

/* The caller's structure may be shorter or longer than this library's. */
static int hand_over(bool is_known, shmemx_profile_t *found, shmemx_profile_t *counters,
                     size_t size)
{
    if (!counters) return 1;
    memset(counters, 0, size);
    found->known_size = strata_min(size, sizeof *found);
    if (is_known) memcpy(counters, found, found->known_size);
    return !is_known;
}

API(int, shmemx_profile_read, (shmemx_profile_t * counters, size_t size))
{
    shmemx_profile_t found = {0};
    return hand_over(strata_profile_of_all(&found), &found, counters, size);
}

API(int, shmemx_profile_read_routine, (const char *name, shmemx_profile_t *counters, size_t size))
{
    shmemx_profile_t found = {0};
    return hand_over(strata_profile_of_routine(name, &found), &found, counters, size);
}

API(int, shmemx_profile_read_pe, (int pe, shmemx_profile_t *counters, size_t size))
{
    strata_job_require(ROUTINE);
    shmemx_profile_t found = {0};
    return hand_over(strata_profile_of_pe(pe, &found), &found, counters, size);
}

API(int, shmemx_profile_read_space, (shmem_space_t space, shmemx_profile_t *counters, size_t size))
{
    shmemx_profile_t found = {0};
    return hand_over(strata_profile_of_space(strata_space_of(ROUTINE, space), &found), &found,
                     counters, size);
}

API(int, shmemx_profile_read_allocation, (const void *ptr, shmemx_profile_t *counters, size_t size))
{
    strata_job_require(ROUTINE);
    shmemx_profile_t found = {0};
    return hand_over(strata_profile_of_allocation(ptr, &found), &found, counters, size);
}
