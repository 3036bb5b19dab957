/* Where each team was made and destroyed, and an identity for it on which the members agree. */
#include "check/checks.h"

#include <string.h>

struct record {
    uint64_t identity;
    uint64_t splits;
    struct strata_origin made;
    struct strata_origin destroyed;
};

/* By the team's index. A record changes only in calls that no other on the team may accompany. */
static struct record records[STRATA_BLOCKS];

uint64_t strata_check_team_identity(const struct shmem_team *team)
{
    if (team == strata_world || team == strata_node_team)
        return 1 + (uint64_t)strata_team_index(team);
    return records[strata_team_index(team)].identity;
}

/* NULL for a handle that names no created team. */
static struct record *live_record(const struct strata_call *call, shmem_team_t team)
{
    int index = strata_team_index(team);
    if (index < 0) return NULL;
    struct record *record = &records[index];
    if (record->destroyed.routine)
        strata_fatal(call->origin.routine,
                     "the team from %s was destroyed by %s; destroy it after its last use",
                     STRATA_CALLED(record->made), STRATA_CALLED(record->destroyed));
    return record;
}

void strata_check_team(const struct strata_call *call)
{
    struct record *record = live_record(call, call->team);
    live_record(call, call->second_team);
    if (!record || call->kind != STRATA_CALL_TEAM_DESTROY) return;
    strata_check_contexts_ending(call, call->team);
    record->destroyed = call->origin;
}

/* The members split a parent in the same order, so its identity and their count name the child. */
void strata_check_teams_made(const struct strata_call *call)
{
    if (!call->members) return;
    const shmem_team_t children[] = {call->result, call->second_result};
    uint64_t parent = strata_hash_word(STRATA_HASH_SEED, strata_check_team_identity(call->members));
    for (size_t i = 0; i < STRATA_COUNT(children); i++) {
        uint64_t identity =
            strata_hash_word(parent, records[strata_team_index(call->members)].splits++);
        if (children[i])
            records[strata_team_index(children[i])] =
                (struct record){.identity = identity, .made = call->origin};
    }
}

void strata_check_teams_close(void)
{
    memset(records, 0, sizeof records);
}
