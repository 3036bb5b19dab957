/* The C11 type-generic forms. */
#ifndef STRATA_SHMEM_GENERIC_H
#define STRATA_SHMEM_GENERIC_H

#include "types.h"

/* clang-format off */
#define STRATA_FIRST(...) STRATA_FIRST_OF(__VA_ARGS__, 0)
#define STRATA_FIRST_OF(first, ...) (first)
#define STRATA_SECOND(...) STRATA_SECOND_OF(__VA_ARGS__, 0)
#define STRATA_SECOND_OF(first, second, ...) (second)

#define STRATA_CASE(T, N, suffix) , T: shmem##N##suffix
#define STRATA_CTX_CASE(T, N, suffix) , T: shmem_ctx##N##suffix
#define STRATA_IF_CTX(first, then, otherwise) _Generic(first, shmem_ctx_t: then, default: otherwise)

/* Selecting on what a pointer points to drops const and volatile. */
#define STRATA_CALL(table, suffix, ...) \
    _Generic(*STRATA_FIRST(__VA_ARGS__) table(STRATA_CASE, suffix))(__VA_ARGS__)
#define STRATA_TEAM_CALL(table, suffix, ...) \
    _Generic(*STRATA_SECOND(__VA_ARGS__) table(STRATA_CASE, suffix))(__VA_ARGS__)

/* A context is told by its type. A compound literal with commas needs parentheses only as one of the
 * first two arguments. */
#define STRATA_CTX_CALL(table, suffix, ...) \
    STRATA_CTX_SELECT(table, suffix, STRATA_FIRST(__VA_ARGS__), STRATA_SECOND(__VA_ARGS__))(__VA_ARGS__)
#define STRATA_CTX_SELECT(table, suffix, first, second) \
    STRATA_IF_CTX(first, \
        _Generic(*STRATA_IF_CTX(first, second, first) table(STRATA_CTX_CASE, suffix)), \
        _Generic(*STRATA_IF_CTX(first, second, first) table(STRATA_CASE, suffix)))

#define shmem_signal_add(...) \
    STRATA_IF_CTX(STRATA_FIRST(__VA_ARGS__), shmem_ctx_signal_add, shmem_signal_add)(__VA_ARGS__)
#define shmem_signal_set(...) \
    STRATA_IF_CTX(STRATA_FIRST(__VA_ARGS__), shmem_ctx_signal_set, shmem_signal_set)(__VA_ARGS__)
#define shmem_sync(...) \
    _Generic(STRATA_FIRST(__VA_ARGS__), shmem_team_t: shmem_team_sync, default: shmem_sync)(__VA_ARGS__)

/* Transfers. */
#define shmem_p(...) STRATA_CTX_CALL(STRATA_RMA_DISTINCT, _p, __VA_ARGS__)
#define shmem_g(...) STRATA_CTX_CALL(STRATA_RMA_DISTINCT, _g, __VA_ARGS__)
#define shmem_put(...) STRATA_CTX_CALL(STRATA_RMA_DISTINCT, _put, __VA_ARGS__)
#define shmem_get(...) STRATA_CTX_CALL(STRATA_RMA_DISTINCT, _get, __VA_ARGS__)
#define shmem_put_nbi(...) STRATA_CTX_CALL(STRATA_RMA_DISTINCT, _put_nbi, __VA_ARGS__)
#define shmem_get_nbi(...) STRATA_CTX_CALL(STRATA_RMA_DISTINCT, _get_nbi, __VA_ARGS__)
#define shmem_iput(...) STRATA_CTX_CALL(STRATA_RMA_DISTINCT, _iput, __VA_ARGS__)
#define shmem_iget(...) STRATA_CTX_CALL(STRATA_RMA_DISTINCT, _iget, __VA_ARGS__)
#define shmem_ibput(...) STRATA_CTX_CALL(STRATA_RMA_DISTINCT, _ibput, __VA_ARGS__)
#define shmem_ibget(...) STRATA_CTX_CALL(STRATA_RMA_DISTINCT, _ibget, __VA_ARGS__)
#define shmem_put_signal(...) STRATA_CTX_CALL(STRATA_RMA_DISTINCT, _put_signal, __VA_ARGS__)
#define shmem_put_signal_nbi(...) STRATA_CTX_CALL(STRATA_RMA_DISTINCT, _put_signal_nbi, __VA_ARGS__)

