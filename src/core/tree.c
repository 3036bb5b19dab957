/* A combining tree. Each member arrives at its junction, and the last to arrive there carries the
 * combined data up to the next, so nobody waits for a particular PE to be scheduled. All then wait
 * on the top junction's counter, and each combines the top's few parts for itself. */
#include "core/tree.h"

#include "base/wait.h"
#include "core/stall.h"

enum { RADIX = 1 << STRATA_TREE_RADIX_BITS };
_Static_assert(STRATA_CELL_BYTES <= STRATA_PART_SPACING, "the levels' parts must not overlap");

/* A junction, which lives in the block of its first member, and the subtrees that meet there. */
struct meeting {
    struct strata_junction *junction;
    int level;
    int first;
    int subtrees;
    int own_subtree;
};

STRATA_INLINE struct meeting meeting_at(const struct shmem_team *team, int level)
{
    int shift = level * STRATA_TREE_RADIX_BITS;
    int first = team->local_index & -(RADIX << shift);
    int subtrees = ((team->local_count - first - 1) >> shift) + 1;
    return (struct meeting){&team->local_blocks[first]->junctions[level], level, first,
                            subtrees < RADIX ? subtrees : RADIX,
                            (team->local_index - first) >> shift};
}

STRATA_INLINE bool shares_line(const struct meeting *meeting, size_t size)
{
    return size <= sizeof(uint64_t) && meeting->subtrees <= STRATA_JUNCTION_WORDS;
}

STRATA_INLINE void *part_of(const struct shmem_team *team, const struct meeting *meeting,
                            int subtree, size_t size)
{
    unsigned turn = team->tree_rounds % 2;
    if (shares_line(meeting, size)) return &meeting->junction->words[turn][subtree];
    int member = meeting->first + (subtree << (meeting->level * STRATA_TREE_RADIX_BITS));
    return team->local_blocks[member]->posts.turns[turn] +
           (size_t)meeting->level * STRATA_PART_SPACING;
}

STRATA_INLINE void combine_parts(const struct shmem_team *team, const struct meeting *meeting,
                                 void *dest, const struct strata_reduction *reduction)
{
    if (shares_line(meeting, reduction->size)) {
        /* All at once, before a member's next arrival takes the line away. */
        uint64_t words[STRATA_JUNCTION_WORDS];
        memcpy(words, part_of(team, meeting, 0, reduction->size), sizeof words);
        for (int subtree = 1; subtree < meeting->subtrees; subtree++)
            reduction->combine(words, words, &words[subtree], reduction->count);
        strata_shm_copy(dest, words, reduction->size);
        return;
    }
    /* A copy first, so that padding is the same on every PE too. */
    strata_shm_copy(dest, part_of(team, meeting, 0, reduction->size), reduction->size);
    for (int subtree = 1; subtree < meeting->subtrees; subtree++)
        reduction->combine(dest, dest, part_of(team, meeting, subtree, reduction->size),
                           reduction->count);
}

STRATA_INLINE bool has_reached(const struct strata_junction *junction, uint32_t goal,
                               uint32_t *seen)
{
    /* Pairs with the increments in meet(). The counter wraps. */
    *seen = __atomic_load_n(&junction->arrivals, __ATOMIC_ACQUIRE);
    return (int32_t)(*seen - goal) >= 0;
}

static void check_members(const struct shmem_team *team, const struct strata_wait *wait,
                          const struct strata_junction *junction, uint32_t goal)
{
    uint32_t seen;
    if (!strata_stall_in_collective(team, wait)) return;
    /* Nobody can finish during start-up, and looking costs a page table for each member. */
    if (__atomic_load_n(&strata_job.state, __ATOMIC_RELAXED) == STRATA_UNSTARTED) return;
    for (int i = 0; i < team->local_count; i++) {
        int pe = strata_team_pe(team, team->local_ranks[i]);
        if (strata_stall_has_departed(pe) && !has_reached(junction, goal, &seen))
            strata_stall_abandoned(team->routine, pe);
    }
}

STRATA_INLINE void await(const struct shmem_team *team, struct strata_junction *junction,
                         uint32_t goal)
{
    struct strata_wait wait = {0};
    struct strata_wake_signal signal = {&junction->arrivals, 0, &junction->sleepers};
    while (!has_reached(junction, goal, &signal.seen))
        if (strata_wait_step(&wait, &signal)) check_members(team, &wait, junction, goal);
}

STRATA_INLINE void meet(struct shmem_team *team, void *dest, const void *source,
                        const struct strata_reduction *reduction, struct strata_task meanwhile)
{
    bool carrying = true;
    team->tree_rounds++;
    for (int level = 0;; level++) {
        struct meeting meeting = meeting_at(team, level);
        struct strata_junction *junction = meeting.junction;
        uint32_t goal = team->tree_rounds * (uint32_t)meeting.subtrees;
        if (carrying) {
            if (reduction)
                strata_shm_copy(part_of(team, &meeting, meeting.own_subtree, reduction->size),
                                level == 0 ? source : dest, reduction->size);
            /* Publishes this subtree's stores, and acquires those of the earlier arrivals. */
            carrying = __atomic_add_fetch(&junction->arrivals, 1, __ATOMIC_SEQ_CST) == goal;
        }
        bool is_top = team->local_count <= RADIX << (level * STRATA_TREE_RADIX_BITS);
        if (is_top && carrying) strata_wait_wake(&junction->arrivals, &junction->sleepers);
        if (is_top && meanwhile.run) meanwhile.run(meanwhile.argument);
        if (is_top && !carrying) await(team, junction, goal);
        if (reduction && (is_top || carrying)) combine_parts(team, &meeting, dest, reduction);
        if (is_top) return;
    }
}

void strata_tree_sync(struct shmem_team *team)
{
    meet(team, NULL, NULL, NULL, (struct strata_task){0});
}

void strata_tree_sync_during(struct shmem_team *team, struct strata_task task)
{
    meet(team, NULL, NULL, NULL, task);
}

void strata_tree_reduce(struct shmem_team *team, void *dest, const void *source,
                        const struct strata_reduction *reduction)
{
    meet(team, dest, source, reduction, (struct strata_task){0});
}

static char *post_of(const struct shmem_team *team, int local_index, uint32_t round)
{
    struct strata_posts *posts =
        team->posts ? &team->posts[local_index] : &team->local_blocks[local_index]->posts;
    return posts->turns[round % 2];
}

void strata_tree_post(struct shmem_team *team, const void *data, size_t size)
{
    if (size != 0) memcpy(post_of(team, team->local_index, team->tree_rounds + 1), data, size);
    strata_tree_sync(team);
}

const void *strata_tree_posted(const struct shmem_team *team, int local_index)
{
    return post_of(team, local_index, team->tree_rounds);
}
