/* Atomics from all PEs on the same words at once, with exact totals; and atomics on a PE that is
 * busy outside the library. */
#include "support/arena.h"

#include <stdatomic.h>
#include <stdlib.h>

static _Alignas(16) unsigned char global_data[4 * KIB];

static int home_of(const struct arena *arena)
{
    return world_pe(&arena->owners, 0);
}

static uint64_t sum_over_owners(struct arena *arena, uint64_t value)
{
    uint64_t *cells = arena_take(arena, 2 * sizeof *cells);
    cells[0] = value;
    arena_barrier(arena);
    CHECK_EQUAL(shmem_uint64_sum_reduce(arena->owners.team, &cells[1], &cells[0], 1), 0);
    return cells[1];
}

/* Collective: checks that the values that all owners hold are 0 to `total` - 1, each once. */
static void check_each_once(struct arena *arena, const uint64_t *values, int count, uint64_t total)
{
    uint64_t held = 0, wanted = 0;
    for (int i = 0; i < count; i++)
        held += mix(values[i], 0);
    for (uint64_t value = 0; value < total; value++)
        wanted += mix(value, 0);
    CHECK_EQUAL(sum_over_owners(arena, held), wanted);
}

/* Whatever team a context belongs to, a word has one atomicity domain. */
static void test_tickets_through_different_teams(struct arena *arena)
{
    struct group reversed = reversed_group(&arena->owners);
    int home = home_of(arena), count = rounds(3000);
    struct {
        shmem_ctx_t ctx;
        int pe;
    } routes[4] = {
        {SHMEM_CTX_DEFAULT, home},
        {SHMEM_CTX_INVALID, 0},
        {SHMEM_CTX_INVALID, member_of(&reversed, home)},
        {SHMEM_CTX_INVALID, shmem_team_translate_pe(SHMEM_TEAM_WORLD, home, SHMEM_TEAM_SHARED)}};
    CHECK_EQUAL(shmem_team_create_ctx(arena->owners.team, 0, &routes[1].ctx), 0);
    CHECK_EQUAL(shmem_team_create_ctx(reversed.team, 0, &routes[2].ctx), 0);
    CHECK_EQUAL(shmem_team_create_ctx(SHMEM_TEAM_SHARED, 0, &routes[3].ctx), 0);
    int usable = routes[3].pe >= 0 ? 4 : 3;

    uint64_t *counter = arena_restart_zeroed(arena, sizeof *counter);
    uint64_t *tickets = allocate((size_t)count * sizeof *tickets);
    for (int i = 0; i < count; i++) {
        shmem_ctx_t ctx = routes[(i + my_pe) % usable].ctx;
        int pe = routes[(i + my_pe) % usable].pe;
        if (i % 5 == 0)
            tickets[i] = shmem_ctx_uint64_atomic_fetch_inc(ctx, counter, pe);
        else if (i % 5 == 1)
            tickets[i] = shmem_ctx_uint64_atomic_fetch_add(ctx, counter, 1, pe);
        else
            shmem_ctx_uint64_atomic_fetch_inc_nbi(ctx, &tickets[i], counter, pe);
    }
    for (size_t i = 1; i < COUNT_OF(routes); i++)
        shmem_ctx_destroy(routes[i].ctx);
    shmem_quiet();

    uint64_t total = (uint64_t)count * (uint64_t)arena->owners.size;
    check_each_once(arena, tickets, count, total);
    CHECK_EQUAL(shmem_uint64_atomic_fetch(counter, home), total);
    free(tickets);
    shmem_team_destroy(reversed.team);
}

/* The two halves of a 64-bit word count in opposite directions. */
static void test_adjacent_counters(struct arena *arena)
{
    int32_t *pair = arena_restart_zeroed(arena, 2 * sizeof *pair);
    int home = home_of(arena), count = rounds(20000);
    for (int i = 0; i < count; i++) {
        shmem_int32_atomic_add(&pair[0], -3, home);
        shmem_int32_atomic_inc(&pair[1], home);
    }
    arena_barrier(arena);
    CHECK_EQUAL(shmem_int32_atomic_fetch(&pair[0], home), -3 * count * arena->owners.size);
    CHECK_EQUAL(shmem_int32_atomic_fetch(&pair[1], home), count * arena->owners.size);
}

