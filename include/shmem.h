/* OpenSHMEM 1.6, and the proposed spaces and partitions. */
#ifndef STRATA_SHMEM_H
#define STRATA_SHMEM_H

#include "shmem/atomics.h"
#include "shmem/collectives.h"
#include "shmem/contexts.h"
#include "shmem/deprecated.h"
#include "shmem/memory.h"
#include "shmem/rma.h"
#include "shmem/setup.h"
#include "shmem/signals.h"
#include "shmem/spaces.h"
#include "shmem/sync.h"
#include "shmem/teams.h"

#if defined(__cplusplus)
#include "shmem/overloads.h"
#elif defined(__STDC_VERSION__) && __STDC_VERSION__ >= 201112L
#include "shmem/generic.h"
#endif

#endif
