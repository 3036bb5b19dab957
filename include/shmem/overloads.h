/* The type-generic forms for C++, as overloads. */
#ifndef STRATA_SHMEM_OVERLOADS_H
#define STRATA_SHMEM_OVERLOADS_H

#include "atomics.h"
#include "collectives.h"
#include "deprecated.h"
#include "rma.h"
#include "signals.h"
#include "sync.h"

/* clang-format off */
extern "C++" {

#define STRATA_SPREAD(...) __VA_ARGS__

/* So that reports name the caller, and not this file, in a build without optimisation too. */
#if defined(__GNUC__) && !defined(__OPTIMIZE__)
#define STRATA_WRAPPER inline __attribute__((__always_inline__))
#else
#define STRATA_WRAPPER inline
#endif

/* shmem<suffix> calls shmem<N><suffix>. */
#define STRATA_OVERLOAD(result, N, suffix, parameters, arguments) \
    STRATA_WRAPPER result shmem##suffix parameters { return shmem##N##suffix arguments; }
#define STRATA_CTX_OVERLOAD(result, N, suffix, parameters, arguments) \
    STRATA_OVERLOAD(result, N, suffix, parameters, arguments) \
    STRATA_OVERLOAD(result, _ctx##N, suffix, (shmem_ctx_t ctx, STRATA_SPREAD parameters), \
                    (ctx, STRATA_SPREAD arguments))

#define STRATA_CONTIGUOUS(T, N, suffix) \
    STRATA_CTX_OVERLOAD(void, N, suffix, (T *dest, const T *source, size_t nelems, int pe), \
                        (dest, source, nelems, pe))
#define STRATA_STRIDED(T, N, elements, blocks) \
    STRATA_CTX_OVERLOAD(void, N, elements, \
        (T *dest, const T *source, ptrdiff_t dst, ptrdiff_t sst, size_t nelems, int pe), \
        (dest, source, dst, sst, nelems, pe)) \
    STRATA_CTX_OVERLOAD(void, N, blocks, \
        (T *dest, const T *source, ptrdiff_t dst, ptrdiff_t sst, size_t bsize, size_t nblocks, int pe), \
        (dest, source, dst, sst, bsize, nblocks, pe))
#define STRATA_SIGNALLING(T, N, suffix) \
    STRATA_CTX_OVERLOAD(void, N, suffix, \
        (T *dest, const T *source, size_t nelems, uint64_t *sig_addr, uint64_t value, int sig_op, int pe), \
        (dest, source, nelems, sig_addr, value, sig_op, pe))
#define STRATA_TRANSFERS(T, N, A) \
    STRATA_CTX_OVERLOAD(void, N, _p, (T *dest, T value, int pe), (dest, value, pe)) \
    STRATA_CTX_OVERLOAD(T, N, _g, (const T *source, int pe), (source, pe)) \
    STRATA_CONTIGUOUS(T, N, _put) STRATA_CONTIGUOUS(T, N, _put_nbi) \
    STRATA_CONTIGUOUS(T, N, _get) STRATA_CONTIGUOUS(T, N, _get_nbi) \
    STRATA_STRIDED(T, N, _iput, _ibput) STRATA_STRIDED(T, N, _iget, _ibget) \
    STRATA_SIGNALLING(T, N, _put_signal) STRATA_SIGNALLING(T, N, _put_signal_nbi)
STRATA_RMA_DISTINCT(STRATA_TRANSFERS, )

STRATA_OVERLOAD(void, _ctx, _signal_add, (shmem_ctx_t ctx, uint64_t *sig_addr, uint64_t value, int pe),
                (ctx, sig_addr, value, pe))
STRATA_OVERLOAD(void, _ctx, _signal_set, (shmem_ctx_t ctx, uint64_t *sig_addr, uint64_t value, int pe),
                (ctx, sig_addr, value, pe))

#define STRATA_FETCHING(T, N, suffix, parameters, arguments) \
    STRATA_CTX_OVERLOAD(T, N, suffix, parameters, arguments) \
    STRATA_CTX_OVERLOAD(void, N, suffix##_nbi, (T *fetch, STRATA_SPREAD parameters), \
                        (fetch, STRATA_SPREAD arguments))
#define STRATA_EXTENDED_AMOS(T, N, A) \
    STRATA_FETCHING(T, N, _atomic_fetch, (const T *source, int pe), (source, pe)) \
    STRATA_FETCHING(T, N, _atomic_swap, (T *dest, T value, int pe), (dest, value, pe)) \
    STRATA_CTX_OVERLOAD(void, N, _atomic_set, (T *dest, T value, int pe), (dest, value, pe))
#define STRATA_STANDARD_AMOS(T, N, A) \
    STRATA_FETCHING(T, N, _atomic_compare_swap, (T *dest, T cond, T value, int pe), (dest, cond, value, pe)) \
    STRATA_FETCHING(T, N, _atomic_fetch_inc, (T *dest, int pe), (dest, pe)) \
    STRATA_CTX_OVERLOAD(void, N, _atomic_inc, (T *dest, int pe), (dest, pe))
#define STRATA_UPDATES(T, N, op) \
    STRATA_FETCHING(T, N, _atomic_fetch##op, (T *dest, T value, int pe), (dest, value, pe)) \
    STRATA_CTX_OVERLOAD(void, N, _atomic##op, (T *dest, T value, int pe), (dest, value, pe))
STRATA_EXTENDED_AMO_DISTINCT(STRATA_EXTENDED_AMOS, )
STRATA_AMO_DISTINCT(STRATA_STANDARD_AMOS, )
STRATA_AMO_DISTINCT(STRATA_UPDATES, _add)
STRATA_BITWISE_AMO_DISTINCT(STRATA_UPDATES, _and)
STRATA_BITWISE_AMO_DISTINCT(STRATA_UPDATES, _or)
STRATA_BITWISE_AMO_DISTINCT(STRATA_UPDATES, _xor)

#define STRATA_ONE_VARIABLE(T, N, result, suffix) \
    STRATA_OVERLOAD(result, N, suffix, (T *ivar, int cmp, T cmp_value), (ivar, cmp, cmp_value))
#define STRATA_TEST(T, N, A) STRATA_ONE_VARIABLE(T, N, int, _test)
#define STRATA_WAIT_UNTIL(T, N, A) STRATA_ONE_VARIABLE(T, N, void, _wait_until)
STRATA_WAIT_DISTINCT(STRATA_TEST, )
/* shmem_wait_until on a long is the C routine itself. */
STRATA_WAIT_UNTIL(int, _int, )
STRATA_WAIT_UNTIL(long long, _longlong, )
STRATA_UNSIGNED_WORDS(STRATA_WAIT_UNTIL, )
STRATA_SHORT_TYPES(STRATA_WAIT_UNTIL, )

#define STRATA_SET(T, N, result, suffix, parameters, arguments) \
    STRATA_OVERLOAD(result, N, suffix, (STRATA_SPREAD parameters, const int *status, int cmp, T cmp_value), \
                    (STRATA_SPREAD arguments, status, cmp, cmp_value)) \
    STRATA_OVERLOAD(result, N, suffix##_vector, \
                    (STRATA_SPREAD parameters, const int *status, int cmp, const T *cmp_values), \
                    (STRATA_SPREAD arguments, status, cmp, cmp_values))
#define STRATA_SETS(T, N, all_result, verb) \
    STRATA_SET(T, N, all_result, verb##_all, (T *ivars, size_t nelems), (ivars, nelems)) \
    STRATA_SET(T, N, size_t, verb##_any, (T *ivars, size_t nelems), (ivars, nelems)) \
    STRATA_SET(T, N, size_t, verb##_some, (T *ivars, size_t nelems, size_t *indices), (ivars, nelems, indices))
#define STRATA_WAITS_AND_TESTS(T, N, A) STRATA_SETS(T, N, void, _wait_until) STRATA_SETS(T, N, int, _test)
STRATA_WAIT_DISTINCT(STRATA_WAITS_AND_TESTS, )

STRATA_OVERLOAD(int, _team, _sync, (shmem_team_t team), (team))
#define STRATA_COLLECTIVE(T, N, suffix) \
    STRATA_OVERLOAD(int, N, suffix, (shmem_team_t team, T *dest, const T *source, size_t nelems), \
                    (team, dest, source, nelems))
#define STRATA_MOVES(T, N, A) \
    STRATA_OVERLOAD(int, N, _broadcast, (shmem_team_t team, T *dest, const T *source, size_t nelems, int root), \
                    (team, dest, source, nelems, root)) \
    STRATA_OVERLOAD(int, N, _alltoalls, \
                    (shmem_team_t team, T *dest, const T *source, ptrdiff_t dst, ptrdiff_t sst, size_t nelems), \
                    (team, dest, source, dst, sst, nelems)) \
    STRATA_COLLECTIVE(T, N, _collect) STRATA_COLLECTIVE(T, N, _fcollect) STRATA_COLLECTIVE(T, N, _alltoall)
#define STRATA_ARITHMETIC(X, T, N) \
    X(T, N, _sum_reduce) X(T, N, _prod_reduce) X(T, N, _sum_inscan) X(T, N, _sum_exscan)
#define STRATA_ARITHMETIC_COLLECTIVES(T, N, A) STRATA_ARITHMETIC(STRATA_COLLECTIVE, T, N)
STRATA_RMA_DISTINCT(STRATA_MOVES, )
STRATA_RMA_DISTINCT(STRATA_COLLECTIVE, _max_reduce)
STRATA_RMA_DISTINCT(STRATA_COLLECTIVE, _min_reduce)
STRATA_BITWISE_REDUCE_DISTINCT(STRATA_COLLECTIVE, _and_reduce)
STRATA_BITWISE_REDUCE_DISTINCT(STRATA_COLLECTIVE, _or_reduce)
STRATA_BITWISE_REDUCE_DISTINCT(STRATA_COLLECTIVE, _xor_reduce)
STRATA_ARITHMETIC_DISTINCT(STRATA_ARITHMETIC_COLLECTIVES, )

/* std::complex has the layout of C's complex types. Matching it as a template with a real() member
 * spares every program the cost of <complex>. */
#define STRATA_AS_C_COMPLEX(N, pointer) \
    ((void)sizeof((pointer)->real()), reinterpret_cast<strata##N *>(pointer))
#define STRATA_STD_COMPLEX_AS(name, T, N, suffix) \
    template <template <class> class Complex> \
    int name(shmem_team_t team, Complex<T> *dest, const Complex<T> *source, size_t nelems) \
    { \
        return shmem##N##suffix(team, STRATA_AS_C_COMPLEX(N, dest), \
                                reinterpret_cast<const strata##N *>(source), nelems); \
    }
#define STRATA_STD_COMPLEX(T, N, suffix) \
    STRATA_STD_COMPLEX_AS(shmem##suffix, T, N, suffix) \
    STRATA_STD_COMPLEX_AS(shmem##N##suffix, T, N, suffix)
STRATA_ARITHMETIC(STRATA_STD_COMPLEX, float, _complexf)
STRATA_ARITHMETIC(STRATA_STD_COMPLEX, double, _complexd)

/* The deprecated forms warn where they are used, not here. */
#ifdef __GNUC__
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wdeprecated-declarations"
#endif

#define STRATA_OLD_STD_COMPLEX(T, N, suffix) \
    template <template <class> class Complex> STRATA_DEPRECATED \
    void shmem##N##suffix(Complex<T> *dest, const Complex<T> *source, int nreduce, int PE_start, \
                          int logPE_stride, int PE_size, Complex<T> *pWrk, long *pSync) \
    { \
        shmem##N##suffix(STRATA_AS_C_COMPLEX(N, dest), reinterpret_cast<const strata##N *>(source), \
                         nreduce, PE_start, logPE_stride, PE_size, STRATA_AS_C_COMPLEX(N, pWrk), pSync); \
    }
STRATA_OLD_STD_COMPLEX(float, _complexf, _sum_to_all)
STRATA_OLD_STD_COMPLEX(float, _complexf, _prod_to_all)
STRATA_OLD_STD_COMPLEX(double, _complexd, _sum_to_all)
STRATA_OLD_STD_COMPLEX(double, _complexd, _prod_to_all)

/* Through the new names, since existing programs use these on unsigned types too. */
#define STRATA_RENAMED(result, name, new_name, parameters, arguments) \
    STRATA_WRAPPER STRATA_DEPRECATED result name parameters { return new_name arguments; }
#define STRATA_OLD_EXTENDED_AMOS(T, N, A) \
    STRATA_RENAMED(T, shmem_fetch, shmem_atomic_fetch, (const T *source, int pe), (source, pe)) \
    STRATA_RENAMED(void, shmem_set, shmem_atomic_set, (T *dest, T value, int pe), (dest, value, pe)) \
    STRATA_RENAMED(T, shmem_swap, shmem_atomic_swap, (T *dest, T value, int pe), (dest, value, pe))
#define STRATA_OLD_AMOS(T, N, A) \
    STRATA_RENAMED(T, shmem_cswap, shmem_atomic_compare_swap, (T *dest, T cond, T value, int pe), \
                   (dest, cond, value, pe)) \
    STRATA_RENAMED(T, shmem_finc, shmem_atomic_fetch_inc, (T *dest, int pe), (dest, pe)) \
    STRATA_RENAMED(void, shmem_inc, shmem_atomic_inc, (T *dest, int pe), (dest, pe)) \
    STRATA_RENAMED(T, shmem_fadd, shmem_atomic_fetch_add, (T *dest, T value, int pe), (dest, value, pe)) \
    STRATA_RENAMED(void, shmem_add, shmem_atomic_add, (T *dest, T value, int pe), (dest, value, pe))
STRATA_EXTENDED_AMO_DISTINCT(STRATA_OLD_EXTENDED_AMOS, )
STRATA_AMO_DISTINCT(STRATA_OLD_AMOS, )

#ifdef __GNUC__
#pragma GCC diagnostic pop
#endif
}
/* clang-format on */

#endif
