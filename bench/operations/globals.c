/* Puts and gets on global data, which some libraries reach by a slower path than the heap. */
#include "rows.h"

static _Alignas(128) long word;

static void put_words(long repeats, size_t size)
{
    (void)size;
    for (long i = me == 0 ? 1 : repeats + 1; i <= repeats; i++)
        shmem_long_p(&word, i, 1);
    shmem_quiet();
}

static bool has_last_word(long repeats, size_t size)
{
    (void)size;
    return me == 0 || word == repeats;
}

static void get_words(long repeats, size_t size)
{
    (void)size;
    word = mark_of(me);
    shmem_barrier_all();
    if (me != 0) return;
    long total = 0;
    for (long i = 0; i < repeats; i++)
        total += shmem_long_g(&word, 1);
    require(total == repeats * mark_of(1));
}

const struct row global_rows[] = {
    {"rate", "shmem_long_p to global data", put_words, has_last_word, 8, 0},
    {"rate", "shmem_long_g from global data", get_words, NULL, 8, 0},
    {0},
};
