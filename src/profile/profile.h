/* The profiler, as a tool that watches calls; and what a program may read of its counters. */
#ifndef STRATA_PROFILE_PROFILE_H
#define STRATA_PROFILE_PROFILE_H

#include "core/watch.h"

extern const struct strata_tool strata_profiler STRATA_HIDDEN;

/* The time for which the library has been running, over all its starts. */
uint64_t strata_profile_age_ns(void);

#endif
