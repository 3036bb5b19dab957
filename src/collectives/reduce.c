/* Reduction. Large data is reduced within each node, then among the leaders. */
#include "collectives/integers.h"
#include "collectives/share.h"

/* Some members, all of which work; the first `receivers` get the result. */
struct round {
    const int *ranks;
    int count;
    int own_index;
    int receivers;
    bool crosses_network;
};

static void reduce_share(const struct shmem_team *team, const struct round *round,
                         const struct strata_operands *operands, size_t size, size_t width,
                         strata_combine_fn *combine)
{
    struct strata_share share = strata_share_begin(operands->dest, size, round->own_index,
                                                   round->count, round->crosses_network);
    while (strata_share_next(&share)) {
        const void *result = NULL, *parts[STRATA_SHARE_SLOTS];
        for (int first = 0; first < round->count; first += share.slots) {
            int count = (int)strata_min((size_t)share.slots, (size_t)(round->count - first));
            strata_share_read(&share, team, round->ranks + first, count, operands->source, parts);
            if (first == 0) {
                /* A lone first part in the scratch tile would be overwritten by the next fetch. */
                bool must_move = count == 1 && parts[0] == share.scratch;
                result = must_move ? memcpy(share.total, parts[0], share.size) : parts[0];
            }
            for (int i = first == 0; i < count; i++) {
                combine(share.total, result, parts[i], share.size / width);
                result = share.total;
            }
        }
        for (int i = 0; i < round->receivers; i++)
            strata_share_write(&share, team, round->ranks[i], operands->dest, result);
    }
}

static void reduce_large(struct shmem_team *team, const struct strata_operands *operands,
                         void *dest, size_t size, size_t width, strata_combine_fn *combine)
{
    bool is_one_node = team->node_count == 1;
    const struct round on_node = {team->local_ranks, team->local_count, team->local_index,
                                  is_one_node ? team->local_count : 1, false};
    strata_meet_node(team, operands);
    reduce_share(team, &on_node, operands, size, width, combine);
    strata_meet_team(team, operands);
    if (is_one_node) return;

    const struct round leaders = {team->leader_ranks, team->node_count, team->node_index,
                                  team->node_count, true};
    if (strata_team_is_leader(team))
        reduce_share(team, &leaders, &(struct strata_operands){operands->dest, operands->dest},
                     size, width, combine);
    strata_settle(team, operands);
    strata_copy_from_leader(team, operands->dest, dest, size);
}

/* Every member combines all of the data, which suits only a few. */
static void reduce_posts(struct shmem_team *team, void *dest, const void *source, size_t count,
                         size_t size, strata_combine_fn *combine)
{
    strata_tree_post(team, source, size);
    /* A copy first, so that padding is the same on every PE too. */
    memcpy(dest, strata_tree_posted(team, 0), size);
    for (int rank = 1; rank < team->group.size; rank++)
        combine(dest, dest, strata_tree_posted(team, rank), count);
}

void strata_reduce(struct shmem_team *team, void *dest, const void *source, size_t count,
                   size_t width, strata_combine_fn *combine)
{
    size_t size = strata_product(count, width);
    const struct strata_operands operands = strata_operands(team, dest, size, source, size);
    if (size > STRATA_CELL_BYTES && strata_can_post(team, size) && strata_team_is_few(team)) {
        reduce_posts(team, dest, source, count, size, combine);
        strata_publish_result(&operands, dest, size);
        return;
    }
    if (size > STRATA_CELL_BYTES && !strata_share_is_needless(team, size)) {
        reduce_large(team, &operands, dest, size, width, combine);
        strata_refresh_result(&operands, dest, size);
        return;
    }
    const struct strata_integer_reduction *integers =
        team->node_count > 1 && strata_job.network->offload ? strata_integer_reduction_of(combine)
                                                            : NULL;
    for (size_t done = 0; done < size; done += STRATA_CELL_BYTES) {
        size_t piece = strata_min(size - done, STRATA_CELL_BYTES);
        strata_team_reduce(team, (char *)dest + done, (const char *)source + done,
                           &(struct strata_reduction){
                               combine, piece == size ? count : piece / width, piece, integers});
    }
    strata_publish_result(&operands, dest, size);
}
