/* A group is scarce and takes the kernel, so a team asks for one only once it has shown a use for
 * it. Whether a round is offloaded depends only on what all leaders know. */
#include "core/offload.h"

#include "core/stall.h"

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "a narrow integer starts its element");

/* A team tries in its 8th round that could be offloaded, and then in its 64th, its 512th... */
enum { PATIENCE_BITS = 3 };

static const struct strata_offload_ops *offload(void)
{
    return strata_job.network ? strata_job.network->offload : NULL;
}

static bool fits(const struct strata_reduction *reduction)
{
    return reduction->size == 0 ||
           (reduction->integers && reduction->count <= STRATA_OFFLOAD_ELEMENTS);
}

/* The last barrier must be able to wait for PEs that have not departed yet; see stall.c. */
bool strata_offload_is_due(struct shmem_team *team, const struct strata_reduction *reduction)
{
    if (!offload() || team->offloaded || !fits(reduction) || team == strata_closing_team)
        return false;
    uint32_t rounds = ++team->offloadable_rounds;
    return rounds > 1 && (rounds & (rounds - 1)) == 0 && __builtin_ctz(rounds) % PATIENCE_BITS == 0;
}

bool strata_offload_open(struct shmem_team *team)
{
    struct strata_reason why;
    uint32_t *key = &strata_control_header(strata_job.pe)->group_keys[team->blocks[team->rank]];
    team->offloaded = offload()->open(team->node_count, key, &why);
    if (!team->offloaded)
        strata_debug("a team of %d PEs keeps its barriers in software: %s", team->group.size,
                     why.text);
    return team->offloaded != NULL;
}

static int pe_of(const void *context, int node)
{
    const struct shmem_team *team = context;
    return strata_team_pe(team, team->leader_ranks[node]);
}

/* The key stays there until the first round ends, which it cannot before this PE has begun it. */
static uint32_t key_of(const void *context, int node)
{
    const struct shmem_team *team = context;
    uint32_t key;
    const struct strata_place place = {strata_control,
                                       offsetof(struct strata_control_header, group_keys) +
                                           team->blocks[team->leader_ranks[node]] * sizeof key};
    const struct strata_route route = strata_route_to(team->routine, place, pe_of(team, node));
    strata_route_get(&route, &key, sizeof key, STRATA_ON_RETURN);
    return key;
}

void strata_offload_conclude(struct shmem_team *team, bool all_opened)
{
    if (!all_opened) {
        strata_offload_close(team);
        return;
    }
    offload()->connect(
        team->offloaded,
        &(struct strata_offload_members){team->node_count, team->node_index, pe_of, key_of, team});
    if (team->node_index == 0)
        strata_debug("the network does the barriers of a team of %d PEs on %d nodes",
                     team->group.size, team->node_count);
}

void strata_offload_close(struct shmem_team *team)
{
    if (team->offloaded) offload()->close(team->offloaded);
    team->offloaded = NULL;
}

void strata_offload_settle(void)
{
    if (offload()) offload()->settle();
}

static struct strata_offload_round round_for(const char *data,
                                             const struct strata_reduction *reduction)
{
    if (reduction->size == 0) return (struct strata_offload_round){0};
    const struct strata_integer_reduction *kind = reduction->integers;
    struct strata_offload_round round = {kind->op, kind->is_signed, reduction->count, {0}};
    uint64_t sign = (uint64_t)kind->is_signed << (8 * kind->width - 1);
    for (size_t i = 0; i < round.count; i++) {
        memcpy(&round.elements[i], data + i * kind->width, kind->width);
        round.elements[i] = (round.elements[i] ^ sign) - sign;
    }
    return round;
}

/* A PE settles before it departs, so a message that is still missing afterwards was never sent. */
static void check_awaited(const struct shmem_team *team, const struct strata_wait *wait)
{
    int pe = offload()->awaited_pe(team->offloaded);
    if (pe >= 0 && strata_stall_in_collective(team, wait) && strata_stall_has_departed(pe) &&
        offload()->awaited_pe(team->offloaded) == pe)
        strata_stall_abandoned(team->routine, pe);
}

bool strata_offload_reduce(struct shmem_team *team, void *data,
                           const struct strata_reduction *reduction)
{
    if (!team->offloaded || !fits(reduction)) return false;
    struct strata_offload_round round = round_for(data, reduction);
    offload()->begin(team->offloaded, &round);

    enum strata_offload_outcome outcome;
    struct strata_wait wait = {0};
    while ((outcome = offload()->test(team->offloaded, round.elements)) == STRATA_OFFLOAD_UNDER_WAY)
        if (strata_wait_step(&wait, NULL)) check_awaited(team, &wait);
    if (outcome == STRATA_OFFLOAD_MISMATCHED)
        strata_fatal(team->routine, "another member of the team is in a different collective; make "
                                    "the same calls on every member, and find which with --check");
    for (size_t i = 0; i < round.count; i++)
        memcpy((char *)data + i * reduction->integers->width, &round.elements[i],
               reduction->integers->width);
    return true;
}
