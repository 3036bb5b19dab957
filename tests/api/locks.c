/* Locks: mutual exclusion, testing, and first come, first served. */
#include "support/arena.h"

#include <sched.h>
#include <string.h>

static _Alignas(16) unsigned char global_data[4 * KIB];

/* The count is read and written with no atomic and no quiet: clearing the lock completes it. */
static void test_mutual_exclusion(struct arena *arena)
{
    struct {
        long before, locks[2], after, counts[2];
    } *shared = arena_restart_zeroed(arena, sizeof *shared);
    int keeper = world_pe(&arena->owners, arena->owners.size / 2), count = rounds(200);

    for (int i = 0; i < 2 * count; i++) {
        long *lock = &shared->locks[i % 2], *total = &shared->counts[i % 2];
        if (i % 3 != 0 || shmem_test_lock(lock) != 0) shmem_set_lock(lock);
        long seen = shmem_long_g(total, keeper);
        if (i % 16 < 2) sched_yield(); /* lets an intruder in, even on one core */
        shmem_long_p(total, seen + 1, keeper);
        shmem_clear_lock(lock);
    }
    arena_barrier(arena);
    CHECK_EQUAL(shmem_long_g(&shared->counts[0], keeper), count * arena->owners.size);
    CHECK_EQUAL(shmem_long_g(&shared->counts[1], keeper), count * arena->owners.size);
    CHECK(shared->before == 0 && shared->after == 0);
}

static void test_testing(struct arena *arena)
{
    enum { LOCKS = 40 };
    long *locks = arena_restart_zeroed(arena, LOCKS * sizeof *locks);
    const struct group *owners = &arena->owners;

    /* A PE may hold many locks, and a failed test leaves no trace in the queue. */
    for (int shift = 0; shift < 2; shift++) {
        for (int i = 0; i < LOCKS; i++)
            if ((i + shift) % owners->size == owners->me)
                CHECK_EQUAL(shmem_test_lock(&locks[i]), 0);
        arena_barrier(arena);
        for (int i = 0; i < LOCKS; i++)
            if ((i + shift) % owners->size != owners->me)
                CHECK_EQUAL(shmem_test_lock(&locks[i]), 1);
        arena_barrier(arena);
        for (int i = 0; i < LOCKS; i++)
            if ((i + shift) % owners->size == owners->me) shmem_clear_lock(&locks[i]);
        arena_barrier(arena);
    }
}

enum { MOST_IN_QUEUE = 4 };

struct queue {
    long lock;
    int invited, announced, served, order[MOST_IN_QUEUE];
};

static void be_served(struct queue *queue, int keeper)
{
    shmem_set_lock(&queue->lock);
    int place = shmem_int_atomic_fetch_inc(&queue->served, keeper);
    shmem_int_p(&queue->order[place], my_pe, keeper);
    shmem_clear_lock(&queue->lock);
}

/* The last PE of `order` holds the lock while the others line up one by one, then lets go and at
 * once asks again, which an unfair lock would grant. */
static bool is_served_in_order(struct arena *arena, const int *order, int count, int patience_ms)
{
    struct queue *queue = arena_restart_zeroed(arena, sizeof *queue);
    int holder = order[count - 1];
    if (my_pe == holder) {
        shmem_set_lock(&queue->lock);
        for (int i = 0; i < count - 1; i++) {
            shmem_int_atomic_set(&queue->invited, 1, order[i]);
            shmem_int_wait_until(&queue->announced, SHMEM_CMP_EQ, i + 1);
            sleep_ms(patience_ms);
        }
        shmem_clear_lock(&queue->lock);
        be_served(queue, holder);
    }
    for (int i = 0; i < count - 1; i++) {
        if (my_pe != order[i]) continue;
        shmem_int_wait_until(&queue->invited, SHMEM_CMP_EQ, 1);
        shmem_int_atomic_inc(&queue->announced, holder);
        be_served(queue, holder);
    }
    arena_barrier(arena);

    int served[MOST_IN_QUEUE];
    shmem_int_get(served, queue->order, (size_t)count, holder);
    return memcmp(served, order, (size_t)count * sizeof *order) == 0;
}

/* Nothing shows that a PE has joined the queue, so the holder gives it time, and more time if the
 * machine is busy. A fair lock passes once the time suffices; an unfair one fails at any length. */
static void test_first_come_first_served(struct arena *arena)
{
    static const int orders[][MOST_IN_QUEUE] = {{2, 0, 3, 1}, {3, 1, 2, 0}, {0, 1, 2, 3}};
    for (size_t trial = 0; trial < COUNT_OF(orders); trial++) {
        int order[MOST_IN_QUEUE], count = 0;
        for (int i = 0; i < MOST_IN_QUEUE; i++)
            if (orders[trial][i] < arena->owners.size)
                order[count++] = world_pe(&arena->owners, orders[trial][i]);

        describe("first come, first served on %s, order %zu", arena->name, trial);
        for (int patience_ms = 3; !is_served_in_order(arena, order, count, patience_ms);) {
            CHECK(patience_ms < 1000);
            patience_ms *= 8;
        }
    }
}

int main(void)
{
    start_test();
    on_each_memory(global_data, sizeof global_data, test_mutual_exclusion);
    on_each_memory(global_data, sizeof global_data, test_testing);
    on_each_memory(global_data, sizeof global_data, test_first_come_first_served);
    return finish_test();
}
