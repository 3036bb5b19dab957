/* oshrun is two processes, so that either can clear the job away when the other is killed. The
 * front is the one that the user started. Its child, the supervisor, runs the job. */
#ifndef STRATA_OSHRUN_FRONT_H
#define STRATA_OSHRUN_FRONT_H

#include <signal.h>
#include <sys/types.h>

/* The front reports a signal by sending this one, with the first's number as its value. */
#define STRATA_RELAY_SIGNAL SIGRTMIN

struct strata_front {
    pid_t id;
    sigset_t original_mask; /* what PEs inherit */
    int signals;            /* the supervisor's signalfd, which also wakes when the front dies */
};

/* Returns only in the supervisor. The front exits with the supervisor's status. */
void strata_front_split(struct strata_front *front);

#endif
