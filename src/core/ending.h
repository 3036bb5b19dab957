/* Ending the whole job early, for shmem_global_exit or a fatal error, with every PE's output kept.
 */
#ifndef STRATA_CORE_ENDING_H
#define STRATA_CORE_ENDING_H

#include "base/util.h"

void strata_ending_open(void);
void strata_ending_close(void);

/* Runs this PE's exit handlers first. */
_Noreturn void strata_ending_global_exit(int status);

/* Ends the job once those handlers are done, or when one of them needs other PEs. */
_Noreturn void strata_ending_finish_exit(void);

#endif
