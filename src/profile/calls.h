/* Turns the program's calls into counts. */
#ifndef STRATA_PROFILE_CALLS_H
#define STRATA_PROFILE_CALLS_H

#include "core/watch.h"

/* Spaces and allocations are followed, and skew is measured, whether or not a call is counted: the
 * first outlast a profiled region, and the second needs every member. */
void strata_profile_before(struct strata_call *call);
void strata_profile_after(const struct strata_call *call, bool is_counted);

#endif
