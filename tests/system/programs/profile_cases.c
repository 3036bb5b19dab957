/* Profiled jobs that are uneven, or end oddly. The argument names one.
 */
#define _GNU_SOURCE
#include <shmemx.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

static long word, result;
static int me, pes;

/* With $OWN_CLOCKS, the PEs' clocks are hours apart, as those of different machines are. */
int clock_gettime(clockid_t clock, struct timespec *now)
{
    int status = (int)syscall(SYS_clock_gettime, clock, now);
    const char *rank = getenv("PMIX_RANK");
    if (clock == CLOCK_MONOTONIC && rank && getenv("OWN_CLOCKS"))
        now->tv_sec += 3600 * (10 - strtol(rank, NULL, 10));
    return status;
}

static void put_five(void)
{
    for (int i = 0; i < 5; i++)
        shmem_long_p(&word, 1, (me + 1) % pes);
    shmem_barrier_all();
}

static void be_late(int pe)
{
    if (me == pe) usleep(300000);
}

static void uneven(void)
{
    for (int i = 0; i < 2; i++) {
        be_late(2);
        shmem_barrier_all(); /* @barrier */
    }
    be_late(1);
    shmem_long_broadcast(SHMEM_TEAM_WORLD, &result, &word, 1, 0); /* @broadcast */
    be_late(3);
}

/* Each is a copy of one line, as a compiler makes them. */
#define ALLOCATE_TWICE                                                                  \
    shmem_space_create(SHMEM_TEAM_WORLD, (shmem_space_config_t){.size = 4096}, &space), \
        shmem_space_malloc(space, 16), shmem_space_malloc(space, 32)
#define ON_TWO_PATHS (me == 0 ? (ALLOCATE_TWICE, getpid()) : (getppid(), ALLOCATE_TWICE, 0))

static void allocate_on_two_paths(void)
{
    shmem_space_t space;
    word = ON_TWO_PATHS;
}

/* As a disk does that fills up during the run. */
static void allow_small_files_only(void)
{
    signal(SIGXFSZ, SIG_IGN);
    setrlimit(RLIMIT_FSIZE, &(struct rlimit){1000, 1000});
}

int main(int argc, char **argv)
{
#define IS(name) (argc > 1 && strcmp(argv[1], name) == 0)
    if (IS("start_pes"))
        start_pes(0);
    else
        shmem_init();
    me = shmem_my_pe();
    pes = shmem_n_pes();
    if (IS("announce")) puts("running");
    if (IS("idle")) return 0;
    put_five();

    if (IS("uneven")) uneven();
    if (IS("two_paths")) allocate_on_two_paths();
    if (IS("full_disk")) allow_small_files_only();
    if (IS("chdir") && chdir("/") != 0) abort();
    if (IS("fork")) {
        if (fork() == 0) exit(1);
        wait(NULL);
    }
    if (IS("twice")) {
        shmem_finalize();
        shmem_init();
        put_five();
    }
    if (IS("flush_and_crash")) {
        shmem_pcontrol(2);
        shmem_barrier_all();
    }
    if ((IS("crash") || IS("flush_and_crash")) && me == 1) raise(SIGKILL);
    if (IS("all_global_exit") || (IS("global_exit") && me == 1)) shmem_global_exit(7);
    if (IS("all_fail") || (IS("fail") && me == 1)) return 7;
    if (IS("start_pes") || IS("all_return") || (IS("one_returns") && me == 1)) return 0;
    shmem_finalize();
    return 0;
}
