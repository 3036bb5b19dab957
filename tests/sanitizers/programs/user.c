/* A user's program for the debugging tools. It is correct unless its argument plants a bug. */
#include <limits.h>
#include <pthread.h>
#include <shmem.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { WORDS = 5, THREADS = 2 };

int received[WORDS];
static int initialised[WORDS] = {1, 2, 3, 4, 5};
static long counter, total, lock;
static int racy;
static const char *bug = "";

static int is_planted(const char *name)
{
    return strcmp(bug, name) == 0;
}

static void *count(void *unused)
{
    shmem_ctx_t ctx;
    if (is_planted("race")) racy++;
    if (shmem_ctx_create(SHMEM_CTX_PRIVATE, &ctx) != 0) abort();
    for (int i = 0; i < 100; i++)
        shmem_ctx_long_atomic_inc(ctx, &counter, 0);
    shmem_ctx_destroy(ctx);
    return unused;
}

/* A thread hands data to another of the same PE, with nothing but the library to order them. */
static long handed_over;
static uint64_t handover_signal;

static void *hand_over(void *unused)
{
    long value = 42;
    shmem_long_put_signal(&handed_over, &value, 1, &handover_signal, 1, SHMEM_SIGNAL_SET,
                          shmem_my_pe());
    shmem_quiet();
    return unused;
}

static int use_threads(void)
{
    pthread_t threads[THREADS + 1];
    for (int i = 0; i <= THREADS; i++)
        if (pthread_create(&threads[i], NULL, i < THREADS ? count : hand_over, NULL) != 0) abort();
    shmem_signal_wait_until(&handover_signal, SHMEM_CMP_EQ, 1);
    int right = handed_over == 42;
    for (int i = 0; i <= THREADS; i++)
        pthread_join(threads[i], NULL);
    return right;
}

static void commit_bug(void)
{
    volatile int index = WORDS, largest = INT_MAX;
    int *memory = calloc(WORDS, sizeof(int));
    volatile int *volatile global = received, *volatile block = memory;
    if (is_planted("global-overflow")) global[index] = 1;
    if (is_planted("heap-overflow")) block[index] = 1;
    if (is_planted("integer-overflow")) block[0] = largest + index;
    if (is_planted("crash")) abort();
    free(memory);
}

/* A place for a breakpoint. */
__attribute__((noinline)) static void report(int right)
{
    printf("PE %d is %s\n", shmem_my_pe(), right ? "right" : "wrong");
}

int main(int argc, char **argv)
{
    int provided;
    if (argc > 1) bug = argv[1];
    shmem_init_thread(SHMEM_THREAD_MULTIPLE, &provided);
    int pes = shmem_n_pes(), next = (shmem_my_pe() + 1) % pes, fetched[WORDS];

    shmem_space_t space;
    if (shmem_space_create(SHMEM_TEAM_WORLD, (shmem_space_config_t){.size = 4096}, &space)) abort();
    int *on_heap = shmem_malloc(sizeof received);
    int *in_space = shmem_space_malloc(space, sizeof received);
    shmem_int_put(received, initialised, WORDS, next);
    shmem_int_put(on_heap, initialised, WORDS, next);
    shmem_int_put(in_space, initialised, WORDS, next);
    int right = use_threads();
    shmem_set_lock(&lock);
    shmem_clear_lock(&lock);
    shmem_barrier_all();

    shmem_int_get(fetched, received, WORDS, next);
    shmem_long_sum_reduce(SHMEM_TEAM_WORLD, &total, &counter, 1);
    right &= total == 100L * THREADS * pes;
    for (int i = 0; i < WORDS; i++)
        right &= fetched[i] == i + 1 && on_heap[i] == i + 1 && in_space[i] == i + 1;

    commit_bug();
    report(right);
    shmem_free(on_heap);
    shmem_finalize();
    return !right;
}
