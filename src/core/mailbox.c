/* A message is a put with a signal. */
#include "core/mailbox.h"

#include "base/wait.h"
#include "core/stall.h"

void strata_mailbox_send(const struct shmem_team *team, int rank, int mailbox, const void *data,
                         size_t size)
{
    int pe = strata_team_pe(team, rank);
    if (strata_job_is_neighbour(pe)) {
        struct strata_cell *cell =
            &strata_control_block(pe, team->blocks[rank])->mailboxes[mailbox];
        if (size != 0) memcpy(cell->data, data, size);
        /* Pairs with the load in is_full. */
        __atomic_store_n(&cell->full, 1, __ATOMIC_SEQ_CST);
        strata_wait_wake((uint32_t *)&cell->full, &strata_control_header(pe)->sleepers);
        return;
    }
    struct strata_place cell = strata_place_plus(strata_control_block_place(team->blocks[rank]),
                                                 offsetof(struct strata_team_block, mailboxes) +
                                                     (size_t)mailbox * sizeof(struct strata_cell));
    struct strata_route flag = strata_route_to(team->routine, cell, pe), body = flag;
    body.place.offset += offsetof(struct strata_cell, data);
    strata_route_put_signal(&body, data, size, &flag,
                            (struct strata_atomic){STRATA_SWAP, sizeof(uint64_t), 1, 0},
                            STRATA_ON_RETURN);
}

static bool is_full(const struct strata_cell *cell)
{
    return __atomic_load_n(&cell->full, __ATOMIC_ACQUIRE) != 0;
}

void strata_mailbox_receive(const struct shmem_team *team, int sender_rank, int mailbox, void *data,
                            size_t size)
{
    int sender = strata_team_pe(team, sender_rank);
    struct strata_cell *cell = &team->local_blocks[team->local_index]->mailboxes[mailbox];
    const struct strata_wake_signal signal = {(uint32_t *)&cell->full, 0,
                                              &strata_control_header(strata_job.pe)->sleepers};
    struct strata_wait wait = {0};
    while (!is_full(cell))
        if (strata_wait_step(&wait, strata_job_is_neighbour(sender) ? &signal : NULL) &&
            strata_stall_in_collective(team, &wait) && strata_stall_has_departed(sender) &&
            !is_full(cell))
            strata_stall_abandoned(team->routine, sender);
    if (size != 0) memcpy(data, cell->data, size);
    __atomic_store_n(&cell->full, 0, __ATOMIC_RELEASE);
}
