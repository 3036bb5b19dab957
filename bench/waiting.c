/* What the waiting policy does to barriers. PE 0 prints a barrier's nanoseconds, the median of
 * those between the first PE to leave one and the last, and the cores that a long wait keeps busy.
 */
#include "clock.h"

#include <shmem.h>
#include <stdio.h>

enum { FEWEST_BARRIERS = 5, MOST_BARRIERS = 20000 };
#define BUDGET_NS 1e8
#define LONG_WAIT_NS 100000000

static double left[MOST_BARRIERS], first[MOST_BARRIERS], last[MOST_BARRIERS];

static double time_barriers(size_t count)
{
    static double own, slowest;
    shmem_barrier_all();
    double start = now_ns();
    for (size_t i = 0; i < count; i++)
        shmem_barrier_all();
    own = (now_ns() - start) / (double)count;
    shmem_double_max_reduce(SHMEM_TEAM_WORLD, &slowest, &own, 1);
    return slowest;
}

static double find_skew(size_t count)
{
    for (size_t i = 0; i < count; i++) {
        shmem_barrier_all();
        left[i] = now_ns();
    }
    shmem_double_min_reduce(SHMEM_TEAM_WORLD, first, left, count);
    shmem_double_max_reduce(SHMEM_TEAM_WORLD, last, left, count);
    for (size_t i = 0; i < count; i++)
        last[i] -= first[i];
    return median(last, count);
}

static double cores_used_while_one_is_late(void)
{
    static double own, all;
    shmem_barrier_all();
    double start = now_ns(), cpu_at_start = clock_ns(CLOCK_PROCESS_CPUTIME_ID);
    if (shmem_my_pe() == 0) nanosleep(&(struct timespec){0, LONG_WAIT_NS}, NULL);
    shmem_barrier_all();
    own = (clock_ns(CLOCK_PROCESS_CPUTIME_ID) - cpu_at_start) / (now_ns() - start);
    shmem_double_sum_reduce(SHMEM_TEAM_WORLD, &all, &own, 1);
    return all;
}

int main(void)
{
    shmem_init();
    size_t count = FEWEST_BARRIERS;
    double each = time_barriers(count);
    while (4 * count <= MOST_BARRIERS && 4 * (double)count * each < BUDGET_NS)
        each = time_barriers(count *= 4);
    double skew = find_skew(count), cores = cores_used_while_one_is_late();
    if (shmem_my_pe() == 0) printf("%.1f %.1f %.3f\n", each, skew, cores);
    shmem_finalize();
    return 0;
}
