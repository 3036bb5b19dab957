/* Each PE prints its host, the PEs of its SHMEM_TEAM_SHARED, those that shmem_ptr reaches, and the
 * variables that the arguments name. -DPADDING=N changes the layout of its data. */
#include <shmem.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#ifndef PADDING
#define PADDING 1
#endif

static long words[PADDING];

int main(int argc, char **argv)
{
    char host[64] = "";
    gethostname(host, sizeof host - 1);
    shmem_init();
    printf("%d|%s|", shmem_my_pe(), host);
    for (int rank = 0; rank < shmem_team_n_pes(SHMEM_TEAM_SHARED); rank++)
        printf("%d ", shmem_team_translate_pe(SHMEM_TEAM_SHARED, rank, SHMEM_TEAM_WORLD));
    printf("|");
    for (int pe = 0; pe < shmem_n_pes(); pe++)
        if (shmem_ptr(words, pe)) printf("%d ", pe);
    for (int i = 1; i < argc; i++) {
        const char *value = getenv(argv[i]);
        printf("|%s", value ? value : "unset");
    }
    printf("\n");
    shmem_finalize();
    return 0;
}
