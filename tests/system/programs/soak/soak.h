/* The soak: rounds of seeded random operations, checked against a model. Every PE draws the same
 * numbers, and so knows what every other does. */
#ifndef SOAK_H
#define SOAK_H

#include <shmemx.h>
#include <stdbool.h>
#include <stdint.h>

enum { MOST_PES = 16, SECTION_WORDS = 1024, COUNTERS = 4 };

/* A member's memory for one round. Only member n touches section n, so the order is known. */
struct block {
    long lock;
    uint64_t guarded; /* by the lock, on member 0 */
    uint64_t signal;
    uint64_t sums[COUNTERS], parities[COUNTERS];
    uint64_t sections[][SECTION_WORDS];
};

struct round {
    uint64_t seed;
    shmem_team_t team;
    int rank, size;
    shmem_ctx_t ctx;
    shmem_space_t space;
};

/* SplitMix64. */
static inline uint64_t draw(uint64_t *state)
{
    uint64_t bits = *state += UINT64_C(0x9e3779b97f4a7c15);
    bits = (bits ^ bits >> 30) * UINT64_C(0xbf58476d1ce4e5b9);
    bits = (bits ^ bits >> 27) * UINT64_C(0x94d049bb133111eb);
    return bits ^ bits >> 31;
}

static inline size_t below(uint64_t *state, size_t limit)
{
    uint64_t bits = draw(state);
    return limit > 0 ? bits % limit : 0;
}

/* From 1 to `limit`, with small ones the likelier. */
static inline size_t length_up_to(uint64_t *state, size_t limit)
{
    size_t ceiling = (size_t)1 << below(state, 12);
    return 1 + below(state, ceiling < limit ? ceiling : limit);
}

static inline uint64_t mix(uint64_t a, uint64_t b)
{
    uint64_t state = draw(&a) ^ b;
    return draw(&state);
}

/* Ends the job if the two differ. */
void expect(uint64_t seed, const char *what, uint64_t found, uint64_t wanted);

static inline size_t block_bytes(int members)
{
    return sizeof(struct block) + (size_t)members * SECTION_WORDS * sizeof(uint64_t);
}

/* Both are collective over the round's team. The block starts as zeros. */
void soak_transfers(const struct round *round, struct block *block);
void soak_collectives(const struct round *round);

/* Prints one line on what this process holds. */
void print_resources(int epoch);

#endif