/* Atomics. */
#define shmem_atomic_fetch(...) STRATA_CTX_CALL(STRATA_EXTENDED_AMO_DISTINCT, _atomic_fetch, __VA_ARGS__)
#define shmem_atomic_fetch_nbi(...) STRATA_CTX_CALL(STRATA_EXTENDED_AMO_DISTINCT, _atomic_fetch_nbi, __VA_ARGS__)
#define shmem_atomic_set(...) STRATA_CTX_CALL(STRATA_EXTENDED_AMO_DISTINCT, _atomic_set, __VA_ARGS__)
#define shmem_atomic_swap(...) STRATA_CTX_CALL(STRATA_EXTENDED_AMO_DISTINCT, _atomic_swap, __VA_ARGS__)
#define shmem_atomic_swap_nbi(...) STRATA_CTX_CALL(STRATA_EXTENDED_AMO_DISTINCT, _atomic_swap_nbi, __VA_ARGS__)
#define shmem_atomic_compare_swap(...) STRATA_CTX_CALL(STRATA_AMO_DISTINCT, _atomic_compare_swap, __VA_ARGS__)
#define shmem_atomic_compare_swap_nbi(...) STRATA_CTX_CALL(STRATA_AMO_DISTINCT, _atomic_compare_swap_nbi, __VA_ARGS__)
#define shmem_atomic_fetch_inc(...) STRATA_CTX_CALL(STRATA_AMO_DISTINCT, _atomic_fetch_inc, __VA_ARGS__)
#define shmem_atomic_fetch_inc_nbi(...) STRATA_CTX_CALL(STRATA_AMO_DISTINCT, _atomic_fetch_inc_nbi, __VA_ARGS__)
#define shmem_atomic_inc(...) STRATA_CTX_CALL(STRATA_AMO_DISTINCT, _atomic_inc, __VA_ARGS__)
#define shmem_atomic_fetch_add(...) STRATA_CTX_CALL(STRATA_AMO_DISTINCT, _atomic_fetch_add, __VA_ARGS__)
#define shmem_atomic_fetch_add_nbi(...) STRATA_CTX_CALL(STRATA_AMO_DISTINCT, _atomic_fetch_add_nbi, __VA_ARGS__)
#define shmem_atomic_add(...) STRATA_CTX_CALL(STRATA_AMO_DISTINCT, _atomic_add, __VA_ARGS__)
#define shmem_atomic_and(...) STRATA_CTX_CALL(STRATA_BITWISE_AMO_DISTINCT, _atomic_and, __VA_ARGS__)
#define shmem_atomic_fetch_and(...) STRATA_CTX_CALL(STRATA_BITWISE_AMO_DISTINCT, _atomic_fetch_and, __VA_ARGS__)
#define shmem_atomic_fetch_and_nbi(...) STRATA_CTX_CALL(STRATA_BITWISE_AMO_DISTINCT, _atomic_fetch_and_nbi, __VA_ARGS__)
#define shmem_atomic_or(...) STRATA_CTX_CALL(STRATA_BITWISE_AMO_DISTINCT, _atomic_or, __VA_ARGS__)
#define shmem_atomic_fetch_or(...) STRATA_CTX_CALL(STRATA_BITWISE_AMO_DISTINCT, _atomic_fetch_or, __VA_ARGS__)
#define shmem_atomic_fetch_or_nbi(...) STRATA_CTX_CALL(STRATA_BITWISE_AMO_DISTINCT, _atomic_fetch_or_nbi, __VA_ARGS__)
#define shmem_atomic_xor(...) STRATA_CTX_CALL(STRATA_BITWISE_AMO_DISTINCT, _atomic_xor, __VA_ARGS__)
#define shmem_atomic_fetch_xor(...) STRATA_CTX_CALL(STRATA_BITWISE_AMO_DISTINCT, _atomic_fetch_xor, __VA_ARGS__)
#define shmem_atomic_fetch_xor_nbi(...) STRATA_CTX_CALL(STRATA_BITWISE_AMO_DISTINCT, _atomic_fetch_xor_nbi, __VA_ARGS__)

/* Waits and tests. */
#define shmem_wait_until(...) STRATA_CALL(STRATA_WAIT_DISTINCT, _wait_until, __VA_ARGS__)
#define shmem_test(...) STRATA_CALL(STRATA_WAIT_DISTINCT, _test, __VA_ARGS__)
#define shmem_wait_until_all(...) STRATA_CALL(STRATA_WAIT_DISTINCT, _wait_until_all, __VA_ARGS__)
#define shmem_wait_until_all_vector(...) STRATA_CALL(STRATA_WAIT_DISTINCT, _wait_until_all_vector, __VA_ARGS__)
#define shmem_wait_until_any(...) STRATA_CALL(STRATA_WAIT_DISTINCT, _wait_until_any, __VA_ARGS__)
#define shmem_wait_until_any_vector(...) STRATA_CALL(STRATA_WAIT_DISTINCT, _wait_until_any_vector, __VA_ARGS__)
#define shmem_wait_until_some(...) STRATA_CALL(STRATA_WAIT_DISTINCT, _wait_until_some, __VA_ARGS__)
#define shmem_wait_until_some_vector(...) STRATA_CALL(STRATA_WAIT_DISTINCT, _wait_until_some_vector, __VA_ARGS__)
#define shmem_test_all(...) STRATA_CALL(STRATA_WAIT_DISTINCT, _test_all, __VA_ARGS__)
#define shmem_test_all_vector(...) STRATA_CALL(STRATA_WAIT_DISTINCT, _test_all_vector, __VA_ARGS__)
#define shmem_test_any(...) STRATA_CALL(STRATA_WAIT_DISTINCT, _test_any, __VA_ARGS__)
#define shmem_test_any_vector(...) STRATA_CALL(STRATA_WAIT_DISTINCT, _test_any_vector, __VA_ARGS__)
#define shmem_test_some(...) STRATA_CALL(STRATA_WAIT_DISTINCT, _test_some, __VA_ARGS__)
#define shmem_test_some_vector(...) STRATA_CALL(STRATA_WAIT_DISTINCT, _test_some_vector, __VA_ARGS__)

