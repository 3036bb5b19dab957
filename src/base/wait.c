/* The phases of a wait after its first few polls. */
#include "base/wait.h"

#include <limits.h>
#include <linux/futex.h>
#include <sched.h>
#include <sys/syscall.h>
#include <unistd.h>

/* Longer than a round trip over any fast path, and about what a sleep and a wake-up cost. */
#define SPIN_NS (50 * STRATA_MICROSECOND)
#define YIELD_NS STRATA_MILLISECOND
/* An unsignalled sleep lasts this fraction of the wait so far, which bounds the relative delay. */
#define NAP_FRACTION 16
#define LONGEST_NAP_NS STRATA_MILLISECOND

unsigned strata_wait_poll_mask;
static bool spinning_allowed;
static bool (*drive_network)(void);

void strata_wait_configure(bool may_spin, bool (*progress)(void))
{
    spinning_allowed = may_spin;
    drive_network = progress;
    strata_wait_poll_mask = may_spin && !progress ? 63 : 0;
}

void strata_futex_wait(uint32_t *word, uint32_t seen, uint64_t timeout_ns)
{
    struct timespec timeout = strata_timespec(timeout_ns);
    syscall(SYS_futex, word, FUTEX_WAIT, seen, &timeout, NULL, 0);
}

void strata_futex_wake(uint32_t *word)
{
    syscall(SYS_futex, word, FUTEX_WAKE, INT_MAX, NULL, NULL, 0);
}

static void sleep_for_work(const struct strata_wake_signal *signal, uint64_t waited_ns)
{
    if (signal) {
        /* Pairs with the load in strata_wait_wake. */
        __atomic_add_fetch(signal->sleepers, 1, __ATOMIC_SEQ_CST);
        strata_futex_wait(signal->word, signal->seen, STRATA_WAIT_CHECK_NS);
        __atomic_sub_fetch(signal->sleepers, 1, __ATOMIC_RELAXED);
    } else {
        struct timespec nap = strata_timespec(strata_min(waited_ns / NAP_FRACTION, LONGEST_NAP_NS));
        nanosleep(&nap, NULL);
    }
}

bool strata_wait_slowly(struct strata_wait *wait, const struct strata_wake_signal *signal)
{
    bool found_work = drive_network && drive_network();
    uint64_t now = strata_now_ns();
    if (wait->checked_ns == 0) wait->began_ns = wait->checked_ns = now;
    if (now - wait->checked_ns >= STRATA_WAIT_CHECK_NS) {
        wait->checked_ns = now;
        wait->checks++;
        return true;
    }
    if (found_work) {
        wait->began_ns = now;
        return false;
    }

    uint64_t waited_ns = now - wait->began_ns;
    if (spinning_allowed && waited_ns < SPIN_NS) return false;
    wait->polls = UINT_MAX; /* the next step comes straight back here */
    if (waited_ns < YIELD_NS)
        sched_yield();
    else
        sleep_for_work(signal, waited_ns);
    return false;
}

void strata_wait_once(void)
{
    bool found_work = drive_network && drive_network();
    if (!found_work && !spinning_allowed) sched_yield();
}
