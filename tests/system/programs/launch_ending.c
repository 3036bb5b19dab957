/* Ends the last PE in the way that the argument names, while the others wait for it. */
#include <shmem.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <unistd.h>

static int flag;

int main(int argc, char **argv)
{
    const char *how = argc > 1 ? argv[1] : "";
    int status = argc > 2 ? (int)strtol(argv[2], NULL, 10) : 0;
    setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
    shmem_init();
    int is_last = shmem_my_pe() == shmem_n_pes() - 1;
    printf("%d\n", (int)getpid());
    shmem_barrier_all();

    if (strcmp(how, "finalize") == 0) {
        shmem_finalize();
        if (is_last) return status;
        usleep(500000); /* longer than oshrun would allow after a failure */
        puts("undisturbed");
        return 0;
    }
    if (is_last) {
        if (strcmp(how, "crash") == 0) raise(SIGSEGV);
        if (strcmp(how, "kill") == 0) raise(SIGKILL);
        if (strcmp(how, "return") == 0) return status;
        if (strcmp(how, "_exit") == 0) _exit(status);
        if (strcmp(how, "global_exit") == 0) shmem_global_exit(status);
    }
    shmem_int_wait_until(&flag, SHMEM_CMP_NE, 0);
    return 0;
}
