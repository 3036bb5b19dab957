/* A table of small programs, of which argv[1] names the one to run on every PE. */
#ifndef CHECK_CASES_H
#define CHECK_CASES_H

#include <shmemx.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static int me, pes, is_last;
static void (*chosen)(void);

#define CASE(name)                                                               \
    static void name(void);                                                      \
    __attribute__((constructor)) static void offer_##name(int argc, char **argv) \
    {                                                                            \
        if (argc > 1 && strcmp(argv[1], #name) == 0) chosen = name;              \
    }                                                                            \
    static void name(void)

static inline shmem_team_t team_of(int start, int size)
{
    shmem_team_t team;
    shmem_team_split_strided(SHMEM_TEAM_WORLD, start, 1, size, NULL, 0, &team);
    return team;
}

static inline shmem_space_t space_with(unsigned flags)
{
    shmem_space_t space;
    shmem_space_create(SHMEM_TEAM_WORLD, (shmem_space_config_t){.size = 1 << 16, .flags = flags},
                       &space);
    return space;
}

int main(void)
{
    if (!chosen) return 2;
    shmem_init_thread(SHMEM_THREAD_MULTIPLE, &(int){0});
    me = shmem_my_pe();
    pes = shmem_n_pes();
    is_last = me == pes - 1;
    chosen();
    shmem_finalize();
    return 0;
}

#endif
