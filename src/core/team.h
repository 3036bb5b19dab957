/* Teams: who the members are, where they are, and which control block each uses. */
#ifndef STRATA_CORE_TEAM_H
#define STRATA_CORE_TEAM_H

#include "core/control.h"

#include <shmem/teams.h>

/* A rank is a member's number in the team. Each node's first member is its leader. */
struct shmem_team {
    struct strata_group group;
    int rank;
    const char *routine; /* the collective in progress, for messages */

    int local_count;
    int local_index;
    int *local_ranks;
    struct strata_team_block **local_blocks;
    struct strata_posts *posts; /* by index on the node; NULL where members post in their blocks */
    uint32_t tree_rounds;

    int node_count;
    int node_index;
    int *leader_ranks;
    uint32_t leader_rounds;
    uint32_t offloadable_rounds;            /* until it has a group */
    struct strata_offload_group *offloaded; /* see offload.h; only a leader has one */

    uint16_t *blocks; /* by rank. Each member picks its own, so that creation needs no agreement. */
    int references;   /* the handle, and each space */
    bool has_handle;
    int num_contexts;
};

extern struct shmem_team *const strata_world STRATA_HIDDEN;
extern struct shmem_team *const strata_node_team STRATA_HIDDEN;
/* The world again, for the last barrier alone, so that no other barrier can match it. */
extern struct shmem_team *const strata_closing_team STRATA_HIDDEN;

void strata_teams_open(void);
void strata_teams_close(void);

/* NULL for SHMEM_TEAM_INVALID; fatal for any other handle that is not a live team. */
struct shmem_team *strata_team_of(const char *routine, shmem_team_t handle);
shmem_team_t strata_team_handle(struct shmem_team *team);

/* Below STRATA_BLOCKS for a team that exists or did; -1 for any other pointer. */
int strata_team_index(const struct shmem_team *team);

/* Creating takes two steps, between which the members tell each other their blocks. A team that
 * others may have heard of is released; one that failed before that is abandoned. */
struct shmem_team *strata_team_begin(const struct strata_group *group, bool with_handle);
void strata_team_connect(struct shmem_team *team);
void strata_team_abandon(struct shmem_team *team);

void strata_team_retain(struct shmem_team *team);
void strata_team_release(struct shmem_team *team);

/* Drops the handle and the team's contexts. */
void strata_team_destroy(struct shmem_team *team);

static inline int strata_team_pe(const struct shmem_team *team, int rank)
{
    return strata_group_pe(&team->group, rank);
}

static inline bool strata_team_is_leader(const struct shmem_team *team)
{
    return team->local_index == 0;
}

/* strata_team_of for a collective, which also notes the routine. */
STRATA_INLINE struct shmem_team *strata_team_enter(const char *routine, shmem_team_t handle)
{
    struct shmem_team *team = strata_team_of(routine, handle);
    if (team) team->routine = routine;
    return team;
}

#endif
