/* Every typed routine behind one untyped signature, in each of its three spellings. */
#ifndef TEST_ROUTINES_H
#define TEST_ROUTINES_H

#include "../support/values.h"

/* clang-format off */
enum operation {
    PUT_ONE, PUT, PUT_STRIDED, PUT_BLOCKS, GET_ONE, GET, GET_STRIDED, GET_BLOCKS, PUT_SIGNAL,
    FETCH, SET, COMPARE_SWAP, INCREMENT,
    SUM, AND, OR, XOR, /* atomics and reductions share these */
    MAX, MIN, PRODUCT, INSCAN, EXSCAN,
    BROADCAST, COLLECT, FCOLLECT, ALLTOALL, ALLTOALLS,
    ONE, ALL, ANY, SOME /* what a wait or test asks about */
};
/* clang-format on */

enum trait {
    NONBLOCKING = 1 << 0,
    FETCHES = 1 << 1,
    NO_CONTEXT = 1 << 2,
    WAITS = 1 << 3,
    VECTOR = 1 << 4,
    ONLY_NOT_EQUAL = 1 << 5,
    ACTIVE_SET = 1 << 6
};

/* The arguments of any routine; each reads those that it has. Values are passed by address. */
struct call {
    bool has_context;
    shmem_ctx_t ctx;
    shmem_team_t team;
    int pe; /* the target, or a broadcast's root */

    void *dest;
    const void *source; /* also an atomic's operand, and the values that a wait compares with */
    size_t count, block;
    ptrdiff_t dest_stride, source_stride;

    uint64_t *signal_word, signal;
    int signal_operation;

    const void *condition;
    void *fetched;

    int comparison;
    const int *mask;
    size_t *indices;

    int set_start, set_log_stride, set_size;
    void *work;
    long *sync;

    size_t result; /* what a test or a collective returned */
};

struct routine {
    const char *name; /* NULL ends a list */
    const struct type *type;
    enum operation operation;
    int traits;
    void (*invoke)(struct call *call);
};

struct spelling {
    const struct routine *transfers, *signals, *atomics, *waits, *collectives;
};

/* shmem_int_put; shmem_put in C11; shmem_put in C++. */
extern const struct spelling typed_spelling, generic_spelling, overloaded_spelling;

/* By the program's argument: none for the typed names, "generic" or "overloaded". */
const struct spelling *choose_spelling(int argc, char **argv);

const struct routine *find_routine(const struct routine *list, const char *name);
size_t count_routines(const struct routine *list);

#endif
