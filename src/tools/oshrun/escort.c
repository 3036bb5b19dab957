/* A PE's message is the only news of a lost host that gets past the launcher, so the launcher's
 * standard error comes through here, unchanged. */
#include "tools/oshrun/escort.h"

#include "tools/common/tool.h"
#include "tools/oshrun/descendants.h"
#include "tools/oshrun/system.h"

#include <errno.h>
#include <fnmatch.h>
#include <math.h>
#include <poll.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/signalfd.h>
#include <sys/wait.h>
#include <unistd.h>

/* Enough for the launcher to end the PEs that it can reach. */
#define PATIENCE_SECONDS 3.0

#define PE_LOST_A_HOST "*strata: PE [0-9]*PE [0-9]* on *; check that host and the network*"
/* PRRTE 3.0 says this, ends the job, and returns 0. */
#define LAUNCHER_LOST_A_HOST "PRTE has lost communication with a remote daemon."

static struct {
    char line[512];
    size_t length;
    bool is_host_lost;
    double deadline;
} news = {.deadline = INFINITY};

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

/* The launcher may have made the file non-blocking, through its standard output. */
static void write_errors(const char *text, size_t size)
{
    while (size > 0) {
        ssize_t written = write(STDERR_FILENO, text, size);
        if (written < 0 && errno != EAGAIN) return;
        if (written < 0) {
            poll(&(struct pollfd){STDERR_FILENO, POLLOUT, 0}, 1, -1);
            continue;
        }
        text += written;
        size -= (size_t)written;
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
    write_errors(text, (size_t)size);
    return true;
}

/* The terminal signals the whole process group, so the launcher has had those. */
static void pass_signals(int signals, pid_t launcher)
{
    for (struct signalfd_siginfo signal; read(signals, &signal, sizeof signal) > 0;)
        if (signal.ssi_signo != SIGCHLD &&
            (signal.ssi_code != SI_KERNEL || signal.ssi_signo == SIGHUP))
            kill(launcher, (int)signal.ssi_signo);
}

static bool has_ended(pid_t launcher, int *status)
{
    for (pid_t reaped; (reaped = waitpid(-1, status, WNOHANG)) > 0;)
        if (reaped == launcher) return true;
    return false;
}

static _Noreturn void escort(pid_t launcher, int errors, int signals)
{
    struct pollfd events[] = {{errors, POLLIN, 0}, {signals, POLLIN, 0}};
    int status;
    while (!has_ended(launcher, &status)) {
        if (strata_now() >= news.deadline) {
            strata_descendants_destroy();
            strata_die(STRATA_EXIT_FAILURE,
                       "the launcher was still waiting for the lost host, and has been ended");
        }
        poll(events, 2, strata_milliseconds_until(news.deadline));
        pass_errors(&events[0]);
        pass_signals(signals, launcher);
    }
    while (pass_errors(&events[0]))
        continue;
    /* An ssh to the lost host would hold the job's output open. */
    if (news.is_host_lost) strata_descendants_destroy();
    if (WIFSIGNALED(status)) _exit(STRATA_EXIT_SIGNAL_BASE + WTERMSIG(status));
    _exit(status == 0 && news.is_host_lost ? STRATA_EXIT_FAILURE : WEXITSTATUS(status));
}

void strata_escort_split(void)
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
        escort(launcher, errors[0], signals);
    }
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    if (getppid() != parent) _exit(STRATA_EXIT_FAILURE);
    strata_must(dup2(errors[1], STDERR_FILENO), "redirect the launcher's errors");
    sigprocmask(SIG_SETMASK, &original, NULL);
}
