/* The list of atomics, current and deprecated. Part of adaptors.h. */

/* clang-format off */
/* NOLINTBEGIN(bugprone-macro-parentheses) */
#define FETCHED(T) ((T *)c->fetched)
#define CONDITION(T) (*(const T *)c->condition)

#define UPDATE(T, N, suffix, operation, ...) \
    ROUTINE(N##suffix, N, operation, 0, CALL_ON_CONTEXT(N, suffix, __VA_ARGS__, c->pe))
#define FETCHING(T, N, suffix, operation, ...) \
    ROUTINE(N##suffix, N, operation, FETCHES, \
            *FETCHED(T) = CALL_ON_CONTEXT(N, suffix, __VA_ARGS__, c->pe)) \
    ROUTINE(N##suffix##_nbi, N, operation, FETCHES | NONBLOCKING, \
            CALL_ON_CONTEXT(N, suffix##_nbi, FETCHED(T), __VA_ARGS__, c->pe))
#define BOTH_WAYS(T, N, verb, operation, ...) \
    UPDATE(T, N, _atomic##verb, operation, __VA_ARGS__) \
    FETCHING(T, N, _atomic_fetch##verb, operation, __VA_ARGS__)

#define EXTENDED_ATOMICS(T, N) \
    FETCHING(T, N, _atomic_fetch, FETCH, (const T *)c->dest) \
    FETCHING(T, N, _atomic_swap, SET, DEST(T), *SOURCE(T)) \
    UPDATE(T, N, _atomic_set, SET, DEST(T), *SOURCE(T))
#define STANDARD_ATOMICS(T, N) \
    FETCHING(T, N, _atomic_compare_swap, COMPARE_SWAP, DEST(T), CONDITION(T), *SOURCE(T)) \
    BOTH_WAYS(T, N, _inc, INCREMENT, DEST(T)) \
    BOTH_WAYS(T, N, _add, SUM, DEST(T), *SOURCE(T))
#define BITWISE_ATOMICS(T, N) \
    BOTH_WAYS(T, N, _and, AND, DEST(T), *SOURCE(T)) \
    BOTH_WAYS(T, N, _or, OR, DEST(T), *SOURCE(T)) \
    BOTH_WAYS(T, N, _xor, XOR, DEST(T), *SOURCE(T))

#define OLD_UPDATE(T, N, suffix, operation, ...) \
    ROUTINE(N##suffix, N, operation, NO_CONTEXT, CALL(N, suffix, __VA_ARGS__, c->pe))
#define OLD_FETCHING(T, N, suffix, operation, ...) \
    ROUTINE(N##suffix, N, operation, NO_CONTEXT | FETCHES, \
            *FETCHED(T) = CALL(N, suffix, __VA_ARGS__, c->pe))
#define OLD_EXTENDED_ATOMICS(T, N) \
    OLD_FETCHING(T, N, _fetch, FETCH, (const T *)c->dest) \
    OLD_FETCHING(T, N, _swap, SET, DEST(T), *SOURCE(T)) \
    OLD_UPDATE(T, N, _set, SET, DEST(T), *SOURCE(T))
#define OLD_STANDARD_ATOMICS(T, N) \
    OLD_FETCHING(T, N, _cswap, COMPARE_SWAP, DEST(T), CONDITION(T), *SOURCE(T)) \
    OLD_FETCHING(T, N, _finc, INCREMENT, DEST(T)) \
    OLD_FETCHING(T, N, _fadd, SUM, DEST(T), *SOURCE(T)) \
    OLD_UPDATE(T, N, _inc, INCREMENT, DEST(T)) \
    OLD_UPDATE(T, N, _add, SUM, DEST(T), *SOURCE(T))

#define ATOMICS \
    FOR_TYPES(STRATA_EXTENDED_AMO_TYPES, EXTENDED_ATOMICS) \
    FOR_TYPES(STRATA_AMO_TYPES, STANDARD_ATOMICS) \
    FOR_TYPES(STRATA_BITWISE_AMO_TYPES, BITWISE_ATOMICS) \
    FOR_TYPES(STRATA_OLD_EXTENDED_AMO_TYPES, OLD_EXTENDED_ATOMICS) \
    FOR_TYPES(STRATA_SIGNED_WORDS, OLD_STANDARD_ATOMICS) \
    IF_GENERIC(FOR_TYPES(STRATA_UNSIGNED_WORDS, OLD_EXTENDED_ATOMICS) \
               FOR_TYPES(STRATA_UNSIGNED_WORDS, OLD_STANDARD_ATOMICS))
/* NOLINTEND(bugprone-macro-parentheses) */
/* clang-format on */
