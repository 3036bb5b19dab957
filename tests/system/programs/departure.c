/* The last PE leaves as argv[1] says, while the others do what argv[2] says. */
#include <pthread.h>
#include <shmem.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

static long flag, lock, sum, sync_array[SHMEM_SYNC_SIZE], kept = 42;

/* PE 0 is slow and PE 1 waits for it, so the job can still finish. */
static void finish_slowly(int me, int last)
{
    if (me == 0) {
        usleep(1300 * 1000);
        printf("read %ld\n", shmem_long_g(&kept, last));
        shmem_long_p(&flag, 1, 1);
    }
    if (me == 1) shmem_long_wait_until(&flag, SHMEM_CMP_EQ, 1);
}

static void *idle_then_set(void *sets)
{
    usleep(1300 * 1000);
    if (sets)
        __atomic_store_n(&flag, 1, __ATOMIC_RELEASE);
    else
        pause();
    return NULL;
}

static void wait_beside_a_thread(int sets)
{
    pthread_t thread;
    pthread_create(&thread, NULL, idle_then_set, sets ? &flag : NULL);
    shmem_long_wait_until(&flag, SHMEM_CMP_EQ, 1);
}

/* Leaves text in a buffer that only a flush will save. */
static void write_unflushed(int me, const char *folder)
{
    char path[4096];
    snprintf(path, sizeof path, "%s/%d", folder, me);
    fprintf(fopen(path, "w"), "from PE %d", me);
}

static void read_at_exit(void)
{
    if (shmem_my_pe() != 0) return;
    usleep(300 * 1000);
    printf("read %ld\n", shmem_long_g(&kept, 1));
}

/* As a program's own die() would, after an exec that failed. */
static void end_a_child(int last)
{
    int status;
    if (fork() == 0) shmem_global_exit(5);
    wait(&status);
    printf("child %d, read %ld\n", WEXITSTATUS(status), shmem_long_g(&kept, last));
}

static int allocates_at_exit;

static void finalize_at_exit(void)
{
    if (allocates_at_exit) shmem_free(shmem_malloc(8));
    shmem_finalize();
}

int main(int argc, char **argv)
{
    const char *how = argv[1], *others = argv[2];
    if (strcmp(how, "reads") == 0) atexit(read_at_exit);
    allocates_at_exit = !strstr(how, "plain");
    if (strstr(how, "atexit")) atexit(finalize_at_exit);
    if (strncmp(how, "start_pes", strlen("start_pes")) == 0)
        start_pes(0);
    else
        shmem_init();
    int me = shmem_my_pe(), last = shmem_n_pes() - 1;
    if (argc > 3) write_unflushed(me, argv[3]);
    if (me == last) shmem_set_lock(&lock);
    shmem_barrier_all();

    if (me == last) {
        if (strstr(how, "global_exit")) shmem_global_exit(5);
        if (strcmp(how, "finalize") == 0) shmem_finalize();
        return strstr(how, "-3") ? 3 : 0;
    }
    if (strcmp(others, "barrier") == 0) shmem_barrier_all();
    if (strcmp(others, "reduce") == 0) shmem_long_sum_reduce(SHMEM_TEAM_WORLD, &sum, &flag, 1);
    if (strcmp(others, "active-set") == 0) shmem_barrier(0, 0, last + 1, sync_array);
    if (strcmp(others, "lock") == 0) shmem_set_lock(&lock);
    if (strcmp(others, "wait") == 0) shmem_long_wait_until(&flag, SHMEM_CMP_EQ, 1);
    if (strcmp(others, "wait-any") == 0 && me == 0)
        shmem_long_wait_until_any(&flag, 1, NULL, SHMEM_CMP_EQ, 1);
    while (strcmp(others, "test") == 0 && !shmem_long_test(&flag, SHMEM_CMP_EQ, 1)) {
    }
    while (strcmp(others, "test-lock") == 0 && shmem_test_lock(&lock)) {
    }
    if (strncmp(others, "thread", strlen("thread")) == 0)
        wait_beside_a_thread(strcmp(others, "thread-sets") == 0);
    if (strcmp(others, "pass") == 0) shmem_barrier_all(), puts("passed");
    if (strcmp(others, "child") == 0) end_a_child(last);
    if (strcmp(others, "slow") == 0) finish_slowly(me, last);
    if (strcmp(how, "finalize") == 0) shmem_finalize();
    return 0;
}
