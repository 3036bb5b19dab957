/* What starting costs a PE. PE 0 prints means over all PEs: the nanoseconds of CPU time, and the
 * KiB of private memory with page tables that the launcher's PMIx client and then the library add.
 */
#include "clock.h"

#include <dlfcn.h>
#include <shmem.h>
#include <stdio.h>
#include <string.h>

enum { CPU, CLIENT, LIBRARY, FIGURES };

static double read_kib(const char *path, const char *label)
{
    FILE *file = fopen(path, "r");
    if (!file) exit(EXIT_FAILURE);
    double kib = 0;
    for (char line[256]; fgets(line, sizeof line, file);)
        if (strstr(line, label) == line) kib = strtod(line + strlen(label), NULL);
    fclose(file);
    return kib;
}

/* RssAnon would be quicker, but the kernel keeps that count only roughly. */
static double private_kib(void)
{
    return read_kib("/proc/self/smaps_rollup", "Anonymous:") +
           read_kib("/proc/self/status", "VmPTE:");
}

int main(void)
{
    static double own[FIGURES], all[FIGURES];
    /* The library has loaded PMIx, whose calls nest. */
    int (*connect)(void *, void *, size_t) = dlsym(RTLD_DEFAULT, "PMIx_Init");
    int (*disconnect)(void *, size_t) = dlsym(RTLD_DEFAULT, "PMIx_Finalize");
    double at_start = private_kib(), cpu_at_start = clock_ns(CLOCK_PROCESS_CPUTIME_ID);
    if (!connect || !disconnect || connect(NULL, NULL, 0) != 0) return EXIT_FAILURE;
    own[CLIENT] = private_kib() - at_start;
    shmem_init();
    own[CPU] = clock_ns(CLOCK_PROCESS_CPUTIME_ID) - cpu_at_start;
    own[LIBRARY] = private_kib() - at_start - own[CLIENT];

    shmem_double_sum_reduce(SHMEM_TEAM_WORLD, all, own, FIGURES);
    for (int i = 0; shmem_my_pe() == 0 && i < FIGURES; i++)
        printf("%.1f\n", all[i] / shmem_n_pes());
    shmem_finalize();
    return disconnect(NULL, 0) != 0;
}
