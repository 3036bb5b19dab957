/* Sums that round give the same bits on every PE and in every repetition, whoever comes last.
 * PE 0 prints a digest of them, so that runs can be compared too. */
#include "support/arena.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

enum { MOST_ELEMENTS = 20000, REPETITIONS = 4 };

static _Alignas(16) unsigned char global_data[sizeof(double[3][MOST_ELEMENTS])];
static uint64_t overall_digest;

/* Magnitudes that are far apart make nearly every order of additions give a different sum. */
static double operand(int member, size_t index)
{
    uint64_t random = mix((uint64_t)member, index);
    return (double)(int64_t)random / (double)((uint64_t)1 << random % 24);
}

static uint64_t digest_of(const double *values, size_t count)
{
    uint64_t digest = 0, bits;
    for (size_t i = 0; i < count; i++) {
        memcpy(&bits, &values[i], sizeof bits);
        digest = mix(digest, bits);
    }
    return digest;
}

static void check_near_serial_sum(const double *sums, size_t count, int contributors)
{
    for (size_t i = 0; i < count; i += 1 + count / 50) {
        double sum = 0, magnitude = 0;
        for (int member = 0; member < contributors; member++) {
            sum += operand(member, i);
            magnitude += fabs(operand(member, i));
        }
        CHECK(fabs(sums[i] - sum) <= 1e-13 * magnitude);
    }
}

enum method { TEAM_SUM, ACTIVE_SET_SUM, SCAN, METHODS };

static uint64_t sum_once(struct arena *arena, enum method method, size_t count, int repetition)
{
    struct group group = method == ACTIVE_SET_SUM ? active_set_of(&arena->owners) : arena->owners;
    long *sync = arena_restart_zeroed(arena, SHMEM_SYNC_SIZE * sizeof *sync);
    double *source = arena_take(arena, count * sizeof *source);
    double *dest = arena_take(arena, count * sizeof *dest);
    double *work = arena_take(arena, (count / 2 + SHMEM_REDUCE_MIN_WRKDATA_SIZE) * sizeof *work);
    for (size_t i = 0; i < count; i++)
        source[i] = operand(group.me, i);

    if (group.me == repetition * 5 % group.size) sleep_ms(1);
    if (method == TEAM_SUM)
        CHECK_EQUAL(shmem_double_sum_reduce(group.team, dest, source, count), 0);
    else if (method == SCAN)
        CHECK_EQUAL(shmem_double_sum_inscan(group.team, dest, source, count), 0);
    else
        shmem_double_sum_to_all(dest, source, (int)count, group.start, 0, group.size, work, sync);
    check_near_serial_sum(dest, count, method == SCAN ? group.me + 1 : group.size);
    return digest_of(dest, count);
}

static void test_sums(struct arena *arena)
{
    static const size_t counts[] = {1, 63, 300, MOST_ELEMENTS};
    for (enum method method = 0; method < METHODS; method++) {
        for (size_t i = 0; i < COUNT_OF(counts); i++) {
            describe("method %d with %zu elements on %s", (int)method, counts[i], arena->name);
            uint64_t digest = sum_once(arena, method, counts[i], 0);
            for (int repetition = 1; repetition < (is_large_job() ? 2 : REPETITIONS); repetition++)
                CHECK_EQUAL(sum_once(arena, method, counts[i], repetition), digest);
            if (method != SCAN) check_agreement(&arena->owners, digest);
            overall_digest = mix(overall_digest, digest);
        }
    }
}

/* Which zero or NaN a maximum picks is open, but all PEs must pick the same. */
static void test_ties(struct arena *arena)
{
    enum { COUNT = 8 };
    const double awkward[] = {0.0, -0.0, NAN, -NAN};
    double *source = arena_restart_zeroed(arena, sizeof(double[3][COUNT])), *dest = source + COUNT;
    for (size_t i = 0; i < COUNT; i++)
        source[i] = awkward[mix((uint64_t)my_pe, i) % (i < COUNT / 2 ? 2 : 4)];
    describe("zeros and NaNs on %s", arena->name);
    CHECK_EQUAL(shmem_double_max_reduce(arena->owners.team, dest, source, COUNT), 0);
    CHECK_EQUAL(shmem_double_sum_reduce(arena->owners.team, dest + COUNT, source, COUNT), 0);
    check_agreement(&arena->owners, digest_of(dest, (size_t)2 * COUNT));
}

int main(void)
{
    start_test();
    on_each_memory(global_data, sizeof global_data, test_sums);
    on_each_memory(global_data, sizeof global_data, test_ties);
    if (my_pe == 0) printf("digest %016" PRIx64 "\n", overall_digest);
    return finish_test();
}
