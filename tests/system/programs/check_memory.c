/* Mistakes with memory, made by the last PE. */
#include "check_cases.h"

static long table[4], other[64];
static uint64_t flag;

CASE(put_past_end)
{
    long *block = shmem_malloc(64);
    if (is_last) shmem_long_put(block + 4, other, 5, 0);
}

CASE(index_one_too_high)
{
    long *block = shmem_malloc(64), *next = shmem_malloc(64);
    if (is_last && next) shmem_long_p(&block[8], 1, 1);
}

CASE(index_below_zero)
{
    long *first = shmem_calloc(8, 8);
    long *block = shmem_malloc(32);
    if (is_last && first) shmem_long_g(&block[-1], 0);
}

CASE(one_byte_over)
{
    char *block = shmem_malloc(13);
    if (is_last) shmem_getmem(other, block, 14, 0);
}

CASE(beyond_a_hinted_block)
{
    char *block = shmem_malloc_with_hints(8, SHMEM_MALLOC_ATOMICS_REMOTE);
    if (is_last) shmem_char_p(block + 8, 1, 0);
}

CASE(count_wraps)
{
    long *block = shmem_malloc(64);
    if (is_last) shmem_long_get(other, block, (size_t)-1, 0);
}

CASE(local_past_end)
{
    long *block = shmem_malloc(16);
    if (is_last) shmem_long_get_nbi(block, other, 3, 0);
}

CASE(stride_past_end)
{
    long *block = shmem_malloc(64);
    if (is_last) shmem_long_iput(block, other, 4, 1, 3, 0);
}

CASE(stride_backwards)
{
    long *block = shmem_malloc(64);
    if (is_last) shmem_long_iget(other, block + 1, 1, -1, 3, 0);
}

CASE(local_blocks_past_end)
{
    long *block = shmem_malloc(64);
    if (is_last) shmem_long_ibput(other, block, 2, 7, 2, 2, 0);
}

CASE(signal_past_end)
{
    uint64_t *signals = shmem_calloc(2, 8);
    if (is_last) shmem_long_put_signal(table, other, 0, &signals[2], 1, SHMEM_SIGNAL_SET, 0);
}

CASE(signalled_put_past_end)
{
    if (is_last) shmem_long_put_signal(table, other, 5, &flag, 1, SHMEM_SIGNAL_SET, 0);
}

CASE(signal_in_destination)
{
    if (is_last)
        shmem_long_put_signal(table, other, 4, (uint64_t *)&table[3], 1, SHMEM_SIGNAL_ADD, 0);
}

CASE(atomic_too_wide)
{
    long *word = shmem_malloc(sizeof(int));
    if (is_last) shmem_long_atomic_inc(word, 0);
}

CASE(result_past_end)
{
    long *result = shmem_malloc(8);
    if (is_last) shmem_long_atomic_fetch_nbi(result + 1, table, 0);
}

CASE(wait_past_end)
{
    int *flags = shmem_calloc(3, sizeof(int));
    if (is_last) shmem_int_wait_until_any(flags, 4, NULL, SHMEM_CMP_EQ, 1);
}

CASE(global_past_end)
{
    if (is_last) shmem_long_put(&table[1], other, 4, 0);
}

CASE(local_global_past_end)
{
    if (is_last) shmem_long_get(table, other, 5, 0);
}

CASE(space_past_end)
{
    long *block = shmem_space_malloc(space_with(0), 24);
    if (is_last) shmem_long_put(block, other, 4, 0);
}

CASE(nothing_allocated)
{
    if (is_last) shmem_long_p(shmemx_space_address(SHMEM_SPACE_DEFAULT, 4096), 1, 0);
}

CASE(put_after_free)
{
    long *block = shmem_malloc(64);
    shmem_free(block);
    long *successor = shmem_calloc(8, 8);
    if (is_last && successor) shmem_long_p(&block[2], 1, 0);
}

CASE(source_after_free)
{
    long *block = shmem_malloc(64);
    shmem_free(block);
    if (is_last) shmem_long_put(table, block, 1, 0);
}

