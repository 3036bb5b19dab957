/* Makes a known number of the calls that export_profiler.c counts, among others that could be built
 * from them. */
#include <shmem.h>

static long lock, counter, total;

int main(void)
{
    shmem_init();
    int next = (shmem_my_pe() + 1) % shmem_n_pes();
    long *words = shmem_malloc(3 * sizeof *words);
    shmem_long_p(&words[0], 1, next);
    shmem_long_p(&words[1], 2, next);
    shmem_p(&words[2], 3L, next);
    shmem_long_atomic_inc(&counter, next);
    shmem_quiet();
    shmem_barrier_all();

    shmem_team_t team;
    shmem_team_split_strided(SHMEM_TEAM_WORLD, 0, 1, shmem_n_pes(), NULL, 0, &team);
    shmem_long_inc(&counter, next);
    shmem_set_lock(&lock);
    shmem_clear_lock(&lock);
    shfree(shmem_realloc(shmalloc(8), 8000));
    shmem_long_sum_reduce(team, &total, &counter, 1);
    shmem_team_destroy(team);
    shmem_barrier_all();

    int wrong = words[0] + words[1] + words[2] != 6 || total != 2L * shmem_n_pes();
    shmem_free(words);
    shmem_finalize();
    return wrong;
}
