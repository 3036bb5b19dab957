/* Makes a region reachable from other nodes. In a job on one node, only card memory needs that. */
#ifndef STRATA_CORE_WINDOW_H
#define STRATA_CORE_WINDOW_H

#include "core/team.h"

/* Registers this PE's slice, if it owns one. */
bool strata_window_open(struct strata_region *region, struct strata_reason *why);

/* Collective. The members whose windows are new learn the keys of the owners. */
void strata_window_connect(struct shmem_team *team, struct strata_region *region, bool is_new);

void strata_window_close(struct strata_region *region);

#endif
