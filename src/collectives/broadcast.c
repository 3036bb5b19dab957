/* Broadcast. Large data is pulled: by leaders down a binomial tree, and by the rest from the one PE
 * on their node that has it. */
#include "collectives/steps.h"
#include "core/mailbox.h"

static int node_index_of(const struct shmem_team *team, int rank)
{
    int node = strata_job_node_of(strata_team_pe(team, rank)), index = 0;
    while (strata_job_node_of(strata_team_pe(team, team->leader_ranks[index])) != node)
        index++;
    return index;
}

/* Positions count nodes from the root's. A parent's position is its child's less the highest bit.
 */
static void pass_between_nodes(const struct shmem_team *team,
                               const struct strata_operands *operands, void *dest, size_t size,
                               int root, int root_node)
{
    int nodes = team->node_count, position = (team->node_index - root_node + nodes) % nodes,
        step = 1;
    while (step <= position)
        step *= 2;
    if (position == step / 2) {
        /* The first barrier showed that the root is ready. */
        strata_pull(team, root, operands->source, dest, size);
    } else {
        int parent = team->leader_ranks[(root_node + position - step / 2) % nodes];
        strata_mailbox_receive(team, parent, strata_mailboxes.broadcast, NULL, 0);
        strata_pull(team, parent, operands->dest, dest, size);
    }
    for (; position + step < nodes; step *= 2)
        strata_mailbox_send(team, team->leader_ranks[(root_node + position + step) % nodes],
                            strata_mailboxes.broadcast, NULL, 0);
}

void strata_broadcast(struct shmem_team *team, void *dest, const void *source, size_t size,
                      int root, enum strata_root_role role)
{
    if (root < 0 || root >= team->group.size)
        strata_fatal(team->routine, "root %d is out of range; the team has PEs 0 to %d", root,
                     team->group.size - 1);
    if (size == 0) return;
    const struct strata_operands operands = strata_operands(team, dest, size, source, size);
    bool receives = team->rank != root || role == STRATA_ROOT_RECEIVES;

    /* A single word travels in the barrier's own cache line below. */
    if (size > sizeof(uint64_t) && strata_can_post(team, size)) {
        strata_tree_post(team, source, team->rank == root ? size : 0);
        if (receives)
            strata_publish_result(&operands, memcpy(dest, strata_tree_posted(team, root), size),
                                  size);
        return;
    }
    if (size <= STRATA_CELL_BYTES) {
        alignas(16) char data[STRATA_CELL_BYTES];
        if (team->rank == root)
            memcpy(data, source, size);
        else
            memset(data, 0, size);
        strata_team_merge(team, data, size);
        if (receives) strata_publish_result(&operands, memcpy(dest, data, size), size);
        return;
    }

    int root_node = node_index_of(team, root);
    strata_meet_team(team, &operands);
    if (team->node_index == root_node) {
        if (receives) strata_pull(team, root, operands.source, dest, size);
    } else {
        if (strata_team_is_leader(team))
            pass_between_nodes(team, &operands, dest, size, root, root_node);
        strata_meet_node(team, &operands);
        strata_copy_from_leader(team, operands.dest, dest, size);
    }
    strata_team_sync(team);
}
