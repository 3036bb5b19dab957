/* The machine's floor: just enough of the API for the benchmarks of transfers and atomics, as
 * inline loads and stores between two forked processes, with no checks. Copies are the C library's.
 */
#ifndef BENCH_BARE_SHMEM_H
#define BENCH_BARE_SHMEM_H

#include <stdlib.h>
#include <string.h>

#define BARE_MACHINE

enum { SHMEM_THREAD_SINGLE, SHMEM_THREAD_MULTIPLE };
enum { SHMEM_CMP_GE };

/* PE 1's heap lies this far above PE 0's. */
#define BARE_HEAP_BYTES ((long)64 << 20)
extern int bare_pe;

int shmem_init_thread(int requested, int *provided);
void shmem_finalize(void);
_Noreturn void shmem_global_exit(int status);
void *shmem_align(size_t alignment, size_t size);
void shmem_barrier_all(void);

static inline int shmem_my_pe(void)
{
    return bare_pe;
}

static inline int shmem_n_pes(void)
{
    return 2;
}

static inline long *bare_on(const void *address, int pe)
{
    return (long *)((const char *)address + (pe - bare_pe) * BARE_HEAP_BYTES);
}

static inline void shmem_fence(void)
{
    __atomic_thread_fence(__ATOMIC_RELEASE);
}

static inline void shmem_quiet(void)
{
    __atomic_thread_fence(__ATOMIC_SEQ_CST);
}

static inline void shmem_long_p(long *dest, long value, int pe)
{
    *(volatile long *)bare_on(dest, pe) = value;
}

static inline long shmem_long_g(const long *source, int pe)
{
    return *(volatile long *)bare_on(source, pe);
}

static inline void shmem_putmem(void *dest, const void *source, size_t size, int pe)
{
    memcpy(bare_on(dest, pe), source, size);
}
#define shmem_putmem_nbi shmem_putmem

static inline void shmem_getmem(void *dest, const void *source, size_t size, int pe)
{
    memcpy(dest, bare_on(source, pe), size);
}

static inline void shmem_long_iput(long *dest, const long *source, size_t dest_stride,
                                   size_t source_stride, size_t count, int pe)
{
    volatile long *to = bare_on(dest, pe);
    for (size_t i = 0; i < count; i++)
        to[i * dest_stride] = source[i * source_stride];
}

static inline long shmem_long_atomic_fetch_add(long *dest, long value, int pe)
{
    return __atomic_fetch_add(bare_on(dest, pe), value, __ATOMIC_SEQ_CST);
}
#define shmem_long_atomic_add shmem_long_atomic_fetch_add

static inline long shmem_long_atomic_compare_swap(long *dest, long expected, long value, int pe)
{
    return __sync_val_compare_and_swap(bare_on(dest, pe), expected, value);
}

static inline void shmem_long_wait_until(const long *variable, int at_least, long value)
{
    (void)at_least;
    while (__atomic_load_n(variable, __ATOMIC_ACQUIRE) < value) {
#ifdef __x86_64__
        __builtin_ia32_pause();
#endif
    }
}

#endif
