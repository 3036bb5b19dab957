/* Threads of PE 0 share the work, each with a context and a CPU of its own, while PE 1 naps. */
#include "rows.h"

#include <pthread.h>
#include <sched.h>
#include <unistd.h>

enum { MOST_THREADS = 2, WORDS_EACH = 512 };
#define AREA_USED sizeof(long[MOST_THREADS][WORDS_EACH])

/* Starting a thread takes as long as thousands of operations, so the rows time this many at once.
 */
enum { BUNDLE = 1 << 20 };

struct worker {
    pthread_t thread;
    shmem_ctx_t ctx;
    long *words;
    long operations;
};

static struct worker workers[MOST_THREADS];

static void *add(void *argument)
{
    const struct worker *worker = argument;
    for (long i = 0; i < worker->operations; i++)
        shmem_ctx_long_atomic_add(worker->ctx, &worker->words[(size_t)i % WORDS_EACH], 1, 1);
    shmem_ctx_quiet(worker->ctx);
    return NULL;
}

/* The launcher has bound the PE to one core, and its threads would inherit that. */
static void start(struct worker *worker, int number)
{
    pthread_attr_t attributes;
    cpu_set_t cpu;
    CPU_ZERO(&cpu);
    CPU_SET((sched_getcpu() + number) % sysconf(_SC_NPROCESSORS_ONLN), &cpu);
    pthread_attr_init(&attributes);
    pthread_attr_setaffinity_np(&attributes, sizeof cpu, &cpu);
    require(pthread_create(&worker->thread, &attributes, add, worker) == 0);
    pthread_attr_destroy(&attributes);
}

/* Some libraries connect a context only while the target is inside a call. */
static void connect_contexts(void)
{
    for (int i = 0; me == 0 && i < MOST_THREADS; i++) {
        require(shmem_ctx_create(SHMEM_CTX_SERIALIZED, &workers[i].ctx) == 0);
        shmem_ctx_long_atomic_fetch(workers[i].ctx, area, 1);
        shmem_ctx_quiet(workers[i].ctx);
    }
    shmem_barrier_all();
}

static void run_threads(int count, long repeats)
{
    static bool is_connected;
    if (!is_connected) connect_contexts();
    is_connected = true;
    if (me == 1) {
        while (!shmem_long_test(flag, SHMEM_CMP_NE, 0))
            usleep(1000);
        return;
    }
    for (int i = 0; i < count; i++) {
        workers[i].words = area + (size_t)i * WORDS_EACH;
        workers[i].operations = repeats * BUNDLE / count;
        if (i > 0) start(&workers[i], i);
    }
    add(&workers[0]);
    for (int i = 1; i < count; i++)
        pthread_join(workers[i].thread, NULL);
    shmem_long_p(flag, 1, 1);
}

static void one_thread(long repeats, size_t size)
{
    (void)size;
    run_threads(1, repeats);
}

static void two_threads(long repeats, size_t size)
{
    (void)size;
    run_threads(2, repeats);
}

static bool has_every_add(long repeats, size_t size)
{
    long total = 0;
    for (size_t i = 0; i <= last_of(size); i++)
        total += area[i];
    return me == 0 || total == repeats * BUNDLE;
}

const struct row thread_rows[] = {
    {"threads", "2^20 atomic adds by one thread", one_thread, has_every_add, AREA_USED, 0},
    {"threads", "2^20 atomic adds by two threads", two_threads, has_every_add, AREA_USED, 0},
    {0},
};
