/* Reading the profiler's counters: exact counts with SHMEM_PROFILE, and refusals without. */
#include "support/check.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>

static long counter, flag;
static int right;

#define READ(subject, ...)                                                            \
    __extension__({                                                                   \
        shmemx_profile_t read;                                                        \
        CHECK_EQUAL(shmemx_profile_read##subject(__VA_ARGS__ &read, sizeof read), 0); \
        read;                                                                         \
    })
#define CHECK_TALLY(tally, count, size) \
    (CHECK_EQUAL((tally).operations, count), CHECK_EQUAL((tally).bytes, size))

static shmemx_profile_t spoiled;

static shmemx_profile_t *spoil(void)
{
    return memset(&spoiled, 0xff, sizeof spoiled);
}

static void check_refused(int status)
{
    CHECK(status != 0);
    CHECK(memcmp(&spoiled, &(shmemx_profile_t){0}, sizeof spoiled) == 0);
}

static void test_unprofiled(void)
{
    check_refused(shmemx_profile_read(spoil(), sizeof spoiled));
    check_refused(shmemx_profile_read_pe(0, spoil(), sizeof spoiled));
    check_refused(shmemx_profile_read_space(SHMEM_SPACE_DEFAULT, spoil(), sizeof spoiled));
    check_refused(shmemx_profile_read_allocation(&counter, spoil(), sizeof spoiled));
    check_refused(shmemx_profile_read_routine("shmem_long_p", spoil(), sizeof spoiled));
}

static void test_wrong_subjects(void)
{
    long private;
    check_refused(shmemx_profile_read_pe(-1, spoil(), sizeof spoiled));
    check_refused(shmemx_profile_read_pe(n_pes, spoil(), sizeof spoiled));
    check_refused(shmemx_profile_read_space(SHMEM_SPACE_INVALID, spoil(), sizeof spoiled));
    check_refused(shmemx_profile_read_allocation(&private, spoil(), sizeof spoiled));
    check_refused(shmemx_profile_read_allocation(NULL, spoil(), sizeof spoiled));
    check_refused(shmemx_profile_read_routine(NULL, spoil(), sizeof spoiled));
    CHECK(shmemx_profile_read(NULL, sizeof spoiled) != 0);
}

static void test_each_subject(void)
{
    shmem_space_t space;
    CHECK_EQUAL(shmem_space_create(SHMEM_TEAM_WORLD, (shmem_space_config_t){.size = MIB}, &space),
                0);
    char *first = shmem_space_malloc(space, 1024), *second = shmem_space_malloc(space, 4096);
    char buffer[100] = {0};
    for (int i = 0; i < 3; i++)
        shmem_putmem(first + 500, buffer, 100, right);
    shmem_getmem(buffer, second + 4095, 1, right);
    shmem_long_atomic_inc(&flag, my_pe);

    shmemx_profile_t all = READ(, );
    CHECK_TALLY(all.of_puts, 3, 300);
    CHECK_TALLY(all.of_gets, 1, 1);
    CHECK_TALLY(all.of_atomics, 1, 8);
    CHECK_TALLY(all.to_self, n_pes > 1 ? 1 : 5, n_pes > 1 ? 8 : 309);
    CHECK_EQUAL(all.to_self.bytes + all.to_same_node.bytes + all.to_other_node.bytes, 309);
    CHECK(all.library_ns > 0 && all.library_ns <= all.profiled_ns);
    CHECK_TALLY(READ(_pe, right, ).of_puts, 3, 300);
    CHECK_TALLY(READ(_pe, my_pe, ).of_atomics, 1, 8);
    shmemx_profile_t of_first = READ(_allocation, first + 1023, );
    CHECK_TALLY(of_first.of_puts, 3, 300);
    CHECK_TALLY(of_first.of_gets, 0, 0);
    CHECK_EQUAL(of_first.peak_bytes, 1024);
    CHECK_TALLY(READ(_allocation, &flag, ).of_atomics, 1, 8);
    CHECK_EQUAL(READ(_routine, "shmem_putmem", ).calls, 3);
    CHECK_EQUAL(READ(_routine, "shmem_put128", ).calls, 0);
    CHECK_EQUAL(READ(, ).calls, all.calls);

    shmem_space_free(space, second);
    check_refused(shmemx_profile_read_allocation(second, spoil(), sizeof spoiled));
    shmemx_profile_t of_space = READ(_space, space, );
    CHECK_TALLY(of_space.of_puts, 3, 300);
    CHECK_TALLY(of_space.of_gets, 1, 1);
    CHECK_EQUAL(of_space.peak_bytes, 5120);
    CHECK_TALLY(READ(_space, SHMEM_SPACE_DEFAULT, ).of_puts, 0, 0);

    /* The same address, now from another line. */
    char *third = shmem_space_malloc(space, 4096);
    CHECK(third == second);
    shmem_getmem(buffer, third, 7, right);
    CHECK_TALLY(READ(_allocation, third, ).of_gets, 1, 7);
    shmem_barrier_all();
    shmem_space_destroy(space);
}

static void test_other_releases_structures(void)
{
    size_t older = offsetof(shmemx_profile_t, of_gets);
    CHECK_EQUAL(shmemx_profile_read(spoil(), older), 0);
    CHECK_EQUAL(spoiled.known_size, older);
    CHECK_EQUAL(spoiled.of_puts.operations, 3);
    CHECK(spoiled.of_gets.operations == UINT64_MAX);

    struct {
        shmemx_profile_t known;
        uint64_t added;
    } newer = {.added = 1};
    CHECK_EQUAL(shmemx_profile_read((shmemx_profile_t *)&newer, sizeof newer), 0);
    CHECK_EQUAL(newer.known.known_size, sizeof newer.known);
    CHECK_EQUAL(newer.added, 0);
}

static void test_levels(void)
{
    static const int levels[] = {0, 1, -5, 3, 0, 2, 0};
    for (size_t i = 0; i < COUNT_OF(levels); i++) {
        describe("level %d", levels[i]);
        shmem_pcontrol(levels[i]);
        shmemx_profile_t before = READ(, );
        shmem_long_g(&flag, right);
        sleep_ms(1);
        shmemx_profile_t after = READ(, );
        CHECK_EQUAL(after.of_gets.operations - before.of_gets.operations, levels[i] > 0);
        CHECK_EQUAL(after.calls - before.calls, levels[i] > 0);
        CHECK_EQUAL(after.profiled_ns > before.profiled_ns, levels[i] > 0);
    }
    /* The members of a collective need not agree. */
    shmem_pcontrol(my_pe % 2);
    shmem_sync_all();
    CHECK_EQUAL(READ(_routine, "shmem_sync_all", ).calls, my_pe % 2);
    shmem_pcontrol(1);
}

/* More than have counters of their own. */
enum { THREADS = 20, WAVES = 2 };
static pthread_barrier_t all_running;

static void *add_and_read(void *unused)
{
    shmem_long_atomic_add(&counter, 1, right);
    pthread_barrier_wait(&all_running);
    for (int i = 0; i < rounds(5000); i++)
        shmem_long_atomic_add(&counter, 1, right);
    CHECK(READ(_allocation, &counter, ).of_atomics.operations > (uint64_t)rounds(5000));
    return unused;
}

static void test_threads(void)
{
    pthread_t threads[THREADS];
    pthread_barrier_init(&all_running, NULL, THREADS);
    for (int wave = 0; wave < WAVES; wave++) {
        for (int i = 0; i < THREADS; i++)
            CHECK_EQUAL(pthread_create(&threads[i], NULL, add_and_read, NULL), 0);
        for (int i = 0; i < THREADS; i++)
            pthread_join(threads[i], NULL);
    }
    long expected = WAVES * THREADS * (1L + rounds(5000));
    CHECK_TALLY(READ(_allocation, &counter, ).of_atomics, expected, 8 * expected);
    CHECK_EQUAL(READ(_pe, right, ).of_atomics.operations, expected + (n_pes == 1));
    CHECK_EQUAL(READ(_routine, "shmem_long_atomic_add", ).calls, expected);
}

int main(void)
{
    check_refused(shmemx_profile_read(spoil(), sizeof spoiled));
    shmem_init_thread(SHMEM_THREAD_MULTIPLE, NULL);
    start_test();
    right = (my_pe + 1) % n_pes;
    bool is_profiled = getenv("SHMEM_PROFILE") != NULL;
    test_wrong_subjects();
    if (is_profiled) {
        test_each_subject();
        test_other_releases_structures();
        test_levels();
        test_threads();
    } else {
        test_unprofiled();
    }
    shmem_finalize();
    shmem_finalize();
    if (is_profiled) CHECK_EQUAL(READ(_routine, "shmem_putmem", ).calls, 3);
    return report_success();
}
