/* What shmem_init costs a PE. PE 0 prints the means over all PEs of its CPU time in nanoseconds,
 * and of the KiB of private memory that it adds, page tables included. */
#include "clock.h"

#include <shmem.h>
#include <stdio.h>
#include <string.h>

enum { CPU, MEMORY, FIGURES };

static double private_kib(void)
{
    FILE *status = fopen("/proc/self/status", "r");
    if (!status) exit(EXIT_FAILURE);
    double kib = 0;
    for (char line[256]; fgets(line, sizeof line, status);)
        if (strstr(line, "RssAnon:") == line || strstr(line, "VmPTE:") == line)
            kib += strtod(strchr(line, ':') + 1, NULL);
    fclose(status);
    return kib;
}

int main(void)
{
    static double own[FIGURES], all[FIGURES];
    double memory_before = private_kib(), cpu_before = clock_ns(CLOCK_PROCESS_CPUTIME_ID);
    shmem_init();
    own[CPU] = clock_ns(CLOCK_PROCESS_CPUTIME_ID) - cpu_before;
    own[MEMORY] = private_kib() - memory_before;
    shmem_double_sum_reduce(SHMEM_TEAM_WORLD, all, own, FIGURES);
    if (shmem_my_pe() == 0)
        printf("%.0f %.1f\n", all[CPU] / shmem_n_pes(), all[MEMORY] / shmem_n_pes());
    shmem_finalize();
    return 0;
}
