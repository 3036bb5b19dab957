/* Puts a notice into words, with the names that the program's files give. */
#ifndef STRATA_HANGS_WORDING_H
#define STRATA_HANGS_WORDING_H

#include "base/message.h"
#include "hangs/sighting.h"

/* Looking a name up reads a file, and most PEs ask for the same few. */
struct strata_wording {
    int pe_count;
    struct strata_known_name *known;
};

/* Such as "shmem_barrier_all (app.c:41)". */
struct strata_reason strata_wording_of_call(struct strata_wording *wording,
                                            const struct strata_notice *notice);

void strata_wording_add_wait(struct strata_wording *wording, int pe,
                             const struct strata_board *board, const struct strata_notice *notice,
                             struct strata_sightings *seen);

void strata_wording_clear(struct strata_wording *wording);

#endif
