/* The C library's balanced tree, in which overlapping extents count as equal. */
#include "core/extent_tree.h"

#include "base/message.h"

#include <search.h>
#include <stdlib.h>

static int by_place(const void *left, const void *right)
{
    const struct strata_extent *a = left, *b = right;
    if (strata_extents_overlap(*a, *b)) return 0;
    return (uintptr_t)a->base < (uintptr_t)b->base ? -1 : 1;
}

void *strata_extent_tree_find(void *const *tree, struct strata_extent range)
{
    void **found = tfind(&range, tree, by_place);
    return found ? *found : NULL;
}

void strata_extent_tree_add(void **tree, void *record)
{
    if (!tsearch(record, tree, by_place))
        strata_fatal(
            NULL, "no private memory is left for a tool's records; free some or raise ulimit -v");
}

void strata_extent_tree_erase(void **tree, struct strata_extent range)
{
    for (void *record; (record = strata_extent_tree_find(tree, range)); free(record))
        tdelete(record, tree, by_place);
}
