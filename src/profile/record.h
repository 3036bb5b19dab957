/* Counts calls and traffic in the calling thread's lane of the book. */
#ifndef STRATA_PROFILE_RECORD_H
#define STRATA_PROFILE_RECORD_H

#include "profile/book.h"

void strata_record_call(const char *routine, const void *caller, enum strata_activity activity,
                        const struct strata_call_counts *counts);

/* One operation on `address` at `pe`, a world number. */
void strata_record_transfer(enum strata_flow flow, const void *address, size_t bytes, int pe);

/* A contribution to a reduction or a scan, which goes to no PE in particular. */
void strata_record_contribution(const void *address, size_t bytes, enum strata_reach reach);

/* What this PE has addressed to one other. Unlike the map, it is never shared among PEs. */
struct strata_flows strata_record_flows_to(int pe);

#endif
