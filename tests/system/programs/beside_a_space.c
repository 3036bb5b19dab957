/* One thread keeps putting from a private page in the same GiB as a space, which another destroys.
 * They share a CPU, so that the first is stopped at a random instruction while the second works. */
#define _GNU_SOURCE
#include <pthread.h>
#include <sched.h>
#include <shmemx.h>
#include <stdatomic.h>
#include <stdio.h>
#include <sys/mman.h>
#include <unistd.h>

enum { ROUNDS = 300, PAGE = 65536 };

static long target[2];
static atomic_bool should_stop;

static void *keep_putting(void *page)
{
    while (!should_stop)
        shmem_long_iput(target, page, 1, 1, 2, 0);
    return NULL;
}

static int run_round(void)
{
    shmem_space_t space;
    if (shmem_space_create(SHMEM_TEAM_WORLD, (shmem_space_config_t){.size = PAGE}, &space) != 0)
        return 0;
    char *wanted = (char *)shmemx_space_address(space, 0) + (1 << 29);
    void *page = mmap(wanted, PAGE, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    pthread_t thread;
    should_stop = 0;
    pthread_create(&thread, NULL, keep_putting, page);
    usleep(200);
    shmem_space_destroy(space);
    should_stop = 1;
    pthread_join(thread, NULL);
    munmap(page, PAGE);
    return page == wanted;
}

int main(void)
{
    cpu_set_t one;
    CPU_ZERO(&one);
    CPU_SET(sched_getcpu(), &one);
    sched_setaffinity(0, sizeof one, &one);
    shmem_init_thread(SHMEM_THREAD_MULTIPLE, &(int){0});
    int rounds = 0;
    while (rounds < ROUNDS && run_round())
        rounds++;
    printf("%d rounds\n", rounds);
    shmem_finalize();
    return 0;
}
