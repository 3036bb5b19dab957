/* Transfers and atomics on memory that this process has mapped. */
#ifndef STRATA_TRANSPORTS_SHM_ACCESS_H
#define STRATA_TRANSPORTS_SHM_ACCESS_H

#include "transports/shm/copy.h"
#include "transports/transport.h"

#include <string.h>

/* A word of 1, 2, 4 or 8 bytes is moved with one access. memcpy may store it twice, and so undo
 * what a PE that was waiting on it wrote in between. */
STRATA_INLINE uint64_t strata_shm_load(const void *word, size_t width, int order)
{
    switch (width) {
    case 1:
        return __atomic_load_n((const uint8_t *)word, order);
    case 2:
        return __atomic_load_n((const uint16_t *)word, order);
    case 4:
        return __atomic_load_n((const uint32_t *)word, order);
    default:
        return __atomic_load_n((const uint64_t *)word, order);
    }
}

STRATA_INLINE void strata_shm_store(void *word, size_t width, uint64_t value, int order)
{
    switch (width) {
    case 1:
        __atomic_store_n((uint8_t *)word, (uint8_t)value, order);
        break;
    case 2:
        __atomic_store_n((uint16_t *)word, (uint16_t)value, order);
        break;
    case 4:
        __atomic_store_n((uint32_t *)word, (uint32_t)value, order);
        break;
    default:
        __atomic_store_n((uint64_t *)word, value, order);
    }
}

/* Values travel in the low bytes of a uint64_t. */
_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "a little-endian machine is required");

STRATA_INLINE uint64_t strata_word_from(const void *value, size_t width)
{
    uint64_t word = 0;
    memcpy(&word, value, strata_min(width, sizeof word));
    return word;
}

STRATA_INLINE bool strata_shm_copy_word(void *dest, const void *source, size_t size, size_t width)
{
    if (size != width || (((uintptr_t)dest | (uintptr_t)source) & (width - 1)) != 0) return false;
    strata_shm_store(dest, width, strata_shm_load(source, width, __ATOMIC_RELAXED),
                     __ATOMIC_RELAXED);
    return true;
}

STRATA_INLINE void strata_shm_copy(void *dest, const void *source, size_t size)
{
    if (size <= sizeof(uint64_t) && (strata_shm_copy_word(dest, source, size, 8) ||
                                     strata_shm_copy_word(dest, source, size, 4) ||
                                     strata_shm_copy_word(dest, source, size, 2)))
        return;
    if (size < STRATA_LONG_COPY)
        memmove(dest, source, size);
    else
        strata_copy_long(dest, source, size);
}

/* `count` blocks of `size` bytes. Strides are in bytes. */
struct strata_blocks {
    ptrdiff_t dest_stride;
    ptrdiff_t source_stride;
    size_t size;
    size_t count;
};

void strata_shm_copy_blocks(char *dest, const char *source, const struct strata_blocks *blocks);

#define STRATA_SHM_UPDATE(builtin)                                                             \
    (atomic.width == 4 ? builtin((uint32_t *)word, (uint32_t)atomic.operand, __ATOMIC_SEQ_CST) \
                       : builtin((uint64_t *)word, atomic.operand, __ATOMIC_SEQ_CST))

STRATA_INLINE uint64_t strata_shm_compare_swap(void *word, struct strata_atomic atomic)
{
    if (atomic.width == 4)
        return __sync_val_compare_and_swap((uint32_t *)word, (uint32_t)atomic.expected,
                                           (uint32_t)atomic.operand);
    return __sync_val_compare_and_swap((uint64_t *)word, atomic.expected, atomic.operand);
}

/* What an and, or or xor leaves in a word. */
STRATA_INLINE uint64_t strata_bitwise_result(struct strata_atomic atomic, uint64_t old)
{
    return atomic.op == STRATA_AND  ? old & atomic.operand
           : atomic.op == STRATA_OR ? old | atomic.operand
                                    : old ^ atomic.operand;
}

/* Spelled out, because GCC 12.2 can miscompile its own loop for these on x86-64: the old value
 * overwrites the operand. */
STRATA_INLINE uint64_t strata_shm_fetch_bitwise(void *word, struct strata_atomic atomic)
{
    uint64_t old = strata_shm_load(word, atomic.width, __ATOMIC_RELAXED), guess;
    do {
        guess = old;
        old = strata_shm_compare_swap(
            word, (struct strata_atomic){STRATA_COMPARE_SWAP, atomic.width,
                                         strata_bitwise_result(atomic, guess), guess});
    } while (old != guess);
    return old;
}

#define STRATA_SHM_BITWISE(builtin) \
    (fetching ? strata_shm_fetch_bitwise(word, atomic) : ((void)STRATA_SHM_UPDATE(builtin), 0))

/* Returns the old value if `fetching`. With constant arguments only that case is left. */
STRATA_INLINE uint64_t strata_shm_atomic(void *word, struct strata_atomic atomic, bool fetching)
{
    switch (atomic.op) {
    case STRATA_FETCH:
        /* shmem_fence orders a put before a later fetch, which its release fence alone does not.
         * Paying here keeps the fence between two puts free. */
        __atomic_thread_fence(__ATOMIC_SEQ_CST);
        return strata_shm_load(word, atomic.width, __ATOMIC_ACQUIRE);
    case STRATA_SWAP:
        if (fetching) return STRATA_SHM_UPDATE(__atomic_exchange_n);
        /* Pairs with the acquiring load of the wait routines. */
        strata_shm_store(word, atomic.width, atomic.operand, __ATOMIC_RELEASE);
        return 0;
    case STRATA_COMPARE_SWAP:
        return strata_shm_compare_swap(word, atomic);
    case STRATA_ADD:
        return STRATA_SHM_UPDATE(__atomic_fetch_add);
    case STRATA_AND:
        return STRATA_SHM_BITWISE(__atomic_fetch_and);
    case STRATA_OR:
        return STRATA_SHM_BITWISE(__atomic_fetch_or);
    case STRATA_XOR:
        return STRATA_SHM_BITWISE(__atomic_fetch_xor);
    }
    __builtin_unreachable();
}

#endif
