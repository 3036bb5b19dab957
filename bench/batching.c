/* Random atomic updates to a table of 2^N words on each PE: outside a batching session, inside one,
 * and as bare prefetches, which no session can beat. PE 0 prints the heap's page size, and then for
 * each round the nanoseconds that a PE takes for an update of each kind. */
#include "clock.h"

#include <shmemx.h>
#include <stdint.h>
#include <stdio.h>

enum { PES = 2, UPDATES = 100000, ROUNDS = 31 };
enum kind { ALONE, BATCHED, PREFETCHED };

static uint64_t *table, *tables[PES];
static int bits;

static inline double time_updates(enum kind kind)
{
    static uint64_t state;
    uint64_t random = state + (uint64_t)shmem_my_pe();
    shmem_barrier_all();
    double start = now_ns();
    if (kind == BATCHED)
        shmem_ctx_session_start(SHMEM_CTX_DEFAULT, SHMEM_CTX_SESSION_BATCH, NULL, 0);
    for (long i = 0; i < UPDATES; i++) {
        random = random * UINT64_C(6364136223846793005) + UINT64_C(1442695040888963407);
        size_t word = random >> (64 - bits);
        int pe = (int)(random >> 30) & (PES - 1);
        if (kind == PREFETCHED)
            __builtin_prefetch(&tables[pe][word], 1);
        else
            shmem_uint64_atomic_add(&table[word], 1, pe);
    }
    shmem_ctx_session_stop(SHMEM_CTX_DEFAULT);
    shmem_barrier_all();
    state = random;
    return (now_ns() - start) / UPDATES;
}

static uint64_t count_updates(void)
{
    static uint64_t own, all;
    for (size_t i = 0; i < (size_t)1 << bits; i++)
        own += table[i];
    shmem_uint64_sum_reduce(SHMEM_TEAM_WORLD, &all, &own, 1);
    return all;
}

static _Noreturn void fail(const char *why)
{
    fprintf(stderr, "batching: %s\n", why);
    shmem_global_exit(EXIT_FAILURE);
}

int main(int argc, char **argv)
{
    shmem_init();
    bits = argc == 2 ? (int)strtol(argv[1], NULL, 10) : 0;
    if (bits < 1 || bits > 32 || shmem_n_pes() != PES) fail("run two PEs, and give N from 1 to 32");
    table = shmem_calloc((size_t)1 << bits, sizeof *table);
    if (!table) fail(shmemx_space_error());
    shmem_space_config_t heap;
    shmem_space_get_config(SHMEM_SPACE_DEFAULT, &heap);
    if (shmem_my_pe() == 0) printf("%zu\n", heap.pgsize);

    for (int pe = 0; pe < PES; pe++) {
        tables[pe] = shmem_ptr(table, pe);
        /* Page faults are no part of the figure. */
        for (size_t word = 0; word < (size_t)1 << bits; word += 4096 / sizeof *table)
            shmem_uint64_atomic_add(&table[word], 0, pe);
    }
    for (int round = 0; round < ROUNDS; round++) {
        double alone = time_updates(ALONE), batched = time_updates(BATCHED);
        double prefetched = time_updates(PREFETCHED);
        if (shmem_my_pe() == 0) printf("%.2f %.2f %.2f\n", alone, batched, prefetched);
    }
    if (count_updates() != (uint64_t)PES * 2 * ROUNDS * UPDATES) fail("updates went astray");
    shmem_finalize();
    return 0;
}
