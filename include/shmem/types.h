/* The type tables. Each calls X(type, name, A) for every row and passes A through. A name starts
 * with an underscore, so that a program's own macro called `uint` or `size` leaves it alone.
 * A _DISTINCT table leaves out typedefs of other rows, as generic selection and overloading need.
 */
#ifndef STRATA_SHMEM_TYPES_H
#define STRATA_SHMEM_TYPES_H

#include "declare.h"

STRATA_EXTENSION typedef float _Complex strata_complexf;
STRATA_EXTENSION typedef double _Complex strata_complexd;

/* clang-format off */
#define STRATA_SIGNED_WORDS(X, A) \
    X(int, _int, A) X(long, _long, A) X(long long, _longlong, A)
#define STRATA_UNSIGNED_WORDS(X, A) \
    X(unsigned int, _uint, A) X(unsigned long, _ulong, A) X(unsigned long long, _ulonglong, A)
#define STRATA_SIGNED_NARROW(X, A) \
    X(char, _char, A) X(signed char, _schar, A) X(short, _short, A)
#define STRATA_UNSIGNED_NARROW(X, A) \
    X(unsigned char, _uchar, A) X(unsigned short, _ushort, A)
#define STRATA_EXACT_SIGNED_WORDS(X, A)    X(int32_t, _int32, A) X(int64_t, _int64, A)
#define STRATA_EXACT_UNSIGNED_WORDS(X, A)  X(uint32_t, _uint32, A) X(uint64_t, _uint64, A)
#define STRATA_EXACT_SIGNED_NARROW(X, A)   X(int8_t, _int8, A) X(int16_t, _int16, A)
#define STRATA_EXACT_UNSIGNED_NARROW(X, A) X(uint8_t, _uint8, A) X(uint16_t, _uint16, A)
#define STRATA_FLOAT_WORDS(X, A)           X(float, _float, A) X(double, _double, A)
#define STRATA_REAL_TYPES(X, A)            STRATA_FLOAT_WORDS(X, A) X(long double, _longdouble, A)
#define STRATA_COMPLEX_TYPES(X, A) \
    X(strata_complexf, _complexf, A) X(strata_complexd, _complexd, A)

/* Atomics: standard, extended (fetch, set, swap) and bitwise. */
#define STRATA_AMO_DISTINCT(X, A) STRATA_SIGNED_WORDS(X, A) STRATA_UNSIGNED_WORDS(X, A)
#define STRATA_AMO_TYPES(X, A) \
    STRATA_AMO_DISTINCT(X, A) STRATA_EXACT_SIGNED_WORDS(X, A) STRATA_EXACT_UNSIGNED_WORDS(X, A) \
    X(size_t, _size, A) X(ptrdiff_t, _ptrdiff, A)
#define STRATA_EXTENDED_AMO_DISTINCT(X, A) STRATA_AMO_DISTINCT(X, A) STRATA_FLOAT_WORDS(X, A)
#define STRATA_EXTENDED_AMO_TYPES(X, A)    STRATA_AMO_TYPES(X, A) STRATA_FLOAT_WORDS(X, A)
#define STRATA_BITWISE_AMO_DISTINCT(X, A) \
    STRATA_UNSIGNED_WORDS(X, A) STRATA_EXACT_SIGNED_WORDS(X, A)
#define STRATA_BITWISE_AMO_TYPES(X, A) \
    STRATA_BITWISE_AMO_DISTINCT(X, A) STRATA_EXACT_UNSIGNED_WORDS(X, A)

/* Waits and tests. The specification has no sets of shorts, but existing programs use them. */
#define STRATA_SHORT_TYPES(X, A)   X(short, _short, A) X(unsigned short, _ushort, A)
#define STRATA_WAIT_DISTINCT(X, A) STRATA_AMO_DISTINCT(X, A) STRATA_SHORT_TYPES(X, A)
#define STRATA_WAIT_TYPES(X, A)    STRATA_AMO_TYPES(X, A) STRATA_SHORT_TYPES(X, A)

