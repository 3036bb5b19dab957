/* Global data under the strain that argv[1] names. Prints "ok" on each PE that finds it whole. */
#include <pthread.h>
#include <shmem.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#define REQUIRE(condition) \
    ((condition) ? (void)0 : (fprintf(stderr, "line %d: %s\n", __LINE__, #condition), exit(2)))

enum { SPARSE = 1 << 28, DENSE = 1 << 25 };

/* Large enough for the medium code model to put them in segments of their own. */
static const long constants[20000] = {11, 22};
static long table[20000] = {33};
static long initialised = 7, zeroed, gathered[2];
static char sparse[SPARSE];
static atomic_long counter;
static atomic_int stop;

static int next_pe(void)
{
    return (shmem_my_pe() + 1) % shmem_n_pes();
}

static void check_basics(long expected)
{
    REQUIRE(shmem_long_g(&initialised, next_pe()) == expected);
    REQUIRE(shmem_long_g(&constants[1], next_pe()) == 22);
    REQUIRE(shmem_char_g(&sparse[SPARSE / 2], next_pe()) == 9);
    REQUIRE(shmem_char_g(&sparse[SPARSE - 1], next_pe()) == 0);
    shmem_long_broadcast(SHMEM_TEAM_WORLD, gathered, constants, 2, 0);
    REQUIRE(gathered[1] == 22);
    REQUIRE(shmem_long_atomic_fetch_inc(table, next_pe()) == 33);
}

static long resident_kib(const char *field)
{
    char line[256];
    long kib = -1;
    FILE *status = fopen("/proc/self/status", "r");
    while (fgets(line, sizeof line, status))
        if (strncmp(line, field, strlen(field)) == 0) kib = strtol(line + strlen(field), NULL, 10);
    fclose(status);
    return kib;
}

static void *count_up(void *own_count)
{
    while (!stop) {
        counter++;
        ++*(long *)own_count;
    }
    return NULL;
}

static void fork_children(void)
{
    for (long round = 1; round <= 20; round++) {
        zeroed = round;
        pid_t child = fork();
        if (child == 0) {
            int saw_the_moment_of_the_fork = zeroed == round && sparse[SPARSE / 2] == 9;
            zeroed = initialised = -1;
            if (round == 1) REQUIRE(resident_kib("RssAnon:") < SPARSE / 1024 / 8);
            if (round == 2) shmem_finalize();
            if (round == 3 && close(STDERR_FILENO) == 0) shmem_long_p(&initialised, -1, next_pe());
            exit(saw_the_moment_of_the_fork ? 3 : 4);
        }
        zeroed = 0;
        int status;
        REQUIRE(waitpid(child, &status, 0) == child && WEXITSTATUS(status) == (round == 3 ? 1 : 3));
        REQUIRE(zeroed == 0 && initialised == 7);
    }
    REQUIRE(WEXITSTATUS(system("exit 6")) == 6);
    FILE *pipe = popen("echo piped", "r");
    REQUIRE(fgetc(pipe) == 'p' && pclose(pipe) == 0);
    shmem_barrier_all();
}

/* A page that only a peer has written is not in this PE's page table. */
static void initialise_again(void)
{
    shmem_char_p(&sparse[SPARSE / 4], 5, next_pe());
    shmem_finalize();
    shmem_init();
    REQUIRE(shmem_char_g(&sparse[SPARSE / 4], next_pe()) == 5);
}

/* A child's data is private again, and so is moved by shmem_init, not before main. */
static int wait_for_child(void)
{
    int status;
    wait(&status);
    return WIFSIGNALED(status) ? 128 + WTERMSIG(status) : WEXITSTATUS(status);
}

int main(int argc, char **argv)
{
    const char *strain = argc > 1 ? argv[1] : "";
    pthread_t thread;
    sigset_t every_signal;
    sigfillset(&every_signal);
    long own_count = 0;
    int has_thread = strstr(strain, "thread") != NULL;
    sparse[SPARSE / 2] = 9;
    if (strstr(strain, "late") && fork() != 0) return wait_for_child();
    if (strcmp(strain, "closes") == 0) closefrom(3);
    if (strcmp(strain, "masked-thread") == 0) sigprocmask(SIG_BLOCK, &every_signal, NULL);
    if (has_thread) {
        memset(sparse, 1, DENSE); /* so that the move takes a while */
        pthread_create(&thread, NULL, count_up, &own_count);
    }
    shmem_init();
    if (strcmp(strain, "fork") == 0) fork_children();
    if (strcmp(strain, "again") == 0 || has_thread) initialise_again();
    if (has_thread) {
        stop = 1;
        pthread_join(thread, NULL);
        REQUIRE(counter == own_count);
    }
    if (strcmp(strain, "spawns") == 0) REQUIRE(system(argv[0]) == 0);
    if (argc > 2) *(volatile long *)constants = 0;
    check_basics(7);
    shmem_finalize();
    if (strcmp(strain, "fork") == 0 && fork() == 0) {
        initialised = -1;
        _exit(0);
    }
    wait(NULL);
    REQUIRE(initialised == 7);
    puts("ok");
    return 0;
}
