/* Barriers and small reductions that a network carries out by itself. A group joins one PE on each
 * of several nodes, and one thread at a time uses it. */
#ifndef STRATA_TRANSPORTS_OFFLOAD_H
#define STRATA_TRANSPORTS_OFFLOAD_H

#include "base/message.h"

enum { STRATA_OFFLOAD_ELEMENTS = 4 };

enum strata_integer_op {
    STRATA_INTEGER_SUM,
    STRATA_INTEGER_AND,
    STRATA_INTEGER_OR,
    STRATA_INTEGER_XOR,
    STRATA_INTEGER_MIN,
    STRATA_INTEGER_MAX
};

/* A barrier has no elements. */
struct strata_offload_round {
    enum strata_integer_op op;
    bool is_signed;
    size_t count;
    uint64_t elements[STRATA_OFFLOAD_ELEMENTS];
};

struct strata_offload_group;

/* Members are numbered from 0. A group asks for the keys of O(log count) of them. */
struct strata_offload_members {
    int count;
    int own;
    int (*pe_of)(const void *context, int member);
    uint32_t (*key_of)(const void *context, int member);
    const void *context;
};

enum strata_offload_outcome {
    STRATA_OFFLOAD_UNDER_WAY,
    STRATA_OFFLOAD_DONE,
    STRATA_OFFLOAD_MISMATCHED /* done, but the members asked for different things */
};

struct strata_offload_ops {
    /* Opening is local, and gives NULL on failure. Connect once every member has opened. */
    struct strata_offload_group *(*open)(int members, uint32_t *key, struct strata_reason *why);
    void (*connect)(struct strata_offload_group *group,
                    const struct strata_offload_members *members);
    /* Local too. Between rounds nothing is on its way to a group. */
    void (*close)(struct strata_offload_group *group);

    /* A round is not ordered with any channel's operations. */
    void (*begin)(struct strata_offload_group *group, const struct strata_offload_round *round);
    enum strata_offload_outcome (*test)(struct strata_offload_group *group, uint64_t *elements);
    /* Slow. The PE whose message the round cannot go on without, or -1 if it is not held up. */
    int (*awaited_pe)(struct strata_offload_group *group);

    /* Waits until this PE's messages have arrived: all those of rounds that are done, and of
     * another those sent before awaited_pe last named a PE. */
    void (*settle)(void);
};

#endif
