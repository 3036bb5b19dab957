/* Prefix sums. They follow rank order, which need not keep a node's members together, so they have
 * one level. */
#include "collectives/share.h"
#include "core/mailbox.h"

/* After the step at each distance, a member has combined twice as many ranks before its own. */
void strata_scan_small(struct shmem_team *team, void *data,
                       const struct strata_reduction *reduction, enum strata_scan_kind kind)
{
    alignas(16) char inclusive[STRATA_CELL_BYTES], earlier[STRATA_CELL_BYTES];
    memcpy(inclusive, data, reduction->size);
    if (kind == STRATA_EXCLUSIVE) memset(data, 0, reduction->size);
    for (int distance = 1, box = strata_mailboxes.scan; distance < team->group.size;
         distance *= 2, box++) {
        if (distance < team->group.size - team->rank)
            strata_mailbox_send(team, team->rank + distance, box, inclusive, reduction->size);
        if (team->rank < distance) continue;
        strata_mailbox_receive(team, team->rank - distance, box, earlier, reduction->size);
        reduction->combine(inclusive, earlier, inclusive, reduction->count);
        reduction->combine(data, earlier, data, reduction->count);
    }
}

static void scan_share(const struct shmem_team *team, const struct strata_operands *operands,
                       size_t size, size_t width, strata_combine_fn *combine,
                       enum strata_scan_kind kind)
{
    struct strata_share share = strata_share_begin(operands->dest, size, team->rank,
                                                   team->group.size, team->node_count > 1);
    while (strata_share_next(&share)) {
        memset(share.total, 0, share.size);
        for (int rank = 0; rank < team->group.size; rank++) {
            /* A copy, since an exclusive scan in place overwrites the part before using it. */
            strata_pull(team, rank, strata_place_plus(operands->source, share.offset),
                        share.scratch, share.size);
            if (kind == STRATA_EXCLUSIVE)
                strata_share_write(&share, team, rank, operands->dest, share.total);
            if (rank == 0)
                memcpy(share.total, share.scratch, share.size);
            else
                combine(share.total, share.total, share.scratch, share.size / width);
            if (kind == STRATA_INCLUSIVE)
                strata_share_write(&share, team, rank, operands->dest, share.total);
        }
    }
}

void strata_scan(struct shmem_team *team, void *dest, const void *source, size_t count,
                 size_t width, strata_combine_fn *combine, enum strata_scan_kind kind)
{
    size_t size = strata_product(count, width);
    const struct strata_operands operands = strata_operands(team, dest, size, source, size);
    if (!strata_share_is_needless(team, size)) {
        strata_meet_team(team, &operands);
        scan_share(team, &operands, size, width, combine, kind);
        strata_settle(team, &operands);
        strata_refresh_result(&operands, dest, size);
        return;
    }
    for (size_t done = 0; done < size; done += STRATA_CELL_BYTES) {
        size_t piece = strata_min(size - done, STRATA_CELL_BYTES);
        char *data = memmove((char *)dest + done, (const char *)source + done, piece);
        strata_scan_small(team, data,
                          &(struct strata_reduction){combine, piece / width, piece, NULL}, kind);
        strata_team_sync(team);
    }
    strata_publish_result(&operands, dest, size);
}
