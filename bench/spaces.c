/* The cost of a put with one space and with a thousand, turn about. PE 0 prints nanoseconds. */
#include <shmemx.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

enum { SPACES = 1000, PUTS = 5000000, ROUNDS = 9 };

static long *make_space(shmem_space_t *space)
{
    if (shmem_space_create(SHMEM_TEAM_WORLD, (shmem_space_config_t){.size = 4096}, space) != 0) {
        fprintf(stderr, "%s\n", shmemx_space_error());
        shmem_global_exit(EXIT_FAILURE);
    }
    return shmem_space_calloc(*space, 1, sizeof(long));
}

static void time_puts(const char *name, long *word)
{
    long count = shmem_my_pe() == 0 ? PUTS : 0;
    struct timespec start, end;
    clock_gettime(CLOCK_MONOTONIC, &start);
    for (long i = 0; i < count; i++)
        shmem_long_p(word, i, 1);
    clock_gettime(CLOCK_MONOTONIC, &end);
    shmem_barrier_all();
    if (shmem_my_pe() == 1 && *word != PUTS - 1) shmem_global_exit(EXIT_FAILURE);
    double took = (double)(end.tv_sec - start.tv_sec) * 1e9 + (double)(end.tv_nsec - start.tv_nsec);
    if (shmem_my_pe() == 0) printf("%s %.3f\n", name, took / PUTS);
    shmem_barrier_all();
}

int main(void)
{
    shmem_space_t spaces[SPACES];
    shmem_init();
    long *first = make_space(&spaces[0]), *last = NULL;
    for (int round = 0; round < ROUNDS; round++) {
        time_puts("only", first);
        for (int i = 1; i < SPACES; i++)
            last = make_space(&spaces[i]);
        time_puts("first", first);
        time_puts("last", last);
        for (int i = 1; i < SPACES; i++)
            shmem_space_destroy(spaces[i]);
    }
    shmem_finalize();
    return 0;
}
