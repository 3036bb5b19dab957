/* A search tree of records, from strata_allocate, that each start with an extent and never overlap.
 * An empty tree is NULL. The caller does the locking. */
#ifndef STRATA_CORE_EXTENT_TREE_H
#define STRATA_CORE_EXTENT_TREE_H

#include "spaces/lookup.h"

static inline bool strata_extents_overlap(struct strata_extent a, struct strata_extent b)
{
    return a.size != 0 && b.size != 0 &&
           (strata_extent_offset(&a, b.base) < a.size || strata_extent_offset(&b, a.base) < b.size);
}

/* Some record that overlaps the range, or NULL. */
void *strata_extent_tree_find(void *const *tree, struct strata_extent range);

void strata_extent_tree_add(void **tree, void *record);

/* Frees every record that overlaps the range. */
void strata_extent_tree_erase(void **tree, struct strata_extent range);

#endif
