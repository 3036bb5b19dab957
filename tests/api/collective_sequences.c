/* Collectives with no barrier between them: on overlapping teams and active sets, with a PE that
 * lags, and on the same buffers over and over. */
#include "support/collective.h"

#include <stdlib.h>

static _Alignas(LARGEST_ELEMENT) unsigned char global_data[8 * MIB];

static const struct routine *random_routine(bool on_active_set, uint64_t seed)
{
    size_t total = count_routines(typed_spelling.collectives);
    for (uint64_t attempt = 0;; attempt++) {
        const struct routine *routine = &typed_spelling.collectives[mix(seed, attempt) % total];
        if (((routine->traits & ACTIVE_SET) != 0) == on_active_set) return routine;
    }
}

static void add_random(struct batch *batch, const struct group *group, bool on_active_set,
                       uint64_t seed)
{
    static const size_t sizes[] = {16, 16, 48, 400, 600, 5000};
    const struct routine *routine = random_routine(on_active_set, seed);
    size_t count = sizes[mix(seed, 1000) % COUNT_OF(sizes)] / routine->type->size;
    if (grows_with_group(routine)) count = count / (size_t)group->size + 1;
    bool in_place = can_run_in_place(routine) && mix(seed, 1001) % 2;
    batch_add(batch, (struct collective){routine, *group, count, .in_place = in_place});
}

static void test_overlapping_groups(struct arena *arena)
{
    const struct group *owners = &arena->owners;
    int size = owners->size, most = (2 * size + 2) / 3, lowest = active_set_of(owners).start;
    struct group teams[5];
    teams[0] = reversed_group(owners);
    teams[1] = split_group(owners, 0, 2, (size + 1) / 2);
    teams[2] = split_group(owners, 0, 1, most);
    teams[3] = split_group(owners, size - 1, -1, most);
    teams[4] = split_group(owners, size / 2, 1, 1);
    struct group sets[] = {active_set_of(owners), active_set(lowest, 2, (size + 1) / 2),
                           active_set(lowest, 1, most), active_set(lowest + size - most, 1, most),
                           active_set(lowest + (size > 1), 4, (size + 2) / 4 + (size == 1))};

    for (int left = rounds(400), step = 0; left > 0;) {
        struct batch *batch = batch_begin(arena);
        for (int i = 0; i < 200 && left > 0; i++, left--, step++) {
            uint64_t random = mix((uint64_t)step, 0);
            if (random % 3 == 0)
                add_random(batch, &sets[random / 3 % COUNT_OF(sets)], true, random);
            else
                add_random(batch, &teams[random / 3 % COUNT_OF(teams)], false, random);
        }
        batch_run(batch);
    }
    for (size_t i = 0; i < COUNT_OF(teams); i++)
        shmem_team_destroy(teams[i].team);
}

/* Active sets are never created or destroyed, so no number of them may use anything up. A job of
 * 64 PEs has thousands, and its middle PEs are in more of them than there can be teams. */
static void test_every_active_set(struct arena *arena)
{
    struct group all = active_set_of(&arena->owners);
    long *sync = arena_restart_zeroed(arena, (SHMEM_SYNC_SIZE + 32 + 2) * sizeof *sync);
    long *work = sync + SHMEM_SYNC_SIZE, *source = work + 32, *dest = source + 1;
    *source = 1 + my_pe;

    for (int stride = 1; stride <= all.size; stride *= 2) {
        for (int start = 0; start < all.size; start++) {
            for (int size = 1; start + (size - 1) * stride < all.size; size++) {
                struct group set = active_set(all.start + start, stride, size);
                if (set.me < 0) continue;
                describe("the active set %d, %d, %d", set.start, log_stride(&set), size);
                shmem_long_sum_to_all(dest, source, 1, set.start, log_stride(&set), size, work,
                                      sync);
                CHECK_EQUAL(*dest, size * (set.start + 1) + stride * size * (size - 1) / 2);
            }
        }
    }
}

/* Nor may a program that takes a fresh pSync for every call. */
static void test_many_sync_arrays(struct arena *arena)
{
    size_t calls = (size_t)rounds(3000), arrays = calls < 3000 ? calls : 3000;
    long(*syncs)[SHMEM_SYNC_SIZE] = arena_restart_zeroed(arena, arrays * sizeof *syncs);
    struct group all = active_set_of(&arena->owners);
    int size = all.size < 2 ? 1 : 2;
    describe("%zu pSync arrays on %s", arrays, arena->name);
    for (size_t i = 0; i < calls && all.me < size; i++)
        shmem_barrier(all.start, 0, size, syncs[i % arrays]);
    arena_barrier(arena);
    for (size_t i = 0; i < arrays * SHMEM_SYNC_SIZE; i++)
        CHECK_EQUAL(syncs[i / SHMEM_SYNC_SIZE][i % SHMEM_SYNC_SIZE], SHMEM_SYNC_VALUE);
}

/* The root may run far ahead, and changes its source as soon as each call returns. */
static void test_root_running_ahead(struct arena *arena)
{
    enum { BROADCASTS = 100 };
    const struct group *owners = &arena->owners;
    long *source = arena_restart_zeroed(arena, (1 + BROADCASTS) * sizeof *source);
    long *dests = source + 1;
    describe("a root that runs ahead on %s", arena->name);
    if (owners->me == owners->size - 1) sleep_ms(10);
    for (int i = 0; i < BROADCASTS; i++) {
        *source = owners->me == 0 ? 7L * i + 1 : -1;
        CHECK_EQUAL(shmem_long_broadcast(owners->team, &dests[i], source, 1, 0), 0);
        CHECK_EQUAL(dests[i], 7L * i + 1);
    }
}

static void test_same_buffer(struct arena *arena, size_t count)
{
    const struct group *owners = &arena->owners;
    long *values = arena_restart_zeroed(arena, count * sizeof *values), size = owners->size;
    describe("reducing the same %zu elements over and over on %s", count, arena->name);
    for (long round = rounds(100); round > 0; round--) {
        for (size_t i = 0; i < count; i++)
            values[i] = round * owners->me + (long)i;
        CHECK_EQUAL(shmem_long_sum_reduce(owners->team, values, values, count), 0);
        for (size_t i = 0; i < count; i++)
            CHECK_EQUAL(values[i], round * size * (size - 1) / 2 + size * (long)i);
    }
}

static void test_shared_team(void)
{
    static int source, dest[256];
    int size = shmem_team_n_pes(SHMEM_TEAM_SHARED);
    describe("collecting over SHMEM_TEAM_SHARED");
    CHECK(size <= (int)COUNT_OF(dest));
    source = my_pe;
    CHECK_EQUAL(shmem_int_fcollect(SHMEM_TEAM_SHARED, dest, &source, 1), 0);
    for (int i = 0; i < size; i++)
        CHECK_EQUAL(dest[i], shmem_team_translate_pe(SHMEM_TEAM_SHARED, i, SHMEM_TEAM_WORLD));
}

static void test_all(struct arena *arena)
{
    test_overlapping_groups(arena);
    test_root_running_ahead(arena);
    test_many_sync_arrays(arena);
    test_same_buffer(arena, 1);
    test_same_buffer(arena, 1100);
    /* The sets do not depend on the memory, and in a large job they take long. */
    if (!is_large_job() || arena->base == global_data) test_every_active_set(arena);
}

int main(void)
{
    start_test();
    on_each_memory(global_data, sizeof global_data, test_all);
    test_shared_team();
    return finish_test();
}
