/* Leaders reduce by recursive doubling; everything else here is built on reduction. */
#include "core/exchange.h"

#include "core/mailbox.h"
#include "core/offload.h"

enum { FOLD_IN, FOLD_OUT, FIRST_DOUBLING };

/* Both partners put the lower node's data on the left, and so get the same bits. */
static void receive_and_combine(const struct shmem_team *team, int partner, int mailbox, void *data,
                                const struct strata_reduction *reduction)
{
    alignas(16) char theirs[STRATA_CELL_BYTES];
    strata_mailbox_receive(team, team->leader_ranks[partner], mailbox, theirs, reduction->size);
    if (reduction->size == 0) return;
    if (partner > team->node_index) {
        reduction->combine(data, data, theirs, reduction->count);
    } else {
        reduction->combine(theirs, theirs, data, reduction->count);
        memcpy(data, theirs, reduction->size);
    }
}

/* The nodes beyond the largest power of two hand their data to a partner and get the result back.
 */
static void double_recursively(struct shmem_team *team, void *data,
                               const struct strata_reduction *reduction)
{
    const int *leaders = team->leader_ranks;
    int boxes = strata_mailboxes.leaders[team->leader_rounds++ % 2];
    int me = team->node_index, core = 1 << (31 - __builtin_clz((unsigned)team->node_count));
    if (me >= core) {
        strata_mailbox_send(team, leaders[me - core], boxes + FOLD_IN, data, reduction->size);
        strata_mailbox_receive(team, leaders[me - core], boxes + FOLD_OUT, data, reduction->size);
        return;
    }
    bool has_extra = me + core < team->node_count;
    if (has_extra) receive_and_combine(team, me + core, boxes + FOLD_IN, data, reduction);
    for (int distance = 1, box = boxes + FIRST_DOUBLING; distance < core; distance *= 2, box++) {
        strata_mailbox_send(team, leaders[me ^ distance], box, data, reduction->size);
        receive_and_combine(team, me ^ distance, box, data, reduction);
    }
    if (has_extra)
        strata_mailbox_send(team, leaders[me + core], boxes + FOLD_OUT, data, reduction->size);
}

static void or_bytes(void *out, const void *left, const void *right, size_t count)
{
#pragma omp simd
    for (size_t i = 0; i < count; i++)
        ((uint8_t *)out)[i] = ((const uint8_t *)left)[i] | ((const uint8_t *)right)[i];
}

static void reduce_among_leaders(struct shmem_team *team, void *data,
                                 const struct strata_reduction *reduction)
{
    if (strata_offload_is_due(team, reduction)) {
        uint8_t any_lacks = !strata_offload_open(team);
        double_recursively(team, &any_lacks, &(struct strata_reduction){or_bytes, 1, 1, NULL});
        strata_offload_conclude(team, !any_lacks);
    }
    if (!strata_offload_reduce(team, data, reduction)) double_recursively(team, data, reduction);
}

void strata_leaders_reduce(struct shmem_team *team, void *data,
                           const struct strata_reduction *reduction)
{
    bool is_leader = strata_team_is_leader(team);
    if (is_leader) reduce_among_leaders(team, data, reduction);
    strata_tree_post(team, data, is_leader ? reduction->size : 0);
    if (!is_leader && reduction->size != 0)
        memcpy(data, strata_tree_posted(team, 0), reduction->size);
}

static void max_words(void *out, const void *left, const void *right, size_t count)
{
    for (size_t i = 0; i < count; i++)
        ((uint64_t *)out)[i] =
            strata_max(((const uint64_t *)left)[i], ((const uint64_t *)right)[i]);
}

void strata_team_merge(struct shmem_team *team, void *data, size_t size)
{
    for (size_t done = 0; done < size; done += STRATA_CELL_BYTES) {
        size_t piece = strata_min(size - done, STRATA_CELL_BYTES);
        char *at = (char *)data + done;
        strata_team_reduce(team, at, at, &(struct strata_reduction){or_bytes, piece, piece, NULL});
    }
}

void strata_team_max(struct shmem_team *team, uint64_t *values, size_t count)
{
    strata_team_reduce(team, values, values,
                       &(struct strata_reduction){max_words, count, count * sizeof *values, NULL});
}

void *strata_team_gather(struct shmem_team *team, const void *record, size_t size)
{
    char *records = strata_allocate((size_t)team->group.size, size);
    if (team->node_count > 1 || size > STRATA_POST_BYTES) {
        memcpy(records + (size_t)team->rank * size, record, size);
        strata_team_merge(team, records, (size_t)team->group.size * size);
        return records;
    }
    strata_tree_post(team, record, size);
    for (int rank = 0; rank < team->group.size; rank++)
        memcpy(records + (size_t)rank * size, strata_tree_posted(team, rank), size);
    return records;
}

int strata_team_first_difference(struct shmem_team *team, const uint64_t *values, size_t count)
{
    /* The maximum of the complements is the complement of the minimum. */
    uint64_t extremes[2 * 16] = {0};
    for (size_t i = 0; i < count; i++) {
        extremes[2 * i] = values[i];
        extremes[2 * i + 1] = ~values[i];
    }
    strata_team_max(team, extremes, 2 * count);
    for (size_t i = 0; i < count; i++)
        if (extremes[2 * i] != ~extremes[2 * i + 1]) return (int)i;
    return -1;
}

int strata_team_first_reason(struct shmem_team *team, bool raised, struct strata_reason *reason)
{
    uint64_t from_end = raised ? (uint64_t)(team->group.size - team->rank) : 0;
    strata_team_max(team, &from_end, 1);
    if (from_end == 0) return -1;
    int first = team->group.size - (int)from_end;
    struct strata_reason shared = {{0}};
    if (team->rank == first) memcpy(shared.text, reason->text, strlen(reason->text));
    strata_team_merge(team, &shared, sizeof shared);
    *reason = shared;
    return first;
}

bool strata_team_agree(struct shmem_team *team, bool succeeded, struct strata_reason *why)
{
    struct strata_reason reason = succeeded ? (struct strata_reason){{0}} : *why;
    int first = strata_team_first_reason(team, !succeeded, &reason);
    if (first >= 0 && succeeded)
        strata_refuse(why, "on PE %d, %s", strata_team_pe(team, first), reason.text);
    return first < 0;
}
