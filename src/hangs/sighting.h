/* What was seen of a PE, or of one of its waiting threads, in words that hold on any host. A node
 * sends its sightings to oshrun as marked lines of standard error. */
#ifndef STRATA_HANGS_SIGHTING_H
#define STRATA_HANGS_SIGHTING_H

#include "hangs/board.h"

#include <stddef.h>

/* oshrun sets this for the PEs when it has handed over, and reads such lines. */
#define STRATA_ESCORTED_VARIABLE "STRATA_ESCORTED"
#define STRATA_SIGHTING_MARK "\036strata-sighting-1"

enum { STRATA_SIGHTING_LINE = 4096 };

enum strata_plight {
    STRATA_PE_WAITS,
    STRATA_PE_POLLS,
    STRATA_PE_WAITS_AT_EXIT,
    STRATA_PE_HAS_MORE_THREADS, /* than those that wait */
    STRATA_PE_IS_BUSY,
    STRATA_PE_IS_OUTSIDE,
    STRATA_PE_IS_UNSTARTED,
    STRATA_PE_IS_FINALIZED,
    STRATA_PE_IS_STOPPED,
    STRATA_PE_HAS_ENDED,
    STRATA_PE_IS_SILENT,
    STRATA_PLIGHTS
};

/* A text may be NULL when it is added to a list, and is then empty. */
struct strata_sighting {
    int pe;
    enum strata_plight plight;
    const char *where; /* "shmem_barrier_all (app.c:41)" */
    const char *what;  /* "for flag to equal 1; it is 0" */
    unsigned seconds;

    enum strata_await awaits;
    uint64_t identity, address;
    int ahead;
    const char *members;
};

struct strata_sightings {
    struct strata_sighting *items;
    size_t count, capacity;
};

/* Copies the texts, with any control character replaced. */
void strata_sightings_add(struct strata_sightings *list, struct strata_sighting sighting);
void strata_sightings_clear(struct strata_sightings *list);

/* `is_last` tells the reader that it now has all of this PE's. Returns the line's length. */
size_t strata_sighting_encode(const struct strata_sighting *sighting, bool is_last,
                              char line[STRATA_SIGHTING_LINE]);

/* Cuts up a line, which starts with the mark and has no newline. False if it is damaged. */
bool strata_sighting_decode(char *line, struct strata_sighting *sighting, bool *is_last);

#endif
