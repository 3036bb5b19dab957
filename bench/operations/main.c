/* Times the rows of the groups that are named. PE 0 prints group, row, bytes and nanoseconds, with
 * tabs between. */
#include "../clock.h"
#include "rows.h"

#include <stdio.h>
#include <string.h>

/* The time to move a line between cores depends on its address, so each sample has another flag. */
enum { SAMPLES = 9, FLAG_SPACING = (4096 + 128) / sizeof(long) };
#define SAMPLE_NS 1.5e6

int me, other;
long *flag, *area, *pattern, *buffer;

static const struct row *current;
static long *verdict, *flags;

void require(bool condition)
{
    if (condition) return;
    fprintf(stderr, "PE %d: %s went wrong\n", me, current ? current->name : "setting up");
    shmem_global_exit(EXIT_FAILURE);
}

static void fill_with_mark(long *words, size_t size)
{
    for (size_t i = 0; i < size / sizeof *words; i++)
        words[i] = mark_of(me);
}

static double time_sample(long repeats, size_t size)
{
    static size_t samples;
    flag = &flags[samples++ % SAMPLES * FLAG_SPACING];
    *flag = 0;
    memset(area, 0, size);
    fill_with_mark(buffer, size);
    /* The second finds both PEs awake. */
    shmem_barrier_all();
    shmem_barrier_all();
    double start = now_ns();
    current->run(repeats, size);
    double took = now_ns() - start;
    shmem_barrier_all();
    require(!current->is_right || current->is_right(repeats, size));
    shmem_barrier_all();
    return took;
}

/* PE 0 decides for both. */
static long repeats_for_a_sample(size_t size)
{
    time_sample(1, size);
    for (long repeats = 1;; repeats *= 8) {
        double took = time_sample(repeats, size);
        *verdict = took < SAMPLE_NS / 8 ? 0 : (long)((double)repeats * SAMPLE_NS / took) + 1;
        shmem_barrier_all();
        long enough = shmem_long_g(verdict, 0);
        if (enough != 0) return enough;
    }
}

static void time_row(const struct row *row)
{
    current = row;
    for (size_t size = row->size; size == row->size || size <= row->largest; size *= 8) {
        long repeats = repeats_for_a_sample(size);
        double each[SAMPLES];
        for (int i = 0; i < SAMPLES; i++)
            each[i] = time_sample(repeats, size) / (double)repeats;
        if (me == 0)
            printf("%s\t%s\t%zu\t%.3f\n", row->group, row->name, row->largest ? size : 0,
                   median(each, SAMPLES));
    }
}

static void time_group(const char *group)
{
    static const struct row *const lists[] = {
        transfer_rows, atomic_rows,
#ifndef BARE_MACHINE
        global_rows,   collective_rows, lock_rows, thread_rows,
#endif
    };
    for (size_t i = 0; i < sizeof lists / sizeof lists[0]; i++)
        for (const struct row *row = lists[i]; row->group; row++)
            if (strcmp(row->group, group) == 0) time_row(row);
}

int main(int argc, char **argv)
{
    /* Support for threads may slow a library, so the other groups run without. */
    int level =
        argc > 1 && strcmp(argv[1], "threads") == 0 ? SHMEM_THREAD_MULTIPLE : SHMEM_THREAD_SINGLE;
    int provided = -1;
    shmem_init_thread(level, &provided);
    me = shmem_my_pe();
    other = 1 - me;
    flags = shmem_align(128, sizeof(long[SAMPLES][FLAG_SPACING]));
    verdict = shmem_align(128, 128);
    area = shmem_align(4096, AREA_BYTES);
    pattern = shmem_align(4096, AREA_BYTES);
    buffer = malloc(AREA_BYTES);
    bool is_ready = flags && verdict && area && pattern && buffer;
    require(is_ready && shmem_n_pes() == 2 && provided >= level);
    if (is_ready) fill_with_mark(pattern, AREA_BYTES);
    for (int i = 1; is_ready && i < argc; i++)
        time_group(argv[i]);
    fflush(stdout);
    shmem_finalize();
    return 0;
}
