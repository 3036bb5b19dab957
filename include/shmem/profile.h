/* The profiler's counters, as shmemx.h's routines give them. */
#ifndef STRATA_SHMEM_PROFILE_H
#define STRATA_SHMEM_PROFILE_H

#include <stdint.h>

typedef struct {
    uint64_t operations;
    uint64_t bytes;
} shmemx_profile_tally_t;

/* What the profiler has counted on this PE. A later release may add fields, at the end only. */
typedef struct {
    uint64_t known_size; /* how many of these bytes the library knows; it zeroes the rest */
    shmemx_profile_tally_t of_puts, of_gets, of_atomics, of_collectives;
    shmemx_profile_tally_t to_self, to_same_node, to_other_node; /* the same, by target */
    uint64_t calls;
    uint64_t library_ns;
    uint64_t waited_ns; /* in collectives, for the last member to arrive */
    uint64_t profiled_ns;
    uint64_t peak_bytes;
} shmemx_profile_t;

#endif
