/* Runs out of room in the way that its argument names. PE 0 prints the last reason. */
#include <shmemx.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define KIB ((size_t)1 << 10)
#define MIB ((size_t)1 << 20)

static shmem_space_t create(shmem_team_t team, size_t size)
{
    shmem_space_t space = SHMEM_SPACE_INVALID;
    if (team != SHMEM_TEAM_INVALID)
        shmem_space_create(team, (shmem_space_config_t){.size = size}, &space);
    return space;
}

static void require(int condition)
{
    if (!condition) shmem_global_exit(9);
}

/* As a program does that sizes itself to the heap. */
static void probe(shmem_space_t space)
{
    size_t size = (size_t)1 << 40;
    while (!shmem_space_malloc(space, size))
        size /= 2;
}

static void run(const char *name)
{
    if (strcmp(name, "heap") == 0) {
        require(shmem_malloc(3 * MIB) && !shmem_malloc(2 * MIB));
    } else if (strcmp(name, "barely") == 0) {
        require(!shmem_calloc(4 * MIB + 1, 1));
    } else if (strcmp(name, "holes") == 0) {
        void *first = shmem_malloc(MIB), *second = shmem_malloc(MIB);
        require(shmem_malloc(MIB) != NULL);
        shmem_free(first);
        require(!shmem_realloc(second, 3 * MIB));
    } else if (strcmp(name, "aligned") == 0) {
        require(shmem_malloc(16) && !shmem_align(4 * MIB, KIB));
    } else if (strcmp(name, "negative") == 0) {
        require(!shmem_malloc((size_t)-8));
    } else if (strcmp(name, "partition") == 0) {
        require(!shmem_partition_malloc(100 * KIB, 7));
    } else if (strcmp(name, "space") == 0) {
        shmem_team_t team;
        shmem_team_split_strided(SHMEM_TEAM_WORLD, 1, 1, shmem_n_pes() - 1, NULL, 0, &team);
        shmem_space_t space = create(team, MIB);
        if (space != SHMEM_SPACE_INVALID) require(!shmem_space_malloc(space, 2 * MIB));
    } else {
        probe(SHMEM_SPACE_DEFAULT);
        for (int i = 0; i < 20; i++)
            probe(create(SHMEM_TEAM_WORLD, MIB));
        require(!shmem_partition_malloc(MIB, 7) && !shmem_malloc(123));
    }
}

int main(int argc, char **argv)
{
    shmem_init();
    run(argv[argc > 1]);
    if (shmem_my_pe() == 0) puts(shmemx_space_error());
    if (argc > 2 && strcmp(argv[2], "global_exit") == 0 && shmem_my_pe() == 0) shmem_global_exit(3);
    shmem_finalize();
    return argc > 2 ? 3 : 0;
}
