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

/* Members mostly offer the same block, since they have made the same teams so far. One reduction
 * shows that, where a gather takes steps in proportion to the parent. Returns what the gather would
 * for the members of this PE's teams, or NULL if anything is unusual. */
static struct offer *assume_offers(struct shmem_team *parent, const struct strata_split *splits,
                                   int count, struct offer mine)
{
    /* Each value comes with its complement, whose maximum is the complement of the minimum. */
    struct {
        uint64_t blocks[STRATA_MAX_SPLITS][2], triplet[3][2], has_outsider;
    } most = {0};
    const int triplet[] = {splits[0].start, splits[0].stride, splits[0].size};
    for (size_t i = 0; i < STRATA_COUNT(triplet); i++)
        most.triplet[i][1] = ~(most.triplet[i][0] = (uint64_t)triplet[i]);
    for (int i = 0; i < count; i++) {
        most.has_outsider |= mine.blocks[i] == NOT_A_MEMBER;
        if (mine.blocks[i] != NOT_A_MEMBER)
            most.blocks[i][1] = ~(most.blocks[i][0] = mine.blocks[i]);
    }
    strata_team_max(parent, (uint64_t *)&most, sizeof most / sizeof(uint64_t));

    for (size_t i = 0; most.has_outsider && i < STRATA_COUNT(triplet); i++)
        if (count > 1 || most.triplet[i][0] != ~most.triplet[i][1]) return NULL;
    for (int i = 0; i < count; i++)
        if (most.blocks[i][0] != ~most.blocks[i][1] || most.blocks[i][0] == REFUSED) return NULL;
    struct offer *offers = strata_allocate((size_t)parent->group.size, sizeof *offers);
    for (int rank = 0; rank < parent->group.size; rank++)
        offers[rank] = mine;
    return offers;
}

bool strata_team_split(struct shmem_team *parent, struct strata_split *splits, int count)
{
    struct offer mine = {{0}};
    for (int i = 0; i < count; i++)
        mine.blocks[i] = offer_block(parent, &splits[i]);
    struct offer *offers =
        parent->node_count > 1 ? assume_offers(parent, splits, count, mine) : NULL;
    if (!offers) offers = strata_team_gather(parent, &mine, sizeof mine);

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
