/* The supervisor's event loop: starts the PEs, and tells job.c of signals, exits and PMIx events
 * until no process is left. */
#include "tools/oshrun/supervisor.h"

#include "tools/oshrun/boards.h"
#include "tools/oshrun/descendants.h"
#include "tools/oshrun/job.h"
#include "tools/oshrun/output.h"
#include "tools/oshrun/system.h"

#include <errno.h>
#include <math.h>
#include <poll.h>
#include <string.h>
#include <sys/signalfd.h>
#include <sys/wait.h>
#include <unistd.h>

/* Seconds: for a PE's background processes, such as tee, to end after the last PE; for a reader to
 * take the last output of a job that was told to stop; between the presses of a double Ctrl-C. */
#define STRAGGLER_GRACE 1.0
#define READER_GRACE 0.5
#define DOUBLE_PRESS 1.0

/* Seconds that a job which has timed out is kept for its report, and between looks at that. */
#define REPORT_GRACE 20.0
#define REPORT_POLL 0.02

struct supervisor {
    const struct strata_launch *launch;
    struct strata_job job;
    int events;
    double timeout_at;
    bool is_kept_for_report;
    bool must_hurry;        /* told to stop, so a stalled reader is not waited for */
    sigset_t sent_to_group; /* signals that reached us directly, and so reached the PEs too */
    double last_interrupt;
};

static bool front_has_died(const struct supervisor *self)
{
    return getppid() != self->launch->front.id;
}

static bool has_pes_to_start(const struct supervisor *self)
{
    const struct strata_job *job = &self->job;
    return job->started < self->launch->options.pes && !job->is_settled && !job->stop_signal;
}

static void start_next_pe(struct supervisor *self)
{
    pid_t id = strata_spawn(self->launch, self->job.started);
    if (id > 0) {
        strata_job_note_start(&self->job, id);
        return;
    }
    int error = errno;
    const char *remedy = "";
    if (error == ENOENT) remedy = "; its interpreter is missing (does its #! line end in CRLF?)";
    if (error == ENOEXEC) remedy = "; build it for this machine, or give a script a #! line";
    if (error == EAGAIN) remedy = "; raise ulimit -u, or start fewer PEs";
    strata_say("cannot run '%s': %s%s", self->launch->options.program[0], strerror(error), remedy);
    strata_job_end(&self->job, strata_exec_status(error), 0);
}

static bool asks_for_stop(int number)
{
    return number == SIGINT || number == SIGTERM || number == SIGHUP;
}

static void expect_stop(struct supervisor *self, int number)
{
    self->must_hurry = true;
    strata_job_expect_stop(&self->job, number);
}

/* One Ctrl-C belongs to the program, which may be a debugger; a second soon after ends the job. */
static void note_keyboard_interrupt(struct supervisor *self)
{
    double now = strata_now();
    self->job.was_interrupted = true;
    if (now - self->last_interrupt < DOUBLE_PRESS || self->job.running == 0)
        expect_stop(self, SIGINT);
    self->last_interrupt = now;
}

static void forward(struct supervisor *self, int number)
{
    if (sigismember(&self->sent_to_group, number)) {
        sigdelset(&self->sent_to_group, number);
    } else if (asks_for_stop(number) || number == SIGQUIT || number == SIGTSTP ||
               number == SIGCONT) {
        if (asks_for_stop(number)) expect_stop(self, number);
        if (number == SIGQUIT) strata_boards_report();
        strata_descendants_signal(number, 0); /* a wrapper script would not pass it on */
    } else {
        for (int pe = 0; pe < self->job.started && self->job.running > 0; pe++)
            if (self->job.pes[pe].id) kill(self->job.pes[pe].id, number);
    }
}

static void take_signals(struct supervisor *self)
{
    struct signalfd_siginfo info;
    while (read(self->launch->front.signals, &info, sizeof info) == sizeof info) {
        int number = (int)info.ssi_signo;
        if (number == SIGCHLD || number == SIGCONT) continue;
        if (number == STRATA_RELAY_SIGNAL) {
            forward(self, info.ssi_int);
            continue;
        }
        /* The front has it too, and its report of it is still to come. */
        sigaddset(&self->sent_to_group, number);
        if (number == SIGINT && info.ssi_code == SI_KERNEL)
            note_keyboard_interrupt(self);
        else if (number == SIGQUIT)
            strata_boards_report();
        else if (asks_for_stop(number))
            expect_stop(self, number);
    }
}

