/* Judges what PEs do. The first event that would leave other PEs waiting for ever decides the
 * job's status, draws its one message, and starts its end. */
#include "tools/oshrun/job.h"

#include "tools/oshrun/boards.h"
#include "tools/oshrun/descendants.h"
#include "tools/oshrun/output.h"
#include "tools/oshrun/system.h"

#include <math.h>
#include <signal.h>
#include <string.h>
#include <sys/wait.h>

/* Seconds that processes have: to end by themselves, perhaps with a message of their own; to obey
 * our SIGTERM; and to obey the user's signal. */
#define GRACE 0.3
#define TERMINATE_GRACE 0.7
#define STOP_GRACE 2.0

void strata_job_init(struct strata_job *job)
{
    *job = (struct strata_job){
        .lost_pe = -1, .blame_at = INFINITY, .terminate_at = INFINITY, .kill_at = INFINITY};
}

void strata_job_note_start(struct strata_job *job, pid_t id)
{
    strata_boards_note_start(job->started, id);
    job->pes[job->started++].id = id;
    job->running++;
}

static void bring_forward(double *deadline, double seconds_from_now)
{
    double wanted = strata_now() + seconds_from_now;
    if (wanted < *deadline) *deadline = wanted;
}

static void note_status(struct strata_job *job, int status)
{
    if (job->status == 0 && !job->is_settled) job->status = status;
}

void strata_job_end(struct strata_job *job, int status, double grace)
{
    if (job->is_settled) return;
    note_status(job, status);
    job->is_settled = true;
    job->blame_at = INFINITY;
    strata_job_cut_grace(job, grace);
}

void strata_job_cut_grace(struct strata_job *job, double grace)
{
    /* After the user's signal, the rest keep their time to handle it. */
    if (job->stop_signal) return;
    bring_forward(&job->terminate_at, grace);
    bring_forward(&job->kill_at, grace + TERMINATE_GRACE);
}

void strata_job_expect_stop(struct strata_job *job, int signal_number)
{
    job->stop_signal = signal_number;
    bring_forward(&job->kill_at, STOP_GRACE);
}

static bool is_connected(const struct strata_pe *pe)
{
    return pe->connects > pe->finalizes;
}

/* Initialisation is collective, so no PE may enter it more often than one that has gone did. */
static void check_for_deserter(struct strata_job *job)
{
    int deserter = -1, waiter = -1;
    for (int i = 0; i < job->started; i++) {
        const struct strata_pe *pe = &job->pes[i];
        if (pe->has_exited && (deserter < 0 || pe->connects < job->pes[deserter].connects))
            deserter = i;
        if (is_connected(pe) && (waiter < 0 || pe->connects > job->pes[waiter].connects))
            waiter = i;
    }
    if (job->is_settled || deserter < 0 || waiter < 0 ||
        job->pes[waiter].connects <= job->pes[deserter].connects)
        return;
    strata_say("PE %d exited without calling shmem_init%s, where PE %d waits for it; every PE must "
               "call it",
               deserter, job->pes[deserter].connects ? " again" : "", waiter);
    strata_job_end(job, STRATA_EXIT_FAILURE, GRACE);
}

void strata_job_note_event(struct strata_job *job, const struct strata_event *event, int pes)
{
    if (event->pe < 0 || event->pe >= job->started) return;
    struct strata_pe *pe = &job->pes[event->pe];
    switch (event->kind) {
    case STRATA_CONNECTED:
        /* A restarted program takes the place of the one that was lost. */
        if (!pe->is_lost) pe->connects++;
        pe->is_lost = false;
        check_for_deserter(job);
        break;
    case STRATA_FINALIZED:
        pe->finalizes++;
        break;
    case STRATA_LOST:
        pe->is_lost = true;
        /* A lone PE keeps nobody waiting, and may be a debugger that is restarting its program. */
        if (job->is_settled || job->lost_pe >= 0 || pes == 1) break;
        job->lost_pe = event->pe;
        bring_forward(&job->blame_at, GRACE);
        break;
    case STRATA_ABORTED:
        pe->has_aborted = true;
        /* After a lost connection, an abort is a broken fence's effect, and not the cause. */
        if (job->is_settled || job->lost_pe >= 0) break;
        strata_job_end(job, event->status & 0xff, GRACE);
        /* The caller has flushed the others, and is left to run its own exit handlers. */
        strata_descendants_signal(SIGTERM, pe->id);
        break;
    }
}

static void judge_signal(struct strata_job *job, int pe, int wait_status)
{
    int number = WTERMSIG(wait_status);
    /* As in a shell, neither the user's own signal nor the end of `| head` is news. */
    bool was_asked_for = number == job->stop_signal || (number == SIGINT && job->was_interrupted);
    if (!was_asked_for && !(number == SIGPIPE && strata_output_is_broken()))
        strata_say("PE %d was killed by signal %d (%s)%s", pe, number, strsignal(number),
                   WCOREDUMP(wait_status) ? " and dumped core" : "");
    bool lost_output = number == SIGPIPE && strata_output_error();
    strata_job_end(job, lost_output ? STRATA_EXIT_FAILURE : STRATA_EXIT_SIGNAL_BASE + number,
                   GRACE);
}

static void judge_exit(struct strata_job *job, int pe, int status)
{
    if (job->stop_signal) {
        note_status(job, status);
    } else if (is_connected(&job->pes[pe])) {
        strata_say("PE %d exited with status %d without calling shmem_finalize", pe, status);
        strata_job_end(job, status ? status : STRATA_EXIT_FAILURE, GRACE);
    } else if (status != 0 && job->pes[pe].connects == 0) {
        strata_say("PE %d exited with status %d", pe, status);
        strata_job_end(job, status, GRACE);
    } else {
        note_status(job, status);
        check_for_deserter(job);
    }
}

void strata_job_note_exit(struct strata_job *job, pid_t id, int wait_status)
{
    int pe = 0;
    while (pe < job->started && job->pes[pe].id != id)
        pe++;
    if (pe == job->started) return; /* an orphan that came to us */
    job->pes[pe].id = 0;
    job->pes[pe].has_exited = true;
    job->running--;
    strata_boards_note_exit(pe, wait_status);

    /* An abort has either settled the job already, or been put down to a lost PE. */
    if (job->is_settled || (job->pes[pe].has_aborted && pe != job->lost_pe)) return;
    if (WIFSIGNALED(wait_status))
        judge_signal(job, pe, wait_status);
    else
        judge_exit(job, pe, WEXITSTATUS(wait_status));
}

double strata_job_advance(struct strata_job *job)
{
    if (strata_now() >= job->blame_at) {
        job->blame_at = INFINITY;
        if (!job->stop_signal) {
            strata_say("PE %d left the job without calling shmem_finalize: its program ended under "
                       "a wrapper, or called exec",
                       job->lost_pe);
            strata_job_end(job, STRATA_EXIT_FAILURE, 0);
        }
    }
    if (strata_now() >= job->terminate_at) {
        job->terminate_at = INFINITY;
        strata_descendants_signal(SIGTERM, 0);
    }
    double next = job->blame_at < job->terminate_at ? job->blame_at : job->terminate_at;
    return next < job->kill_at ? next : job->kill_at;
}
