/* With an argument, a long run that prints how many KiB it grew. Without, more lines and spaces
 * than a profile tells apart. */
#include <shmemx.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#define TIMES_4(code) code code code code
#define TIMES_1024(code) TIMES_4(TIMES_4(TIMES_4(TIMES_4(TIMES_4(code)))))

static void pass_the_limits(void)
{
    long *block;
    TIMES_1024(block = shmem_malloc(16); shmem_long_p(block, 1, 0); shmem_free(block);)
    TIMES_4(block = shmem_malloc(16); shmem_long_p(block, 1, 0); shmem_free(block);)
    shmem_space_t space;
    const shmem_space_config_t config = {.size = 4096};
    TIMES_4(TIMES_4(TIMES_4(TIMES_4(shmem_space_create(SHMEM_TEAM_WORLD, config, &space);
                                    shmem_long_g(shmemx_space_address(space, 0), 0);
                                    shmem_space_destroy(space);))))
}

static long resident_kib(void)
{
    long pages = 0;
    FILE *file = fopen("/proc/self/statm", "r");
    if (!file || fscanf(file, "%*d %ld", &pages) != 1) abort();
    fclose(file);
    return pages * (sysconf(_SC_PAGESIZE) / 1024);
}

static void run_long(void)
{
    long before = 0;
    /* The library goes once through its 1,024 records of spaces before the first reading. */
    for (int round = 0; round < 62000; round++) {
        if (round == 12000) before = resident_kib();
        shmem_space_t space = SHMEM_SPACE_DEFAULT;
        if (round % 10 == 0)
            shmem_space_create(SHMEM_TEAM_WORLD, (shmem_space_config_t){.size = 1 << 16}, &space);
        long *block = shmem_space_malloc(space, 16 + 16 * (size_t)(round % 999));
        shmem_long_p(block, 1, 0);
        shmem_barrier_all();
        if (round % 10 == 0)
            shmem_space_destroy(space);
        else
            shmem_free(block);
    }
    printf("%ld\n", resident_kib() - before);
}

int main(int argc, char **argv)
{
    (void)argv;
    shmem_init();
    if (argc > 1)
        run_long();
    else
        pass_the_limits();
    shmem_finalize();
    return 0;
}
