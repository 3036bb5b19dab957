/* The list of collectives that carry data, on teams and on active sets. Part of adaptors.h. */

/* clang-format off */
/* NOLINTBEGIN(bugprone-macro-parentheses) */
#define ON_TEAM(T, N, E, suffix, operation, ...) \
    ROUTINE(N##suffix, E, operation, 0, \
            c->result = (size_t)CALL(N, suffix, c->team, DEST(T), SOURCE(T), __VA_ARGS__))
#define REDUCE(T, N, suffix, operation) ON_TEAM(T, N, N, suffix, operation, c->count)

#define MOVES(ON, T, N, E, unit) \
    ON(T, N, E, _broadcast##unit, BROADCAST, c->count, c->pe) \
    ON(T, N, E, _collect##unit, COLLECT, c->count) \
    ON(T, N, E, _fcollect##unit, FCOLLECT, c->count) \
    ON(T, N, E, _alltoall##unit, ALLTOALL, c->count) \
    ON(T, N, E, _alltoalls##unit, ALLTOALLS, c->dest_stride, c->source_stride, c->count)
#define TYPED_MOVES(T, N) MOVES(ON_TEAM, T, N, N, )

#define BITWISE_REDUCTIONS(T, N) \
    REDUCE(T, N, _and_reduce, AND) REDUCE(T, N, _or_reduce, OR) REDUCE(T, N, _xor_reduce, XOR)
#define ORDERED_REDUCTIONS(T, N) REDUCE(T, N, _max_reduce, MAX) REDUCE(T, N, _min_reduce, MIN)
#define ARITHMETIC_REDUCTIONS(T, N) \
    REDUCE(T, N, _sum_reduce, SUM) REDUCE(T, N, _prod_reduce, PRODUCT) \
    REDUCE(T, N, _sum_inscan, INSCAN) REDUCE(T, N, _sum_exscan, EXSCAN)

#define THE_SET c->set_start, c->set_log_stride, c->set_size
#define ON_ACTIVE_SET(T, N, E, suffix, operation, ...) \
    ROUTINE(suffix, E, operation, ACTIVE_SET, \
            shmem##suffix(DEST(T), SOURCE(T), __VA_ARGS__, THE_SET, c->sync))
#define TO_ALL(T, N, verb, operation) \
    ROUTINE(N##verb##_to_all, N, operation, ACTIVE_SET, \
            shmem##N##verb##_to_all(DEST(T), SOURCE(T), (int)c->count, THE_SET, (T *)c->work, c->sync))
#define BITWISE_TO_ALL(T, N) TO_ALL(T, N, _and, AND) TO_ALL(T, N, _or, OR) TO_ALL(T, N, _xor, XOR)
#define ORDERED_TO_ALL(T, N) TO_ALL(T, N, _max, MAX) TO_ALL(T, N, _min, MIN)
#define ARITHMETIC_TO_ALL(T, N) TO_ALL(T, N, _sum, SUM) TO_ALL(T, N, _prod, PRODUCT)

#define COLLECTIVES \
    FOR_TYPES(STRATA_RMA_TYPES, TYPED_MOVES) \
    FOR_TYPES(STRATA_BITWISE_REDUCE_TYPES, BITWISE_REDUCTIONS) \
    FOR_TYPES(STRATA_RMA_TYPES, ORDERED_REDUCTIONS) \
    FOR_TYPES(STRATA_ARITHMETIC_TYPES, ARITHMETIC_REDUCTIONS) \
    IF_TYPED(MOVES(ON_TEAM, void, , _bits8, mem) \
             MOVES(ON_ACTIVE_SET, void, , _bits32, 32) \
             MOVES(ON_ACTIVE_SET, void, , _bits64, 64) \
             FOR_TYPES(STRATA_OLD_INTEGER_TYPES, BITWISE_TO_ALL) \
             FOR_TYPES(STRATA_OLD_ORDERED_TYPES, ORDERED_TO_ALL) \
             FOR_TYPES(STRATA_OLD_ARITHMETIC_TYPES, ARITHMETIC_TO_ALL))
/* NOLINTEND(bugprone-macro-parentheses) */
/* clang-format on */
