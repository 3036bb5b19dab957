/* A node's members are served in the order of their ranks. Each works out for itself what those
 * before it will take, so all can then commit their pages at the same time. */
#include "core/space_home.h"

#include "core/exchange.h"
#include "transports/shm/arena.h"

#include <stdlib.h>

_Static_assert(sizeof(struct strata_wish) <= STRATA_POST_BYTES, "a wish must fit in a post");

static struct strata_wish wish_of_member(const struct shmem_team *team, int local_index)
{
    struct strata_wish wish;
    memcpy(&wish, strata_tree_posted(team, local_index), sizeof wish);
    return wish;
}

/* Runs between two barriers, when no member is committing, so all see the same memory free. */
static bool plan_in_turn(const struct shmem_team *team, struct strata_slice_home *home,
                         struct strata_reason *why)
{
    if (!strata_wish_needs_room(&home->wish))
        return strata_plan_make(&home->wish, NULL, &home->plan, why);
    struct strata_budget *budget = strata_budget_create();
    for (int i = 0; i < team->local_index; i++) {
        struct strata_wish earlier = wish_of_member(team, i);
        struct strata_reason theirs;
        if (strata_wish_commits(&earlier)) strata_plan_make(&earlier, budget, &home->plan, &theirs);
    }
    bool planned = strata_plan_make(&home->wish, budget, &home->plan, why);
    free(budget);
    return planned;
}

/* The slices of a node lie side by side, spaced for the largest page that any member may get. */
static size_t largest_page(const struct shmem_team *team)
{
    size_t largest = 0;
    for (int i = 0; i < team->local_count; i++)
        largest = strata_max(largest, wish_of_member(team, i).grain);
    return largest;
}

bool strata_space_find_home(struct shmem_team *team, const shmem_space_config_t *config,
                            size_t *stride, struct strata_slice_home *home,
                            struct strata_reason *why)
{
    home->wish = strata_wish_of(config, NULL);
    strata_tree_post(team, &home->wish, sizeof home->wish);
    size_t page_size = largest_page(team);
    /* With a page to spare, a store past the end faults instead of changing the next PE's data. */
    *stride = strata_align_up(config->size, page_size) + page_size;

    uint64_t offset = 0;
    bool found =
        plan_in_turn(team, home, why) &&
        (!strata_team_is_leader(team) ||
         strata_arena_reserve(*stride * (size_t)team->local_count, page_size, &offset, why));
    strata_tree_post(team, &offset, sizeof offset);
    home->file_offset =
        *(const uint64_t *)strata_tree_posted(team, 0) + *stride * (size_t)team->local_index;
    home->files = strata_arena_files();
    return strata_team_agree(team, found, why);
}
