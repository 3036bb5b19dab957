/* One exchange over the parent tells each member of a new team the others' blocks. */
#include "core/split.h"

#include "core/exchange.h"

#include <stdlib.h>

enum { REFUSED = UINT16_MAX, NOT_A_MEMBER = UINT16_MAX - 1 };

struct offer {
    uint16_t blocks[STRATA_MAX_SPLITS];
};

static uint16_t offer_block(const struct shmem_team *parent, struct strata_split *split)
{
    struct strata_group group;
    split->team = NULL;
    if (!strata_group_subset(&parent->group, split->start, split->stride, split->size, &group))
        return REFUSED;
    if (strata_group_rank(&group, strata_job.pe) < 0) return NOT_A_MEMBER;
    split->team = strata_team_begin(&group, true);
    if (split->team) return split->team->blocks[split->team->rank];
    strata_debug("%s: this PE has %d teams, which is the limit", parent->routine, STRATA_MAX_TEAMS);
    return REFUSED;
}

bool strata_team_split(struct shmem_team *parent, struct strata_split *splits, int count)
{
    struct offer mine = {{0}};
    for (int i = 0; i < count; i++)
        mine.blocks[i] = offer_block(parent, &splits[i]);
    struct offer *offers = strata_team_gather(parent, &mine, sizeof mine);

    bool made = true;
    for (int rank = 0; rank < parent->group.size; rank++)
        for (int i = 0; i < count; i++)
            made &= offers[rank].blocks[i] != REFUSED;

    for (int i = 0; i < count; i++) {
        struct shmem_team *team = splits[i].team;
        if (!team) continue;
        if (!made) {
            strata_team_abandon(team);
            splits[i].team = NULL;
            continue;
        }
        for (int rank = 0; rank < team->group.size; rank++) {
            team->blocks[rank] = offers[splits[i].start + rank * splits[i].stride].blocks[i];
            if (team->blocks[rank] == NOT_A_MEMBER)
                strata_fatal(parent->routine,
                             "PE %d asks for another split; pass the same numbers on every PE",
                             strata_team_pe(team, rank));
        }
        team->num_contexts = splits[i].num_contexts;
        strata_team_connect(team);
    }
    free(offers);
    return made;
}
