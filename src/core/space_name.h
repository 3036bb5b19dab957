/* What messages call a space. */
#ifndef STRATA_CORE_SPACE_NAME_H
#define STRATA_CORE_SPACE_NAME_H

#include "core/space.h"

/* The same on every PE: "the default heap", "partition 2", "the 1 MiB space". */
struct strata_reason strata_space_name(const struct shmem_space *space);

/* The same with this PE's handle, where the space has no name or number to tell it by. */
struct strata_reason strata_space_name_here(const struct shmem_space *space);

#endif