static void test_compare_swap_counter(struct arena *arena)
{
    unsigned *counter = arena_restart_zeroed(arena, sizeof *counter), guess = 0;
    int home = home_of(arena), count = rounds(500);
    for (int done = 0; done < count;) {
        unsigned seen = shmem_uint_atomic_compare_swap(counter, guess, guess + 1, home);
        done += seen == guess;
        guess = seen == guess ? seen + 1 : seen;
    }
    arena_barrier(arena);
    CHECK_EQUAL(shmem_uint_atomic_fetch(counter, home), count * arena->owners.size);
}

/* Every value that goes in comes out once. */
static void test_swaps(struct arena *arena)
{
    uint64_t *word = arena_restart_zeroed(arena, sizeof *word);
    int home = home_of(arena), count = rounds(1000);
    uint64_t *taken = allocate(((size_t)count + 1) * sizeof *taken);
    uint64_t first = 1 + (uint64_t)arena->owners.me * (uint64_t)count;
    for (int i = 0; i < count; i++)
        taken[i] = shmem_uint64_atomic_swap(word, first + (uint64_t)i, home);
    arena_barrier(arena);
    taken[count] = *word;
    check_each_once(arena, taken, count + (my_pe == home),
                    1 + (uint64_t)count * (uint64_t)arena->owners.size);
    free(taken);
}

/* Each PE owns a bit, which no other PE's update of the word may disturb. */
static void test_bits(struct arena *arena)
{
    uint64_t *words = arena_restart_zeroed(arena, ((size_t)n_pes / 64 + 1) * sizeof *words);
    uint64_t *word = &words[my_pe / 64], mine = (uint64_t)1 << my_pe % 64;
    int home = home_of(arena);
    for (int i = rounds(300); i > 0; i--) {
        CHECK_EQUAL(shmem_uint64_atomic_fetch_or(word, mine, home) & mine, 0);
        CHECK_EQUAL(shmem_uint64_atomic_fetch_xor(word, mine, home) & mine, mine);
        CHECK_EQUAL(shmem_uint64_atomic_fetch_xor(word, mine, home) & mine, 0);
        CHECK_EQUAL(shmem_uint64_atomic_fetch_and(word, ~mine, home) & mine, mine);
    }
    arena_barrier(arena);
    CHECK_EQUAL(shmem_uint64_atomic_fetch(word, home), 0);
}

/* The target makes no call until the others have finished, so this hangs unless their operations
 * proceed without its help. */
static void test_target_outside_library(struct arena *arena, bool sleeps)
{
    long *words = arena_restart_zeroed(arena, 3 * sizeof *words);
    long *finished = &words[0], *counter = &words[1], *constant = &words[2];
    int home = home_of(arena), others = arena->owners.size - 1;
    *constant = 1000 + my_pe;
    arena_barrier(arena);

    if (my_pe == home) {
        while (*(volatile long *)finished < others)
            if (sleeps) sleep_ms(1);
        atomic_thread_fence(memory_order_acquire); /* pairs with the others' quiet */
        CHECK_EQUAL(*counter, 7 * others);
    } else {
        CHECK_EQUAL(shmem_long_atomic_fetch_add(counter, 7, home) % 7, 0);
        CHECK_EQUAL(shmem_long_g(constant, home), 1000 + home);
        shmem_quiet();
        shmem_long_atomic_inc(finished, home);
    }
}

static void test_all(struct arena *arena)
{
    test_tickets_through_different_teams(arena);
    test_adjacent_counters(arena);
    test_compare_swap_counter(arena);
    test_swaps(arena);
    test_bits(arena);
    test_target_outside_library(arena, false);
    test_target_outside_library(arena, true);
}

int main(void)
{
    start_test();
    on_each_memory(global_data, sizeof global_data, test_all);
    return finish_test();
}
