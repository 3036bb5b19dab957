/* Makes new teams from a parent. */
#ifndef STRATA_CORE_SPLIT_H
#define STRATA_CORE_SPLIT_H

#include "core/team.h"

enum { STRATA_MAX_SPLITS = 2 };

/* The parent's ranks start, start + stride, ... form the team that this PE may be in. */
struct strata_split {
    int start;
    int stride;
    int size;
    int num_contexts;
    struct shmem_team *team; /* the result; NULL for a PE that is not a member */
};

/* Collective over the parent. Every team is made, on every PE, or none is. */
bool strata_team_split(struct shmem_team *parent, struct strata_split *splits, int count);

#endif
