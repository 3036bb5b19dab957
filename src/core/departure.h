/* How a PE comes to the end of the job, and how the others learn that it has. */
#ifndef STRATA_CORE_DEPARTURE_H
#define STRATA_CORE_DEPARTURE_H

#include "core/control.h"

/* Exiting is proper after start_pes. After shmem_init it is desertion. */
enum strata_departure { STRATA_BY_FINALIZE, STRATA_BY_EXIT, STRATA_BY_DESERTION };

/* Completes this PE's operations, marks it departed, and waits for all to be. Collective. After a
 * proper end it persists the named spaces. Returns whether any PE came by shmem_finalize. */
bool strata_depart(enum strata_departure manner, int exit_status);

/* Of a PE on any node. */
struct strata_pe_status strata_status_of(int pe);

static inline struct strata_pe_status *strata_own_status(void)
{
    return &strata_control_header(strata_job.pe)->status;
}

/* Makes a departed PE's exit status that of the fatal error to come, and says what the PE did. */
const char *strata_departure_blame(int pe);

#endif
