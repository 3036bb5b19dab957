/* Per-team spaces: the even and the odd PEs each make a heap of their own size and allocate from
 * it at their own pace. Neither team waits for the other or pays for its memory.
 *
 *   oshrun -np 4 ./team_spaces
 */
#include <shmemx.h>
#include <stdio.h>

static void sum_vectors(const char *name, shmem_team_t team, size_t length)
{
    shmem_space_config_t config = {.size = length * sizeof(long)};
    shmem_space_t space;
    if (shmem_space_create(team, config, &space) != 0) {
        fprintf(stderr, "team_spaces: %s\n", shmemx_space_error());
        shmem_global_exit(1);
    }

    long *vector = shmem_space_malloc(space, config.size);
    for (size_t i = 0; i < length; i++)
        vector[i] = shmem_my_pe() + (long)i;
    shmem_team_sync(team);
    shmem_long_sum_reduce(team, vector, vector, length);

    if (shmem_team_my_pe(team) == 0)
        printf("%s team of %d: %zu sums, from %ld to %ld\n", name, shmem_team_n_pes(team), length,
               vector[0], vector[length - 1]);

    shmem_space_free(space, vector); /* synchronises the team, so destroying is safe */
    shmem_space_destroy(space);
}

int main(void)
{
    shmem_init();
    int pes = shmem_n_pes();

    shmem_team_t even, odd = SHMEM_TEAM_INVALID;
    shmem_team_split_strided(SHMEM_TEAM_WORLD, 0, 2, (pes + 1) / 2, NULL, 0, &even);
    if (pes > 1) shmem_team_split_strided(SHMEM_TEAM_WORLD, 1, 2, pes / 2, NULL, 0, &odd);

    if (even != SHMEM_TEAM_INVALID) sum_vectors("even", even, 1000);
    if (odd != SHMEM_TEAM_INVALID) sum_vectors("odd", odd, 50000);

    shmem_team_destroy(even);
    shmem_team_destroy(odd);
    shmem_finalize();
    return 0;
}
