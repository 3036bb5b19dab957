/* The process that the user sees: it passes signals to the supervisor and waits for it. */
#include "tools/oshrun/front.h"

#include "tools/common/tool.h"
#include "tools/oshrun/descendants.h"
#include "tools/oshrun/system.h"

#include <string.h>
#include <sys/prctl.h>
#include <sys/signalfd.h>
#include <sys/wait.h>
#include <unistd.h>

/* A signal that the caller ignores, as nohup does, stays ignored. SIGQUIT is ignored by us, and
 * Linux keeps an ignored signal that is blocked. */
static void add_forwarded_signals(sigset_t *set)
{
    static const int forwarded[] = {SIGHUP, SIGINT, SIGTERM, SIGUSR1, SIGUSR2, SIGALRM, SIGTSTP};
    sigaddset(set, SIGQUIT);
    for (size_t i = 0; i < sizeof forwarded / sizeof *forwarded; i++) {
        struct sigaction action;
        sigaction(forwarded[i], NULL, &action);
        if (action.sa_handler != SIG_IGN) sigaddset(set, forwarded[i]);
    }
}

static void relay(pid_t supervisor, int number)
{
    sigqueue(supervisor, STRATA_RELAY_SIGNAL, (union sigval){.sival_int = number});
}

/* The shell is watching this process, so it has to stop as the PEs do. */
static void stop_until_continued(void)
{
    sigset_t stop;
    sigemptyset(&stop);
    sigaddset(&stop, SIGTSTP);
    raise(SIGTSTP);
    sigprocmask(SIG_UNBLOCK, &stop, NULL);
    sigprocmask(SIG_BLOCK, &stop, NULL);
}

static _Noreturn void wait_for(pid_t supervisor, const sigset_t *awaited)
{
    int status;
    while (waitpid(supervisor, &status, WNOHANG) != supervisor) {
        int number = sigwaitinfo(awaited, NULL);
        if (number > 0 && number != SIGCHLD) relay(supervisor, number);
        if (number == SIGTSTP) {
            stop_until_continued();
            relay(supervisor, SIGCONT);
        }
    }
    /* A supervisor that failed may have left orphans, and they are ours now. */
    if (status != 0 && waitpid(-1, NULL, WNOHANG) >= 0) strata_descendants_destroy();
    if (WIFEXITED(status)) _exit(WEXITSTATUS(status));
    strata_die(STRATA_EXIT_SIGNAL_BASE + WTERMSIG(status),
               "the job's supervisor was killed by signal %d (%s)", WTERMSIG(status),
               strsignal(WTERMSIG(status)));
}

void strata_front_split(struct strata_front *front)
{
    sigset_t awaited;
    sigemptyset(&awaited);
    sigaddset(&awaited, SIGCHLD);
    add_forwarded_signals(&awaited);
    signal(SIGCHLD, SIG_DFL); /* if it is ignored, exit statuses are thrown away */

    sigset_t blocked = awaited;
    sigaddset(&blocked, STRATA_RELAY_SIGNAL);
    sigaddset(&blocked, SIGCONT);
    sigaddset(&blocked, SIGPIPE);
    sigprocmask(SIG_BLOCK, &blocked, &front->original_mask);

    front->id = getpid();
    strata_descendants_adopt();
    pid_t supervisor = strata_must(fork(), "start the job's supervisor");
    if (supervisor > 0) wait_for(supervisor, &awaited);

    strata_descendants_adopt();
    /* SIGCONT gets through even if the job has been stopped. */
    prctl(PR_SET_PDEATHSIG, SIGCONT);
    /* Under another name, it outlives `killall -9 oshrun` for long enough to clear up. */
    prctl(PR_SET_NAME, "strata-job");
    sigdelset(&blocked, SIGPIPE);
    front->signals =
        strata_must(signalfd(-1, &blocked, SFD_CLOEXEC | SFD_NONBLOCK), "take signals");
}
