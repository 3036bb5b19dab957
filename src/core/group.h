/* An ordered set of PEs. */
#ifndef STRATA_CORE_GROUP_H
#define STRATA_CORE_GROUP_H

#include "base/util.h"

/* Member i is start + i * stride: a world PE number, or else an index into `table`. Only a node's
 * PEs, which a launcher may place in any pattern, and subsets of those need a table. */
struct strata_group {
    int start;
    int stride;
    int size;
    const int *table;
};

STRATA_INLINE int strata_group_pe(const struct strata_group *group, int rank)
{
    int index = group->start + rank * group->stride;
    return strata_unlikely(group->table != NULL) ? group->table[index] : index;
}

/* -1 for a PE that is not a member. */
static inline int strata_group_rank(const struct strata_group *group, int pe)
{
    if (group->table) {
        for (int rank = 0; rank < group->size; rank++)
            if (strata_group_pe(group, rank) == pe) return rank;
        return -1;
    }
    int distance = pe - group->start, rank = distance / group->stride;
    return distance % group->stride == 0 && rank >= 0 && rank < group->size ? rank : -1;
}

/* False if the triplet leaves the parent or repeats a member. */
static inline bool strata_group_subset(const struct strata_group *parent, int start,
                                       long long stride, int size, struct strata_group *subset)
{
    if (size == 1) stride = 1;
    long long last = start + (size - 1LL) * stride;
    if (size < 1 || stride == 0 || start < 0 || start >= parent->size || last < 0 ||
        last >= parent->size)
        return false;
    *subset = (struct strata_group){parent->start + start * parent->stride,
                                    (int)stride * parent->stride, size, parent->table};
    return true;
}

#endif
