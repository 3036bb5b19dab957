/* Runs the deprecated active-set collectives on teams that are made at first use and then kept. */
#ifndef STRATA_CORE_ACTIVE_SET_H
#define STRATA_CORE_ACTIVE_SET_H

#include "core/team.h"

struct strata_active_set {
    struct shmem_team *team;
    bool is_kept;
};

/* Fatal unless the set is in range and this PE is in it. */
struct strata_group strata_active_set_group(const char *routine, int start, int log_stride,
                                            int size);

/* Collective over the set. Every enter has its leave, after the operation. */
struct strata_active_set strata_active_set_enter(const char *routine, int start, int log_stride,
                                                 int size, long *sync_array);
void strata_active_set_leave(struct strata_active_set set);

void strata_active_sets_close(void);

#endif
