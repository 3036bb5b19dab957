/* Entry points for teams. */
#include "api/define.h"
#include "core/split.h"

API(int, shmem_team_my_pe, (shmem_team_t team))
{
    WATCH(STRATA_CALL_QUERY, .team = team);
    const struct shmem_team *found = strata_team_of(ROUTINE, team);
    return found ? found->rank : -1;
}

API(int, shmem_team_n_pes, (shmem_team_t team))
{
    WATCH(STRATA_CALL_QUERY, .team = team);
    const struct shmem_team *found = strata_team_of(ROUTINE, team);
    return found ? found->group.size : -1;
}

API(int, shmem_team_get_config, (shmem_team_t team, long config_mask, shmem_team_config_t *config))
{
    WATCH(STRATA_CALL_QUERY, .team = team);
    const struct shmem_team *found = strata_team_of(ROUTINE, team);
    if (!found || (config_mask != 0 && !config)) return 1;
    if (config_mask & SHMEM_TEAM_NUM_CONTEXTS) config->num_contexts = found->num_contexts;
    return 0;
}

static int world_pe(const struct shmem_team *team, int rank)
{
    return team && rank >= 0 && rank < team->group.size ? strata_team_pe(team, rank) : -1;
}

API(int, shmem_team_translate_pe, (shmem_team_t src_team, int src_pe, shmem_team_t dest_team))
{
    WATCH(STRATA_CALL_QUERY, .team = src_team, .second_team = dest_team);
    int pe = world_pe(strata_team_of(ROUTINE, src_team), src_pe);
    const struct shmem_team *dest = strata_team_of(ROUTINE, dest_team);
    return pe >= 0 && dest ? strata_group_rank(&dest->group, pe) : -1;
}

API(void *, shmem_team_ptr, (shmem_team_t team, const void *dest, int pe))
{
    WATCH(STRATA_CALL_QUERY, .team = team);
    return strata_route_pointer(dest, world_pe(strata_team_of(ROUTINE, team), pe));
}

static int contexts_in(const shmem_team_config_t *config, long mask)
{
    return config && (mask & SHMEM_TEAM_NUM_CONTEXTS) ? config->num_contexts : 0;
}

API(int, shmem_team_split_strided,
    (shmem_team_t parent_team, int start, int stride, int size, const shmem_team_config_t *config,
     long config_mask, shmem_team_t *new_team))
{
    WATCH(STRATA_CALL_SPLIT_STRIDED, .team = parent_team,
          .arguments = {start, stride, size, contexts_in(config, config_mask)});
    struct shmem_team *parent = strata_team_enter(ROUTINE, parent_team);
    struct strata_split split = {start, stride, size, contexts_in(config, config_mask), NULL};
    bool made = parent && strata_team_split(parent, &split, 1);
    watched.result = *new_team = split.team;
    return !made;
}

API(int, shmem_team_split_2d,
    (shmem_team_t parent_team, int xrange, const shmem_team_config_t *xaxis_config, long xaxis_mask,
     shmem_team_t *xaxis_team, const shmem_team_config_t *yaxis_config, long yaxis_mask,
     shmem_team_t *yaxis_team))
{
    WATCH(STRATA_CALL_SPLIT_2D, .team = parent_team,
          .arguments = {xrange, contexts_in(xaxis_config, xaxis_mask),
                        contexts_in(yaxis_config, yaxis_mask)});
    struct shmem_team *parent = strata_team_enter(ROUTINE, parent_team);
    *xaxis_team = *yaxis_team = SHMEM_TEAM_INVALID;
    if (!parent || xrange < 1) return 1;

    int size = parent->group.size, width = xrange < size ? xrange : size;
    int column = parent->rank % width, row_start = parent->rank - column;
    struct strata_split splits[] = {{row_start, 1,
                                     size - row_start < width ? size - row_start : width,
                                     contexts_in(xaxis_config, xaxis_mask), NULL},
                                    {column, width, (size - column - 1) / width + 1,
                                     contexts_in(yaxis_config, yaxis_mask), NULL}};
    bool made = strata_team_split(parent, splits, STRATA_COUNT(splits));
    watched.result = *xaxis_team = splits[0].team;
    watched.second_result = *yaxis_team = splits[1].team;
    return !made;
}

API(void, shmem_team_destroy, (shmem_team_t team))
{
    WATCH(STRATA_CALL_TEAM_DESTROY, .team = team);
    struct shmem_team *found = strata_team_of(ROUTINE, team);
    if (found && !found->has_handle)
        strata_fatal(ROUTINE,
                     "a predefined team cannot be destroyed; destroy only the results of a split");
    if (found) strata_team_destroy(found);
}
