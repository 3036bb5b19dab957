/* Teams: ordered subsets of the PEs. */
#ifndef STRATA_SHMEM_TEAMS_H
#define STRATA_SHMEM_TEAMS_H

#include "declare.h"

#define SHMEM_TEAM_INVALID STRATA_NO_HANDLE(shmem_team_t)
#define SHMEM_TEAM_WORLD STRATA_HANDLE(shmem_team_t, 1)
#define SHMEM_TEAM_SHARED STRATA_HANDLE(shmem_team_t, 2)

#define SHMEM_TEAM_NUM_CONTEXTS (1L << 0)

typedef struct {
    int num_contexts;
} shmem_team_config_t;

STRATA_ROUTINE(int, shmem_team_my_pe, (shmem_team_t team))
STRATA_ROUTINE(int, shmem_team_n_pes, (shmem_team_t team))
STRATA_ROUTINE(int, shmem_team_get_config,
               (shmem_team_t team, long config_mask, shmem_team_config_t *config))
STRATA_ROUTINE(int, shmem_team_translate_pe,
               (shmem_team_t src_team, int src_pe, shmem_team_t dest_team))
STRATA_ROUTINE(int, shmem_team_split_strided,
               (shmem_team_t parent_team, int start, int stride, int size,
                const shmem_team_config_t *config, long config_mask, shmem_team_t *new_team))
STRATA_ROUTINE(int, shmem_team_split_2d,
               (shmem_team_t parent_team, int xrange, const shmem_team_config_t *xaxis_config,
                long xaxis_mask, shmem_team_t *xaxis_team, const shmem_team_config_t *yaxis_config,
                long yaxis_mask, shmem_team_t *yaxis_team))
STRATA_ROUTINE(void, shmem_team_destroy, (shmem_team_t team))
STRATA_ROUTINE(void *, shmem_team_ptr, (shmem_team_t team, const void *dest, int pe))

#endif
