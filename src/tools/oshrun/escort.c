/* A PE's message is the only news of a lost host that gets past the launcher, so the launcher's
 * standard error comes through here. So do the answers when the PEs are asked what they wait for,
 * which must happen before a timeout ends them; hence the timeout is kept here too. */
#include "tools/oshrun/escort.h"

#include "tools/common/tool.h"
#include "tools/oshrun/descendants.h"
#include "tools/oshrun/errors.h"
#include "tools/oshrun/inquiry.h"
#include "tools/oshrun/slurm.h"
#include "tools/oshrun/system.h"

#include <fnmatch.h>
#include <math.h>
#include <poll.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/signalfd.h>
#include <sys/wait.h>
#include <unistd.h>

/* Enough for the launcher to end the PEs that it can reach. */
#define PATIENCE_SECONDS 3.0
/* The same for a job that is in good order, however large. */
#define ENDING_SECONDS 20.0

#define PE_LOST_A_HOST "*strata: PE [0-9]*PE [0-9]* on *; check that host and the network*"
/* PRRTE 3.0 says this, ends the job, and returns 0. */
#define LAUNCHER_LOST_A_HOST "PRTE has lost communication with a remote daemon."

static struct {
    char line[512];
    size_t length;
    bool is_host_lost;
    double deadline;
} news = {.deadline = INFINITY};

static struct {
    enum { COUNTING, REPORTING, ENDING } stage;
    double deadline;
} timeout;

static void read_news(const char *text, size_t size)
{
    for (size_t i = 0; i < size; i++) {
        if (text[i] != '\n') {
            if (news.length < sizeof news.line - 1) news.line[news.length++] = text[i];
            continue;
        }
        news.line[news.length] = '\0';
        news.length = 0;
        if (isinf(news.deadline) && fnmatch(PE_LOST_A_HOST, news.line, 0) == 0)
            news.deadline = strata_now() + PATIENCE_SECONDS;
        news.is_host_lost |=
            !isinf(news.deadline) || strata_starts_with(news.line, LAUNCHER_LOST_A_HOST);
    }
}

/* Returns whether there was anything to pass on. */
static bool pass_errors(struct pollfd *errors)
{
    static char text[65536];
    ssize_t size = read(errors->fd, text, sizeof text);
    if (size == 0) errors->fd = -1;
    if (size <= 0) return false;
    read_news(text, (size_t)size);
    strata_errors_pass(text, (size_t)size);
    return true;
}

/* The terminal signals the whole process group, so the launcher has had those. */
static void pass_signals(int signals, pid_t launcher)
{
    for (struct signalfd_siginfo signal; read(signals, &signal, sizeof signal) > 0;)
        if (signal.ssi_signo == SIGQUIT)
            strata_inquiry_request();
        else if (signal.ssi_signo != SIGCHLD &&
                 (signal.ssi_code != SI_KERNEL || signal.ssi_signo == SIGHUP))
            kill(launcher, (int)signal.ssi_signo);
}

static bool has_ended(pid_t launcher, int *status)
{
    for (pid_t reaped; (reaped = waitpid(-1, status, WNOHANG)) > 0;)
        if (reaped == launcher) return true;
    return false;
}

static void say(char *lines)
{
    if (lines) strata_errors_insert(lines);
    free(lines);
}

/* Time in Slurm's queue does not count. */
static double time_left(const struct strata_escort *job)
{
    if (!job->is_under_slurm) return 0;
    double age = strata_slurm_step_age();
    return age < 0 ? (job->timeout > 1 ? job->timeout : 1) : job->timeout - age;
}

static void keep_time(const struct strata_escort *job, pid_t launcher)
{
    if (timeout.stage == REPORTING && !strata_inquiry_is_pending()) {
        kill(launcher, SIGTERM);
        timeout.stage = ENDING;
        timeout.deadline = strata_now() + ENDING_SECONDS;
    }
    if (strata_now() < timeout.deadline) return;
    if (timeout.stage == ENDING) {
        strata_descendants_destroy();
        _exit(STRATA_EXIT_TIMEOUT);
    }
    double left = time_left(job);
    timeout.deadline = left > 0 ? strata_now() + left : INFINITY;
    if (left > 0) return;
    say(strata_format("%s: the job was still running after %g s (--timeout)\n", strata_tool_name,
                      job->timeout));
    strata_inquiry_request();
    timeout.stage = REPORTING;
}

static int milliseconds_to_wait(void)
{
    double deadline = news.deadline < timeout.deadline ? news.deadline : timeout.deadline;
    if (strata_inquiry_deadline() < deadline) deadline = strata_inquiry_deadline();
    return strata_milliseconds_until(deadline);
}

static _Noreturn void escort(const struct strata_escort *job, pid_t launcher, int errors,
                             int signals)
{
    strata_inquiry_open(job->pes, job->is_under_slurm);
    timeout.deadline = job->timeout > 0 ? strata_now() + job->timeout : INFINITY;
    struct pollfd events[] = {{errors, POLLIN, 0}, {signals, POLLIN, 0}};
    int status;
    while (!has_ended(launcher, &status)) {
        if (strata_now() >= news.deadline) {
            strata_descendants_destroy();
            strata_die(STRATA_EXIT_FAILURE,
                       "the launcher was still waiting for the lost host, and has been ended");
        }
        poll(events, 2, milliseconds_to_wait());
        pass_errors(&events[0]);
        pass_signals(signals, launcher);
        say(strata_inquiry_advance());
        keep_time(job, launcher);
    }
    while (pass_errors(&events[0]))
        continue;
    strata_errors_finish();
    /* An ssh to the lost host would hold the job's output open. */
    if (news.is_host_lost) strata_descendants_destroy();
    if (timeout.stage != COUNTING) _exit(STRATA_EXIT_TIMEOUT);
    if (WIFSIGNALED(status)) _exit(STRATA_EXIT_SIGNAL_BASE + WTERMSIG(status));
    _exit(status == 0 && news.is_host_lost ? STRATA_EXIT_FAILURE : WEXITSTATUS(status));
}

void strata_escort_split(const struct strata_escort *job)
{
    static const int taken[] = {SIGCHLD, SIGHUP,  SIGINT,  SIGQUIT,
                                SIGTERM, SIGUSR1, SIGUSR2, SIGALRM};
    sigset_t awaited, blocked, original;
    sigemptyset(&awaited);
    for (size_t i = 0; i < sizeof taken / sizeof *taken; i++)
        sigaddset(&awaited, taken[i]);
    blocked = awaited;
    sigaddset(&blocked, SIGPIPE);
    signal(SIGCHLD, SIG_DFL); /* if it is ignored, exit statuses are thrown away */
    sigprocmask(SIG_BLOCK, &blocked, &original);

    int errors[2];
    strata_open_pipe(errors);
    int signals = strata_must(signalfd(-1, &awaited, SFD_CLOEXEC | SFD_NONBLOCK), "take signals");
    strata_descendants_adopt();
    pid_t parent = getpid(), launcher = strata_must(fork(), "start the launcher");
    if (launcher > 0) {
        close(errors[1]);
        escort(job, launcher, errors[0], signals);
    }
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    if (getppid() != parent) _exit(STRATA_EXIT_FAILURE);
    strata_must(dup2(errors[1], STDERR_FILENO), "redirect the launcher's errors");
    sigprocmask(SIG_SETMASK, &original, NULL);
}
