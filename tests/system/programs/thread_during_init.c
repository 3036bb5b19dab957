/* One thread starts another while shmem_init runs, and that one later ends its own PE's wait. */
#include <pthread.h>
#include <shmem.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static long flag;
static atomic_bool is_running;

static void await_init(void)
{
    while (!is_running)
        usleep(1000);
}

static void *set_late(void *unused)
{
    await_init();
    usleep(1300 * 1000);
    shmem_long_atomic_set(&flag, 1, shmem_my_pe());
    return unused;
}

static void *start_setter(void *setter)
{
    usleep(200 * 1000);
    pthread_create(setter, NULL, set_late, NULL);
    await_init();
    return NULL;
}

int main(void)
{
    /* PE 0 comes late, which keeps the other in shmem_init. */
    const char *rank = getenv("PMIX_RANK");
    if (!rank) return EXIT_FAILURE;
    bool waits = strcmp(rank, "0") != 0;
    pthread_t starter, setter;
    if (waits)
        pthread_create(&starter, NULL, start_setter, &setter);
    else
        usleep(500 * 1000);
    shmem_init_thread(SHMEM_THREAD_MULTIPLE, &(int){0});
    is_running = true;
    if (waits) {
        pthread_join(starter, NULL);
        shmem_long_wait_until(&flag, SHMEM_CMP_EQ, 1);
        pthread_join(setter, NULL);
    }
    shmem_finalize();
    return 0;
}
