/* The list of waits and tests. Part of adaptors.h. A wait with no result gives 1, as its test
 * would. */

/* clang-format off */
/* NOLINTBEGIN(bugprone-macro-parentheses) */
#define RETURNS(expression) c->result = (size_t)expression
#define SUCCEEDS(expression) expression; c->result = 1

#define ON_ONE_VARIABLE(T, N) \
    ROUTINE(N##_wait_until, N, ONE, WAITS, \
            SUCCEEDS(CALL(N, _wait_until, DEST(T), c->comparison, *SOURCE(T)))) \
    ROUTINE(N##_test, N, ONE, 0, RETURNS(CALL(N, _test, DEST(T), c->comparison, *SOURCE(T))))

#define ON_SET(T, N, suffix, operation, traits, RESULT, ...) \
    ROUTINE(N##suffix, N, operation, traits, \
            RESULT(CALL(N, suffix, DEST(T), __VA_ARGS__, c->mask, c->comparison, *SOURCE(T)))) \
    ROUTINE(N##suffix##_vector, N, operation, traits | VECTOR, \
            RESULT(CALL(N, suffix##_vector, DEST(T), __VA_ARGS__, c->mask, c->comparison, SOURCE(T))))
#define ON_SETS(T, N) \
    ON_SET(T, N, _wait_until_all, ALL, WAITS, SUCCEEDS, c->count) \
    ON_SET(T, N, _wait_until_any, ANY, WAITS, RETURNS, c->count) \
    ON_SET(T, N, _wait_until_some, SOME, WAITS, RETURNS, c->count, c->indices) \
    ON_SET(T, N, _test_all, ALL, 0, RETURNS, c->count) \
    ON_SET(T, N, _test_any, ANY, 0, RETURNS, c->count) \
    ON_SET(T, N, _test_some, SOME, 0, RETURNS, c->count, c->indices)

#define OLD_WAIT(T, N) \
    ROUTINE(N##_wait, N, ONE, WAITS | ONLY_NOT_EQUAL, SUCCEEDS(CALL(N, _wait, DEST(T), *SOURCE(T))))

/* The parentheses reach the function behind the generic form of the same name. */
#define UNTYPED_WAITS \
    ROUTINE(_wait, _long, ONE, WAITS | ONLY_NOT_EQUAL, SUCCEEDS(shmem_wait(DEST(long), *SOURCE(long)))) \
    ROUTINE(_wait_until, _long, ONE, WAITS, \
            SUCCEEDS((shmem_wait_until)(DEST(long), c->comparison, *SOURCE(long))))

#define WAITS_AND_TESTS \
    FOR_TYPES(STRATA_WAIT_TYPES, ON_ONE_VARIABLE) \
    FOR_TYPES(STRATA_WAIT_TYPES, ON_SETS) \
    IF_TYPED(FOR_TYPES(STRATA_OLD_INTEGER_TYPES, OLD_WAIT) UNTYPED_WAITS)
/* NOLINTEND(bugprone-macro-parentheses) */
/* clang-format on */