/* Transfers, collectives that only move data, and minimum and maximum. */
#define STRATA_INTEGER_TYPES(X, A) \
    STRATA_AMO_TYPES(X, A) STRATA_SIGNED_NARROW(X, A) STRATA_UNSIGNED_NARROW(X, A) \
    STRATA_EXACT_SIGNED_NARROW(X, A) STRATA_EXACT_UNSIGNED_NARROW(X, A)
#define STRATA_RMA_DISTINCT(X, A) \
    STRATA_AMO_DISTINCT(X, A) STRATA_SIGNED_NARROW(X, A) STRATA_UNSIGNED_NARROW(X, A) \
    STRATA_REAL_TYPES(X, A)
#define STRATA_RMA_TYPES(X, A) STRATA_INTEGER_TYPES(X, A) STRATA_REAL_TYPES(X, A)

/* Untyped transfers: X(bits). */
#define STRATA_RMA_SIZES(X) X(8) X(16) X(32) X(64) X(128)

/* Sums, products and scans; then bitwise reductions. */
#define STRATA_ARITHMETIC_DISTINCT(X, A) STRATA_RMA_DISTINCT(X, A) STRATA_COMPLEX_TYPES(X, A)
#define STRATA_ARITHMETIC_TYPES(X, A)    STRATA_RMA_TYPES(X, A) STRATA_COMPLEX_TYPES(X, A)
#define STRATA_BITWISE_REDUCE_DISTINCT(X, A) \
    STRATA_BITWISE_AMO_DISTINCT(X, A) STRATA_UNSIGNED_NARROW(X, A) STRATA_EXACT_SIGNED_NARROW(X, A)
#define STRATA_BITWISE_REDUCE_TYPES(X, A) \
    STRATA_BITWISE_REDUCE_DISTINCT(X, A) STRATA_EXACT_UNSIGNED_WORDS(X, A) \
    STRATA_EXACT_UNSIGNED_NARROW(X, A) X(size_t, _size, A)

/* The deprecated routines. Old arithmetic atomics use STRATA_SIGNED_WORDS. */
#define STRATA_OLD_EXTENDED_AMO_TYPES(X, A) STRATA_SIGNED_WORDS(X, A) STRATA_FLOAT_WORDS(X, A)
#define STRATA_OLD_INTEGER_TYPES(X, A)      X(short, _short, A) STRATA_SIGNED_WORDS(X, A)
#define STRATA_OLD_ORDERED_TYPES(X, A)      STRATA_OLD_INTEGER_TYPES(X, A) STRATA_REAL_TYPES(X, A)
#define STRATA_OLD_ARITHMETIC_TYPES(X, A) \
    STRATA_OLD_ORDERED_TYPES(X, A) STRATA_COMPLEX_TYPES(X, A)

/* Every reduction: X(type, name, operation). */
#define STRATA_TEAM_REDUCTIONS(X) \
    STRATA_BITWISE_REDUCE_TYPES(X, _and) STRATA_BITWISE_REDUCE_TYPES(X, _or) \
    STRATA_BITWISE_REDUCE_TYPES(X, _xor) STRATA_RMA_TYPES(X, _max) STRATA_RMA_TYPES(X, _min) \
    STRATA_ARITHMETIC_TYPES(X, _sum) STRATA_ARITHMETIC_TYPES(X, _prod)
#define STRATA_ACTIVE_SET_REDUCTIONS(X) \
    STRATA_OLD_INTEGER_TYPES(X, _and) STRATA_OLD_INTEGER_TYPES(X, _or) \
    STRATA_OLD_INTEGER_TYPES(X, _xor) STRATA_OLD_ORDERED_TYPES(X, _max) \
    STRATA_OLD_ORDERED_TYPES(X, _min) STRATA_OLD_ARITHMETIC_TYPES(X, _sum) \
    STRATA_OLD_ARITHMETIC_TYPES(X, _prod)
/* clang-format on */

#endif