CASE(atomic_after_realloc)
{
    long *block = shmem_malloc(64), *obstacle = shmem_malloc(64);
    long *moved = shmem_realloc(block, 4096);
    if (is_last && obstacle && moved) shmem_long_atomic_fetch(block, 0);
}

CASE(put_after_realloc_and_malloc)
{
    long *block = shmem_malloc(64), *obstacle = shmem_calloc(1, 64);
    long *moved = shmem_realloc(block, 4096), *successor = shmem_calloc(8, 8);
    if (is_last && obstacle && moved && successor) shmem_long_p(block, 1, 0);
}

CASE(past_a_shrunken_block)
{
    long *block = shmem_realloc(shmem_malloc(4096), 16);
    if (is_last) shmem_long_p(&block[2], 1, 0);
}

CASE(double_free)
{
    void *block = shmem_malloc(64);
    shmem_free(block);
    if (is_last) shmem_free(block);
}

CASE(free_inside)
{
    char *block = shmem_malloc(64);
    if (is_last) shmem_free(block + 16);
}

CASE(misaligned_atomic)
{
    char *block = shmem_malloc(64);
    if (is_last) shmem_long_atomic_fetch_add((long *)(block + 4), 1, 0);
}

CASE(misaligned_signal)
{
    if (is_last)
        shmem_putmem_signal(table, other, 8, (uint64_t *)((char *)other + 9), 1, SHMEM_SIGNAL_SET,
                            0);
}

CASE(misaligned_wait)
{
    if (is_last) shmem_int_wait_until((int *)((char *)table + 2), SHMEM_CMP_EQ, 1);
}

/* The library always refuses these, and checked mode adds the line. */
CASE(not_symmetric)
{
    if (is_last) shmem_long_p(NULL, 1, 0);
}

CASE(no_such_pe)
{
    if (is_last) shmem_long_atomic_inc(table, pes);
}

CASE(leaks)
{
    for (int i = 0; i < 3; i++)
        shmem_malloc(1024);
    shmem_free(shmem_align(64, 64));
    shmem_calloc(1, 1 << 20);
    shmem_space_t kept, destroyed = space_with(0);
    shmem_space_create(team_of(pes - 1, 1), (shmem_space_config_t){.size = 4096}, &kept);
    if (is_last) shmem_space_malloc(kept, 8);
    shmem_space_calloc(destroyed, 1, 8);
    shmem_space_destroy(destroyed);
}

/* For a heap of 64 MiB. */
CASE(full_heap)
{
    static void *blocks[1024];
    for (size_t alignment = 16; alignment <= 1 << 16; alignment <<= 12) {
        for (int i = 0; i < 1024; i++)
            if (!(blocks[i] = shmem_align(alignment, 1 << 16))) exit(3);
        for (int i = 0; i < 1024; i++)
            shmem_free(blocks[i]);
    }
}

/* Each of these comes as near to a mistake as a correct program can. */
CASE(correct)
{
    int next = (me + 1) % pes;
    for (size_t size = 1; size < 200; size += 7) {
        /* The target may not have returned from its own shmem_malloc yet. */
        char *block = shmem_malloc(size);
        shmem_putmem(block, other, size, next);
        shmem_putmem(block + size, NULL, 0, next);
        shmem_char_iput(block + size - 1, (char *)other, -1, 1, size, next);
        shmem_char_ibget((char *)table, block, 1, (ptrdiff_t)size - 1, 1, 2, next);
        shmem_putmem_signal(NULL, NULL, 0, &flag, 1, SHMEM_SIGNAL_ADD, next);
        shmem_free(block);
    }
    /* It grows where it is, moves, shrinks and ends. */
    char *grown = shmem_malloc(64);
    for (size_t size = 128; size < 1 << 16; size *= 2) {
        void *obstacle = size % 3 == 1 ? shmem_malloc(size) : NULL;
        grown = shmem_realloc(grown, size);
        shmem_char_p(grown + size - 1, 1, next);
        shmem_free(obstacle);
    }
    shmem_realloc(shmem_realloc(grown, 8), 0);
    shmem_long_put(table, &other[60], 4, next);
    shmem_space_destroy(space_with(0));
    void *private_memory = calloc(1, 64 << 20);
    shmem_getmem(private_memory, other, sizeof other, next);
    free(private_memory);
}
