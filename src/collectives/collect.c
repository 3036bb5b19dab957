/* Concatenation. Each member knows where its own piece goes, and pushes it there. */
#include "collectives/kernels.h"
#include "collectives/steps.h"

struct piece {
    size_t offset;
    size_t size;
};

static void push(const struct shmem_team *team, int rank, struct strata_place dest,
                 const char *data, struct piece piece)
{
    struct strata_route route = strata_member(team, rank, dest, piece.offset);
    strata_route_put(&route, data, piece.size, STRATA_BY_QUIET);
}

/* Sends the node's posted pieces to every other leader, joining those that adjoin. */
static void push_between_nodes(const struct shmem_team *team, struct strata_place place,
                               const char *dest)
{
    for (int i = 0; i < team->local_count;) {
        struct piece run = *(const struct piece *)strata_tree_posted(team, i++);
        for (; i < team->local_count; i++) {
            const struct piece *next = strata_tree_posted(team, i);
            if (next->offset != run.offset + run.size) break;
            run.size += next->size;
        }
        for (int n = 1; n < team->node_count; n++)
            push(team, team->leader_ranks[(team->node_index + n) % team->node_count], place,
                 dest + run.offset, run);
    }
}

static void concatenate(struct shmem_team *team, void *dest, const void *source, struct piece piece,
                        size_t total)
{
    if (total == 0) return;
    const struct strata_operands operands = strata_operands(team, dest, total, source, piece.size);
    if (total <= STRATA_CELL_BYTES) {
        alignas(16) char data[STRATA_CELL_BYTES];
        memset(data, 0, total);
        if (piece.size != 0) memcpy(data + piece.offset, source, piece.size);
        strata_team_merge(team, data, total);
        strata_publish_result(&operands, memcpy(dest, data, total), total);
        return;
    }

    /* A member may still be using its last result until it gets here. */
    strata_meet_team(team, &operands);
    if (team->node_count == 1) {
        for (int n = 0; n < team->group.size; n++)
            push(team, (team->rank + n) % team->group.size, operands.dest, source, piece);
        strata_meet_team(team, &operands);
        return;
    }
    push(team, team->local_ranks[0], operands.dest, source, piece);
    strata_await_card_stores(&operands);
    strata_tree_post(team, &piece, sizeof piece);
    if (strata_team_is_leader(team)) push_between_nodes(team, operands.dest, dest);
    strata_settle(team, &operands);
    strata_copy_from_leader(team, operands.dest, dest, total);
    strata_refresh_result(&operands, dest, total);
}

void strata_fcollect(struct shmem_team *team, void *dest, const void *source, size_t size)
{
    size_t total = strata_product(size, (size_t)team->group.size);
    /* Where all fits in one cell, a large team's tree beats a read from every member. */
    bool suits_tree = total <= STRATA_CELL_BYTES && !strata_team_is_few(team);
    if (size == 0 || suits_tree || !strata_can_post(team, size)) {
        concatenate(team, dest, source, (struct piece){(size_t)team->rank * size, size}, total);
        return;
    }
    const struct strata_operands operands = strata_operands(team, dest, total, source, size);
    strata_tree_post(team, source, size);
    for (int rank = 0; rank < team->group.size; rank++)
        memcpy((char *)dest + (size_t)rank * size, strata_tree_posted(team, rank), size);
    strata_publish_result(&operands, dest, total);
}

void strata_collect(struct shmem_team *team, void *dest, const void *source, size_t size)
{
    const struct strata_reduction sum = {strata_combine_size_sum, 1, sizeof size, NULL};
    size_t offset = size, total;
    strata_operands(team, NULL, 0, source, size); /* so that the sums cannot overflow */
    strata_scan_small(team, &offset, &sum, STRATA_EXCLUSIVE);
    strata_team_reduce(team, &total, &size, &sum);
    concatenate(team, dest, source, (struct piece){offset, size}, total);
}