/* Collectives. */
#define shmem_broadcast(...) STRATA_TEAM_CALL(STRATA_RMA_DISTINCT, _broadcast, __VA_ARGS__)
#define shmem_collect(...) STRATA_TEAM_CALL(STRATA_RMA_DISTINCT, _collect, __VA_ARGS__)
#define shmem_fcollect(...) STRATA_TEAM_CALL(STRATA_RMA_DISTINCT, _fcollect, __VA_ARGS__)
#define shmem_alltoall(...) STRATA_TEAM_CALL(STRATA_RMA_DISTINCT, _alltoall, __VA_ARGS__)
#define shmem_alltoalls(...) STRATA_TEAM_CALL(STRATA_RMA_DISTINCT, _alltoalls, __VA_ARGS__)
#define shmem_max_reduce(...) STRATA_TEAM_CALL(STRATA_RMA_DISTINCT, _max_reduce, __VA_ARGS__)
#define shmem_min_reduce(...) STRATA_TEAM_CALL(STRATA_RMA_DISTINCT, _min_reduce, __VA_ARGS__)
#define shmem_and_reduce(...) STRATA_TEAM_CALL(STRATA_BITWISE_REDUCE_DISTINCT, _and_reduce, __VA_ARGS__)
#define shmem_or_reduce(...) STRATA_TEAM_CALL(STRATA_BITWISE_REDUCE_DISTINCT, _or_reduce, __VA_ARGS__)
#define shmem_xor_reduce(...) STRATA_TEAM_CALL(STRATA_BITWISE_REDUCE_DISTINCT, _xor_reduce, __VA_ARGS__)
#define shmem_sum_reduce(...) STRATA_TEAM_CALL(STRATA_ARITHMETIC_DISTINCT, _sum_reduce, __VA_ARGS__)
#define shmem_prod_reduce(...) STRATA_TEAM_CALL(STRATA_ARITHMETIC_DISTINCT, _prod_reduce, __VA_ARGS__)
#define shmem_sum_inscan(...) STRATA_TEAM_CALL(STRATA_ARITHMETIC_DISTINCT, _sum_inscan, __VA_ARGS__)
#define shmem_sum_exscan(...) STRATA_TEAM_CALL(STRATA_ARITHMETIC_DISTINCT, _sum_exscan, __VA_ARGS__)

/* Deprecated. Existing programs also use these on unsigned types, which have only the new names. */
#define STRATA_OLD_CALL(table, suffix, new_suffix, ...) \
    _Generic(*STRATA_FIRST(__VA_ARGS__) table(STRATA_CASE, suffix) \
             STRATA_UNSIGNED_WORDS(STRATA_CASE, new_suffix))(__VA_ARGS__)
#define shmem_fetch(...) STRATA_OLD_CALL(STRATA_OLD_EXTENDED_AMO_TYPES, _fetch, _atomic_fetch, __VA_ARGS__)
#define shmem_set(...) STRATA_OLD_CALL(STRATA_OLD_EXTENDED_AMO_TYPES, _set, _atomic_set, __VA_ARGS__)
#define shmem_swap(...) STRATA_OLD_CALL(STRATA_OLD_EXTENDED_AMO_TYPES, _swap, _atomic_swap, __VA_ARGS__)
#define shmem_cswap(...) STRATA_OLD_CALL(STRATA_SIGNED_WORDS, _cswap, _atomic_compare_swap, __VA_ARGS__)
#define shmem_finc(...) STRATA_OLD_CALL(STRATA_SIGNED_WORDS, _finc, _atomic_fetch_inc, __VA_ARGS__)
#define shmem_inc(...) STRATA_OLD_CALL(STRATA_SIGNED_WORDS, _inc, _atomic_inc, __VA_ARGS__)
#define shmem_fadd(...) STRATA_OLD_CALL(STRATA_SIGNED_WORDS, _fadd, _atomic_fetch_add, __VA_ARGS__)
#define shmem_add(...) STRATA_OLD_CALL(STRATA_SIGNED_WORDS, _add, _atomic_add, __VA_ARGS__)
/* clang-format on */

#endif
