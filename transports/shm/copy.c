/* The C library picks a memmove for each CPU, and mostly well. On AMD's, glibc 2.36 errs twice. It
 * uses REP MOVSB, which is up to 30 times slower than a loop when the destination's offset in its
 * page is 1 to 31 above the source's. And it takes the whole socket's cache for the one that a core
 * can use, so it starts to bypass that far too late. */
#include "transports/shm/copy.h"

#include "base/system.h"
#include "base/text.h"

#include <string.h>

#ifdef __x86_64__
#include <immintrin.h>

#define VECTOR_TARGET __attribute__((target("avx2")))

enum { VECTOR = sizeof(__m256i), STEP = 2 * STRATA_CACHE_LINE };
enum store { PLAIN, STREAMING };

VECTOR_TARGET STRATA_INLINE void copy_step(char *dest, const char *source, enum store store)
{
    __m256i vectors[STEP / VECTOR];
#pragma GCC unroll 4
    for (size_t i = 0; i < STRATA_COUNT(vectors); i++)
        vectors[i] = _mm256_loadu_si256((const __m256i_u *)source + i);
#pragma GCC unroll 4
    for (size_t i = 0; i < STRATA_COUNT(vectors); i++) {
        if (store == STREAMING)
            _mm256_stream_si256((__m256i *)dest + i, vectors[i]);
        else
            _mm256_storeu_si256((__m256i_u *)dest + i, vectors[i]);
    }
}

/* The first and last steps overlap the others, which so fill whole lines of the destination. */
VECTOR_TARGET static void copy_vectors(char *dest, const char *source, size_t size, bool streams)
{
    size_t done = -(uintptr_t)dest % STRATA_CACHE_LINE;
    if (done != 0) copy_step(dest, source, PLAIN);
    if (streams) {
        /* x86 orders streaming stores with no others, so release fences alone would not. */
        _mm_sfence();
        for (; size - done >= STEP; done += STEP)
            copy_step(dest + done, source + done, STREAMING);
        _mm_sfence();
    }
    for (; size - done >= STEP; done += STEP)
        copy_step(dest + done, source + done, PLAIN);
    if (done != size) copy_step(dest + size - STEP, source + size - STEP, PLAIN);
}

bool strata_copy_can_use(enum strata_copy_strategy strategy)
{
    return strategy == STRATA_COPY_BY_LIBC ||
           (__builtin_cpu_is("amd") && __builtin_cpu_supports("avx2"));
}

void strata_copy_by(enum strata_copy_strategy strategy, void *dest, const void *source, size_t size)
{
    bool overlaps =
        (uintptr_t)dest - (uintptr_t)source < size || (uintptr_t)source - (uintptr_t)dest < size;
    if (strategy == STRATA_COPY_BY_LIBC || overlaps)
        memmove(dest, source, size);
    else
        copy_vectors(dest, source, size, strategy == STRATA_COPY_PAST_CACHE);
}

#else

bool strata_copy_can_use(enum strata_copy_strategy strategy)
{
    return strategy == STRATA_COPY_BY_LIBC;
}

void strata_copy_by(enum strata_copy_strategy strategy, void *dest, const void *source, size_t size)
{
    (void)strategy;
    memmove(dest, source, size);
}

#endif

/* Present in a program that is built with a sanitizer, which sees only the C library's copies. */
void __sanitizer_set_death_callback(void (*callback)(void)) __attribute__((weak));

/* From this size on, source and destination together fill the last cache. */
static size_t half_the_cache(void)
{
    static size_t known;
    size_t half = __atomic_load_n(&known, __ATOMIC_RELAXED), size;
    if (half != 0) return half;
    char line[32];
    struct strata_text rest;
    bool is_told = strata_system_read_line("sys/devices/system/cpu/cpu0/cache/index3/size", line,
                                           sizeof line) &&
                   strata_text_to_size(strata_text_trim(strata_text_of(line)), &size, &rest);
    half = is_told && size >= 2 ? size / 2 : SIZE_MAX;
    __atomic_store_n(&known, half, __ATOMIC_RELAXED);
    return half;
}

static enum strata_copy_strategy best_for(const void *dest, const void *source, size_t size)
{
    enum { PAGE = 4096, SLOW_OFFSETS = 32 };
    if (!strata_copy_can_use(STRATA_COPY_BY_VECTORS) || __sanitizer_set_death_callback)
        return STRATA_COPY_BY_LIBC;
    if (size >= STRATA_MIB && size >= half_the_cache()) return STRATA_COPY_PAST_CACHE;
    size_t offset = ((uintptr_t)dest - (uintptr_t)source) % PAGE;
    return offset != 0 && offset < SLOW_OFFSETS ? STRATA_COPY_BY_VECTORS : STRATA_COPY_BY_LIBC;
}

void strata_copy_long(void *dest, const void *source, size_t size)
{
    strata_copy_by(best_for(dest, source, size), dest, source, size);
}