static void take_events(struct supervisor *self)
{
    struct strata_event event;
    while (read(self->events, &event, sizeof event) == sizeof event)
        strata_job_note_event(&self->job, &event, self->launch->options.pes);
}

/* Returns whether any child is left. */
static bool take_exits(struct supervisor *self)
{
    int status;
    pid_t id;
    while ((id = waitpid(-1, &status, WNOHANG)) > 0) {
        /* An exit is judged in the light of all that came before it. */
        take_signals(self);
        take_events(self);
        strata_job_note_exit(&self->job, id, status);
    }
    return id == 0;
}

static void check_timeout(struct supervisor *self)
{
    if (strata_now() < self->timeout_at) return;
    self->timeout_at = INFINITY;
    self->must_hurry = true;
    if (self->job.is_settled) return;
    strata_say("the job was still running after %g s (--timeout)", self->launch->options.timeout);
    strata_job_end(&self->job, STRATA_EXIT_TIMEOUT, REPORT_GRACE);
    strata_boards_report();
    self->is_kept_for_report = true;
}

/* Returns the next deadline. */
static double advance(struct supervisor *self)
{
    check_timeout(self);
    if (self->is_kept_for_report && !strata_boards_are_reporting()) {
        self->is_kept_for_report = false;
        strata_job_cut_grace(&self->job, 0);
    }
    double deadline = strata_job_advance(&self->job);
    return self->is_kept_for_report ? strata_now() + REPORT_POLL : deadline;
}

static void wait_for_news(const struct supervisor *self, int source, double deadline)
{
    struct pollfd watched[] = {{.fd = self->launch->front.signals, .events = POLLIN},
                               {.fd = source, .events = POLLIN}};
    if (self->timeout_at < deadline) deadline = self->timeout_at;
    poll(watched, 2, strata_milliseconds_until(deadline));
}

static void run_processes(struct supervisor *self)
{
    struct strata_job *job = &self->job;
    while (!front_has_died(self) && strata_now() < job->kill_at) {
        /* One at a time, so that an early failure is not kept waiting by a long start. */
        if (has_pes_to_start(self)) start_next_pe(self);
        take_signals(self);
        take_events(self);
        bool has_children = take_exits(self);
        if (!has_pes_to_start(self) && job->running == 0) {
            if (!has_children) return;
            strata_job_end(job, 0, STRAGGLER_GRACE);
        }
        double deadline = advance(self);
        if (!has_pes_to_start(self)) wait_for_news(self, self->events, deadline);
    }
    strata_job_end(job, STRATA_EXIT_SIGNAL_BASE + (job->stop_signal ? job->stop_signal : SIGKILL),
                   0);
    strata_descendants_destroy();
    job->running = 0;
}

/* Returns whether all of the output was dealt with. */
static bool finish_output(struct supervisor *self)
{
    int news = strata_output_finish();
    for (double give_up_at = INFINITY; !strata_output_is_written();) {
        take_signals(self);
        if (strata_now() >= self->timeout_at) {
            self->timeout_at = INFINITY;
            self->must_hurry = true;
        }
        if (isinf(give_up_at) && (self->must_hurry || front_has_died(self)))
            give_up_at = strata_now() + READER_GRACE;
        if (strata_now() >= give_up_at) return false;
        wait_for_news(self, news, give_up_at);
    }
    return true;
}

int strata_supervise(const struct strata_launch *launch)
{
    const struct strata_options *options = &launch->options;
    struct supervisor self = {
        .launch = launch,
        .timeout_at = options->timeout > 0 ? strata_now() + options->timeout : INFINITY,
        .last_interrupt = -INFINITY,
    };
    sigemptyset(&self.sent_to_group);
    strata_job_init(&self.job);
    strata_boards_open(options->pes);
    self.events = strata_server_start(options->pes, launch->machine.topology);
    strata_output_start(options->pes, options->tag_output);

    run_processes(&self);
    strata_server_stop();
    bool is_written = finish_output(&self);

    int status = self.job.status, error = strata_output_error();
    if (error) {
        strata_say("cannot write the job's output: %s", strerror(error));
        if (status == 0) status = STRATA_EXIT_FAILURE;
    }
    /* A job that lost output, or that never wholly started, has not succeeded. */
    if (status == 0 && self.job.stop_signal && (!is_written || self.job.started < options->pes))
        return STRATA_EXIT_SIGNAL_BASE + self.job.stop_signal;
    if (status == 0 && !is_written) return STRATA_EXIT_TIMEOUT;
    return status;
}
