/* Each kernel is one loop, compiled for the baseline CPU and again for wider vectors. Neither
 * reorders or fuses arithmetic, so both give the same bits. The build makes signed overflow wrap.
 */
#include "collectives/kernels.h"

#ifdef __clang__
#pragma clang diagnostic ignored "-Wpass-failed" /* long double has no vectors */
#endif

#define COMBINE_and(a, b) ((a) & (b))
#define COMBINE_or(a, b) ((a) | (b))
#define COMBINE_xor(a, b) ((a) ^ (b))
#define COMBINE_max(a, b) ((b) > (a) ? (b) : (a))
#define COMBINE_min(a, b) ((b) < (a) ? (b) : (a))
#define COMBINE_sum(a, b) ((a) + (b))
#define COMBINE_prod(a, b) ((a) * (b))

#ifdef __x86_64__
#define WIDE_TARGET __attribute__((target("avx2")))
#define HAS_WIDE_VECTORS __builtin_cpu_supports("avx2")
#else
#define WIDE_TARGET
#define HAS_WIDE_VECTORS false
#endif

/* clang-format off */
#define DEFINE_LOOP(name, T, op) \
    static void name(T *out, const T *left, const T *right, size_t count) \
    { \
        _Pragma("omp simd") \
        for (size_t i = 0; i < count; i++) \
            out[i] = (T)COMBINE##op(left[i], right[i]); \
    }

#define DEFINE_KERNEL(T, N, op) \
    DEFINE_LOOP(plain##N##op, T, op) \
    WIDE_TARGET DEFINE_LOOP(wide##N##op, T, op) \
    void strata_combine##N##op(void *out, const void *left, const void *right, size_t count) \
    { \
        if (count * sizeof(T) >= STRATA_CACHE_LINE && HAS_WIDE_VECTORS) \
            wide##N##op(out, left, right, count); \
        else \
            plain##N##op(out, left, right, count); \
    }
/* clang-format on */

STRATA_KERNELS(DEFINE_KERNEL)
