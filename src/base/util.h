/* Small helpers that every layer uses. */
#ifndef STRATA_BASE_UTIL_H
#define STRATA_BASE_UTIL_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <time.h>

#define strata_likely(condition) __builtin_expect(!!(condition), 1)
#define strata_unlikely(condition) __builtin_expect(!!(condition), 0)
/* Unoptimised, forced inlining only keeps dead branches for the compiler to warn about. */
#ifdef __OPTIMIZE__
#define STRATA_INLINE static inline __attribute__((always_inline))
#else
#define STRATA_INLINE static inline
#endif
#define STRATA_PRINTF(text, first) __attribute__((format(printf, text, first)))
#define STRATA_COUNT(array) (sizeof(array) / sizeof((array)[0]))
#define STRATA_IS_ENTRY(array, pointer)                           \
    ((uintptr_t)(pointer) - (uintptr_t)(array) < sizeof(array) && \
     ((uintptr_t)(pointer) - (uintptr_t)(array)) % sizeof((array)[0]) == 0)

/* On the declaration of shared data: spares its users a load through the GOT. */
#define STRATA_HIDDEN __attribute__((visibility("hidden")))

#define STRATA_KIB ((size_t)1 << 10)
#define STRATA_MIB ((size_t)1 << 20)
#define STRATA_GIB ((size_t)1 << 30)
#define STRATA_MICROSECOND UINT64_C(1000)
#define STRATA_MILLISECOND UINT64_C(1000000)
#define STRATA_SECOND UINT64_C(1000000000)

enum { STRATA_CACHE_LINE = 64 };

static inline size_t strata_min(size_t a, size_t b)
{
    return a < b ? a : b;
}

static inline size_t strata_max(size_t a, size_t b)
{
    return a > b ? a : b;
}

static inline bool strata_is_power_of_two(size_t value)
{
    return value != 0 && (value & (value - 1)) == 0;
}

static inline size_t strata_align_down(size_t value, size_t power_of_two)
{
    return value & ~(power_of_two - 1);
}

static inline size_t strata_align_up(size_t value, size_t power_of_two)
{
    return strata_align_down(value + power_of_two - 1, power_of_two);
}

/* These two saturate, so that an absurd count fails the bounds check that follows. */
static inline size_t strata_product(size_t a, size_t b)
{
    size_t product;
    return __builtin_mul_overflow(a, b, &product) ? SIZE_MAX : product;
}

static inline size_t strata_sum(size_t a, size_t b)
{
    size_t sum;
    return __builtin_add_overflow(a, b, &sum) ? SIZE_MAX : sum;
}

/* FNV-1a. Start with STRATA_HASH_SEED, and pass a result back in to continue. FAM pools store
 * such hashes, so this must never change. */
#define STRATA_HASH_SEED UINT64_C(0xcbf29ce484222325)
static inline uint64_t strata_hash(uint64_t hash, const void *data, size_t size)
{
    for (size_t i = 0; i < size; i++)
        hash = (hash ^ ((const unsigned char *)data)[i]) * UINT64_C(0x100000001b3);
    return hash;
}

/* A quicker step for a whole word, where the hash is not stored. */
static inline uint64_t strata_hash_word(uint64_t hash, uint64_t word)
{
    hash = (hash ^ word) * UINT64_C(0x9e3779b97f4a7c15);
    return hash ^ hash >> 29;
}

static inline uint64_t strata_now_ns(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (uint64_t)now.tv_sec * STRATA_SECOND + (uint64_t)now.tv_nsec;
}

static inline struct timespec strata_timespec(uint64_t ns)
{
    return (struct timespec){(time_t)(ns / STRATA_SECOND), (long)(ns % STRATA_SECOND)};
}

#endif
