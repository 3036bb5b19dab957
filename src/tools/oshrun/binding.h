/* Which processors each PE runs on. */
#ifndef STRATA_OSHRUN_BINDING_H
#define STRATA_OSHRUN_BINDING_H

#include "tools/oshrun/options.h"

#include <hwloc.h>

struct strata_machine {
    hwloc_topology_t topology;
    hwloc_bitmap_t allowed; /* the caller's affinity mask */
};

void strata_machine_load(struct strata_machine *machine);
int strata_machine_cores(const struct strata_machine *machine);

/* The caller frees the set. */
hwloc_bitmap_t strata_binding_of(const struct strata_machine *machine, enum strata_binding binding,
                                 int pe, int pes);

#endif
