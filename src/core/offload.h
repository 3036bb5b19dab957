/* Hands the part of a barrier or a small reduction that is between nodes to the network, where that
 * can do it. Only a team's leaders call the first four. */
#ifndef STRATA_CORE_OFFLOAD_H
#define STRATA_CORE_OFFLOAD_H

#include "core/tree.h"
#include "transports/offload.h"

/* What a reduction does, if it is one that a network might. */
struct strata_integer_reduction {
    enum strata_integer_op op;
    unsigned width;
    bool is_signed;
};

/* Counts this round, and says whether to try for a group first; all leaders get the same answer.
 * Each then opens its part, and they conclude once they know whether every one could. */
bool strata_offload_is_due(struct shmem_team *team, const struct strata_reduction *reduction);
bool strata_offload_open(struct shmem_team *team);
void strata_offload_conclude(struct shmem_team *team, bool all_opened);

/* Returns false, on every leader alike, if the software must do this one. */
bool strata_offload_reduce(struct shmem_team *team, void *data,
                           const struct strata_reduction *reduction);

void strata_offload_close(struct shmem_team *team);

/* Waits until what the network has sent on this PE's behalf has arrived. */
void strata_offload_settle(void);

#endif
