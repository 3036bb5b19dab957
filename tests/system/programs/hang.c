/* Hangs in the way that its first argument names, until the file that its second names exists. The
 * last PE is the one that keeps the others waiting. Tests find lines by the labels in comments. */
#define _GNU_SOURCE
#include <pthread.h>
#include <shmemx.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static const char *go_file;
static int me, last;
static int flag = -5;
static unsigned long flags[4];
static long first_lock, second_lock;

static void announce(void)
{
    printf("PE %d is ready as %d\n", me, (int)getpid());
    fflush(stdout);
}

static void dawdle(void)
{
    while (access(go_file, F_OK) != 0)
        usleep(10000);
}

static void barrier(void)
{
    /* The last PE has a long wait behind it, which must not be reported. */
    if (me != last) usleep(250000);
    shmem_sync_all();
    announce();
    if (me == last) dawdle();
    shmem_barrier_all(); /* barrier */
}

static void variables(void)
{
    long *words = shmem_calloc(8, sizeof *words);
    announce();
    if (me == 0) shmem_int_wait_until(&flag, SHMEM_CMP_EQ, 1);                    /* global */
    if (me == 1) shmem_long_wait_until(&words[2], SHMEM_CMP_GE, 3);               /* heap */
    if (me == 2) shmem_ulong_wait_until_any(flags + 1, 3, NULL, SHMEM_CMP_NE, 0); /* any */
    if (me != last) return;
    shmem_long_p(&words[2], 2, 1);
    shmem_quiet();
    dawdle();
    shmem_int_p(&flag, 1, 0);
    shmem_long_p(&words[2], 3, 1);
    shmem_ulong_p(&flags[3], 1, 2);
}

static void polling(void)
{
    announce();
    if (me == last) {
        dawdle();
        for (int pe = 0; pe < last; pe++)
            shmem_int_p(&flag, 1, pe);
        return;
    }
    while (!shmem_int_test(&flag, SHMEM_CMP_GT, 0)) /* test */
        if (me == 0) usleep(20000);
}

static void constant(void)
{
    static const long fixed = 7;
    announce();
    while (!shmem_long_test((long *)&fixed, SHMEM_CMP_EQ, 1)) /* constant */
        if (access(go_file, F_OK) == 0) break;
}

static void queue(void)
{
    if (me == last) shmem_set_lock(&first_lock);
    shmem_barrier_all();
    announce();
    if (me == last) dawdle();
    if (me == 0)
        while (shmem_test_lock(&first_lock)) /* test lock */
            usleep(1000);
    else if (me != last)
        shmem_set_lock(&first_lock); /* set lock */
    shmem_clear_lock(&first_lock);
}

/* For two PEs, and for ever. */
static void deadlock(void)
{
    shmem_set_lock(me == 0 ? &first_lock : &second_lock);
    shmem_barrier_all();
    announce();
    shmem_set_lock(me == 0 ? &second_lock : &first_lock); /* deadlock */
}

static void teams(void)
{
    shmem_team_t odd;
    shmem_team_split_strided(SHMEM_TEAM_WORLD, 1, 2, (last + 1) / 2, NULL, 0, &odd);
    announce();
    if (me == last) dawdle();
    if (me % 2 == 1) shmem_team_sync(odd); /* team */
    shmem_free(shmem_malloc(8));           /* malloc */
}

static void *wait_in_thread(void *unused)
{
    shmem_int_wait_until(&flag, SHMEM_CMP_EQ, 1); /* thread */
    return unused;
}

static void threads(void)
{
    pthread_t helpers[3] = {0};
    for (int i = 0; i < 3 && me != last; i++)
        pthread_create(&helpers[i], NULL, wait_in_thread, NULL);
    announce();
    if (me == last) dawdle();
    for (int pe = 0; pe < last && me == last; pe++)
        shmem_int_p(&flag, 1, pe);
    if (me == 0) shmem_barrier_all(); /* main thread */
    for (int i = 0; i < 3 && me != last; i++)
        pthread_join(helpers[i], NULL);
    if (me != 0) shmem_barrier_all();
}

/* The test stops the last PE. */
static void get(void)
{
    shmem_int_g(&flag, last);
    shmem_barrier_all();
    announce();
    while (me == 0 && access(go_file, F_OK) != 0)
        shmem_getmem(flags, &flag, sizeof flag, last); /* get */
    dawdle();
}

static void busy(void)
{
    static int seen, seen_by_any;
    announce();
    while (!seen_by_any) {
        if (rand() % 2) usleep(1000);
        seen = access(go_file, F_OK) == 0;
        shmem_int_max_reduce(SHMEM_TEAM_WORLD, &seen_by_any, &seen, 1);
    }
}

static void on_quit(int number)
{
    static const char line[] = "the program's handler ran\n";
    if (write(STDOUT_FILENO, line, sizeof line - 1) < 0) _exit(number);
}

static void block_every_signal(void)
{
    sigset_t all;
    sigfillset(&all);
    sigdelset(&all, SIGTERM);
    pthread_sigmask(SIG_BLOCK, &all, NULL);
}

static void before_init(const char *name)
{
    const char *rank = getenv("PMIX_RANK");
    me = rank ? (int)strtol(rank, NULL, 10) : 0;
    srand((unsigned)me + 1);
    if (strcmp(name, "handler") == 0 && me == 0) signal(SIGQUIT, on_quit);
    if (strcmp(name, "blocked") == 0) block_every_signal();
    if (strcmp(name, "init") == 0) announce();
    if (strcmp(name, "init") == 0 && me == 1) dawdle();
}

int main(int argc, char **argv)
{
    static const struct {
        const char *name;
        void (*run)(void);
    } hangs[] = {{"barrier", barrier},
                 {"handler", barrier},
                 {"blocked", barrier},
                 {"polling", polling},
                 {"variables", variables},
                 {"constant", constant},
                 {"queue", queue},
                 {"teams", teams},
                 {"deadlock", deadlock},
                 {"threads", threads},
                 {"get", get},
                 {"busy", busy}};
    if (argc != 3) return 2;
    const char *name = argv[1];
    go_file = argv[2];
    before_init(name);
    shmem_init_thread(SHMEM_THREAD_MULTIPLE, &(int){0}); /* init */
    last = shmem_n_pes() - 1;
    for (size_t i = 0; i < sizeof hangs / sizeof *hangs; i++)
        if (strcmp(name, hangs[i].name) == 0) hangs[i].run();

    if (strcmp(name, "end") == 0) {
        announce();
        if (me == 0) return 0;
        if (me == last) dawdle();
    }
    shmem_finalize(); /* finalize */
    if (strcmp(name, "after") == 0) {
        announce();
        if (me == last) dawdle();
    }
    return 0;
}
