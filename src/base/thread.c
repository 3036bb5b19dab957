/* Starts a thread with every signal blocked but SIGBUS. */
#include "base/thread.h"

#include "base/message.h"

#include <signal.h>
#include <string.h>

pthread_t strata_thread_start(const char *name, void *(*run)(void *), void *argument)
{
    sigset_t all, saved;
    pthread_t thread;
    sigfillset(&all);
    /* Blocked, a memory error would end the PE with no report. */
    sigdelset(&all, SIGBUS);
    pthread_sigmask(SIG_BLOCK, &all, &saved);
    int error = pthread_create(&thread, NULL, run, argument);
    pthread_sigmask(SIG_SETMASK, &saved, NULL);
    if (error != 0)
        strata_fatal(NULL, "the thread %s cannot be started (%s); raise ulimit -u", name,
                     strerror(error));
    pthread_setname_np(thread, name);
    return thread;
}
