/* Threads of one PE share a space that has no barriers, and are given each other's old blocks. */
#include <pthread.h>
#include <shmem.h>

enum { THREADS = 12, ROUNDS = 20000, SPACE_BYTES = 1 << 20 };

static void *resize_blocks(void *space)
{
    for (int round = 0; round < ROUNDS; round++) {
        long *block = shmem_space_malloc(space, 64);
        /* A block that cannot grow lives on. */
        if (round == 0 && shmem_space_realloc(space, block, 2 * SPACE_BYTES)) shmem_global_exit(3);
        shmem_long_p(block, 1, 0);
        block = shmem_space_realloc(space, block, 4096);
        shmem_long_p(block + 100, 1, 0);
        shmem_space_free(space, block);
    }
    return NULL;
}

int main(void)
{
    shmem_init_thread(SHMEM_THREAD_MULTIPLE, &(int){0});
    shmem_space_t space;
    shmem_space_create(SHMEM_TEAM_WORLD,
                       (shmem_space_config_t){.size = SPACE_BYTES, .flags = SHMEM_SPACE_NO_SYNC},
                       &space);
    pthread_t threads[THREADS];
    for (int i = 0; i < THREADS; i++)
        pthread_create(&threads[i], NULL, resize_blocks, space);
    for (int i = 0; i < THREADS; i++)
        pthread_join(threads[i], NULL);
    shmem_finalize();
    return 0;
}
