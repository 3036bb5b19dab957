/* Running a job on this machine. */
#ifndef STRATA_OSHRUN_SUPERVISOR_H
#define STRATA_OSHRUN_SUPERVISOR_H

#include "tools/oshrun/spawn.h"

/* Returns the job's status once its processes have gone and its output is written. */
int strata_supervise(const struct strata_launch *launch);

#endif
