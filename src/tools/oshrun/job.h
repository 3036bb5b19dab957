/* The state of a job, and the rules for when it has failed and how it ends. */
#ifndef STRATA_OSHRUN_JOB_H
#define STRATA_OSHRUN_JOB_H

#include "tools/oshrun/options.h"
#include "tools/oshrun/server.h"

#include <sys/types.h>

struct strata_pe {
    pid_t id; /* 0 unless it is running */
    bool has_exited, has_aborted;
    bool is_lost; /* its connection broke */
    int connects, finalizes;
};

/* Deadlines are on strata_now's clock, and are infinite until set. */
struct strata_job {
    struct strata_pe pes[STRATA_MAX_LOCAL_PES];
    int started, running;

    int status;           /* of the first failure */
    bool is_settled;      /* the cause of the end is known, and later deaths are only its effects */
    int stop_signal;      /* the user asked for the end with this */
    bool was_interrupted; /* by Ctrl-C, which the PEs are free to handle and survive */

    int lost_pe; /* the first to be lost, whose exit should soon say why */
    double blame_at;
    double terminate_at, kill_at;
};

void strata_job_init(struct strata_job *job);
void strata_job_note_start(struct strata_job *job, pid_t id);
void strata_job_note_event(struct strata_job *job, const struct strata_event *event, int pes);
void strata_job_note_exit(struct strata_job *job, pid_t id, int wait_status);

/* Settles the status, and sends SIGTERM after `grace` seconds and SIGKILL a little later. */
void strata_job_end(struct strata_job *job, int status, double grace);

/* Cuts the grace of a job that is ending to this many seconds from now. */
void strata_job_cut_grace(struct strata_job *job, double grace);

/* Notes that the PEs have a signal that should end them, and kills any that linger. */
void strata_job_expect_stop(struct strata_job *job, int signal_number);

/* Does what is due, and returns the next deadline. */
double strata_job_advance(struct strata_job *job);

#endif
