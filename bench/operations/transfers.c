/* Puts and gets between the heap and memory from malloc. */
#include "rows.h"

enum { STREAM_WORDS = 2048, STRIDE = 8, STRIDED_WORDS = 512 };

static void flag_round_trip(long repeats, size_t size)
{
    (void)size;
    for (long turn = 1; turn <= repeats; turn++) {
        if (me == 1) shmem_long_wait_until(flag, SHMEM_CMP_GE, turn);
        shmem_long_p(flag, turn, other);
        if (me == 0) shmem_long_wait_until(flag, SHMEM_CMP_GE, turn);
    }
}

static void await_data(long turn, size_t size)
{
    shmem_long_wait_until(flag, SHMEM_CMP_GE, turn);
    require(area[last_of(size)] == turn);
}

static void data_round_trip(long repeats, size_t size)
{
    for (long turn = 1; turn <= repeats; turn++) {
        if (me == 1) await_data(turn, size);
        buffer[last_of(size)] = turn;
        shmem_putmem(area, buffer, size, other);
        shmem_fence();
        shmem_long_p(flag, turn, other);
        if (me == 0) await_data(turn, size);
    }
}

static void put_blocks(long repeats, size_t size)
{
    for (long i = 0; me == 0 && i < repeats; i++)
        shmem_putmem_nbi(area, buffer, size, other);
    shmem_quiet();
}

static bool has_arrived(long repeats, size_t size)
{
    (void)repeats;
    return me == 0 || (area[0] == mark_of(0) && area[last_of(size)] == mark_of(0));
}

static void get_blocks(long repeats, size_t size)
{
    for (long i = 0; me == 0 && i < repeats; i++)
        shmem_getmem(buffer, pattern, size, other);
    require(buffer[0] == mark_of(1) && buffer[last_of(size)] == mark_of(1));
}

static void put_words(long repeats, size_t size)
{
    (void)size;
    for (long i = me == 0 ? 0 : repeats; i < repeats; i++)
        shmem_long_p(&area[(size_t)i % STREAM_WORDS], i, 1);
    shmem_quiet();
}

static bool has_last_word(long repeats, size_t size)
{
    (void)size;
    return me == 0 || area[(repeats - 1) % STREAM_WORDS] == repeats - 1;
}

static void get_words(long repeats, size_t size)
{
    (void)size;
    if (me != 0) return;
    long total = 0;
    for (long i = 0; i < repeats; i++)
        total += shmem_long_g(&pattern[(size_t)i % STREAM_WORDS], 1);
    require(total == repeats * mark_of(1));
}

static void put_strided(long repeats, size_t size)
{
    (void)size;
    for (long i = 0; me == 0 && i < repeats; i++)
        shmem_long_iput(area + STRIDE - 1, buffer, STRIDE, 1, STRIDED_WORDS, other);
    shmem_quiet();
}

static bool has_strides(long repeats, size_t size)
{
    (void)repeats;
    return me == 0 || (area[0] == 0 && area[last_of(size)] == mark_of(0));
}

const struct row transfer_rows[] = {
    {"latency", "flag, there and back", flag_round_trip, NULL, 8, 0},
    {"latency", "put and flag, there and back", data_round_trip, NULL, 8, 2 * MIB},
    {"bandwidth", "put", put_blocks, has_arrived, 8, AREA_BYTES},
    {"bandwidth", "get", get_blocks, NULL, 8, AREA_BYTES},
    {"rate", "shmem_long_p", put_words, has_last_word, STREAM_WORDS * sizeof(long), 0},
    {"rate", "shmem_long_g", get_words, NULL, 8, 0},
    {"rate", "strided put of 512 longs", put_strided, has_strides,
     sizeof(long[STRIDED_WORDS][STRIDE]), 0},
    {0},
};
