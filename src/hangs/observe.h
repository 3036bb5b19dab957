/* Watches the boards of PEs on this machine for a moment. */
#ifndef STRATA_HANGS_OBSERVE_H
#define STRATA_HANGS_OBSERVE_H

#include "hangs/sighting.h"

struct strata_observed {
    int pe;
    const struct strata_board *board;
};

/* Adds at least one sighting of each PE, in their order. It takes a quarter of a second, or up to
 * three while a thread that was waiting cannot get a core. */
void strata_observe(const struct strata_observed *pes, int count, int pe_count,
                    struct strata_sightings *seen);

#endif
