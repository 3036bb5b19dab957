/* Small wrappers round system calls that several parts of oshrun use. */
#ifndef STRATA_OSHRUN_SYSTEM_H
#define STRATA_OSHRUN_SYSTEM_H

/* Seconds on a clock that never steps. */
double strata_now(void);

/* poll's timeout for a deadline on that clock; an infinite deadline gives -1. */
int strata_milliseconds_until(double deadline);

/* Ends oshrun, and with it the job, if `result` is negative; otherwise returns it. */
int strata_must(int result, const char *action);

/* Both ends close on exec, and the reading end never blocks. */
void strata_open_pipe(int ends[2]);

#endif
