/* The handler stays installed, because a fault raised during the move may be delivered after it.
 * It steps aside at the first fault that is not its own. */
#include "transports/shm/freeze.h"

#include "transports/shm/image.h"

#include <pthread.h>
#include <sched.h>
#include <sys/mman.h>

/* Odd during a move. */
static unsigned phase;
static struct sigaction previous;

static void on_fault(int number, siginfo_t *info, void *context)
{
    static _Thread_local unsigned retried_after __attribute__((tls_model("initial-exec")));
    (void)context;
    const struct strata_extent *data = &strata_image()->data;
    if (info->si_code > 0 && strata_extent_offset(data, info->si_addr) < data->size) {
        unsigned now;
        /* Pairs with the increment in strata_thaw. */
        while ((now = __atomic_load_n(&phase, __ATOMIC_ACQUIRE)) % 2 == 1)
            sched_yield();
        /* A second fault after the same move is the program's own. */
        if (retried_after != now) {
            retried_after = now;
            return;
        }
    }
    sigaction(SIGSEGV, &previous, NULL);
    if (info->si_code <= 0) raise(number);
}

void strata_freeze(bool other_threads, sigset_t *saved)
{
    sigset_t all;
    sigfillset(&all);
    pthread_sigmask(SIG_BLOCK, &all, saved);
    __atomic_add_fetch(&phase, 1, __ATOMIC_SEQ_CST);
    if (!other_threads) return;

    struct sigaction ours = {.sa_sigaction = on_fault, .sa_flags = SA_SIGINFO | SA_ONSTACK},
                     current;
    sigaction(SIGSEGV, NULL, &current);
    if (current.sa_sigaction != on_fault) sigaction(SIGSEGV, &ours, &previous);
    const struct strata_image *image = strata_image();
    for (int i = 0; i < image->segment_count; i++)
        if (image->segments[i].is_writable)
            mprotect(image->segments[i].pages.base, image->segments[i].pages.size, PROT_READ);
}

void strata_thaw(const sigset_t *saved)
{
    __atomic_add_fetch(&phase, 1, __ATOMIC_RELEASE);
    pthread_sigmask(SIG_SETMASK, saved, NULL);
}
