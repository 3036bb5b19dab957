/* Timed operations between two PEs. They keep to OpenSHMEM 1.4, so that any library builds them. */
#ifndef BENCH_OPERATIONS_ROWS_H
#define BENCH_OPERATIONS_ROWS_H

#include <shmem.h>
#include <stdbool.h>
#include <stddef.h>

#define MIB ((size_t)1 << 20)
#define AREA_BYTES (16 * MIB)

struct row {
    const char *group;
    const char *name;
    /* Both PEs call it, and PE 0 is timed. `area` starts with `size` zero bytes, and `flag` as 0.
     */
    void (*run)(long repeats, size_t size);
    /* Asked on both PEs after a barrier. NULL if `run` checks its own results. */
    bool (*is_right)(long repeats, size_t size);
    size_t size;
    size_t largest; /* if not 0, the size grows eightfold up to this */
};

/* Each list ends with an empty row. */
extern const struct row transfer_rows[], atomic_rows[], global_rows[], collective_rows[],
    lock_rows[], thread_rows[];

extern int me, other;
extern long *flag;    /* symmetric, on a cache line of its own */
extern long *area;    /* symmetric */
extern long *pattern; /* symmetric, and full of this PE's mark */
extern long *buffer;  /* from malloc, and full of the mark too until a get overwrites it */

static inline long mark_of(int pe)
{
    return 1000 + pe;
}

static inline size_t last_of(size_t size)
{
    return size / sizeof(long) - 1;
}

/* Ends the job unless the condition holds. */
void require(bool condition);

#endif
