/* The phases of a wait after its first few polls. */
#include "base/wait.h"

#include "base/settings.h"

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
static uint64_t unshared_activity;
uint64_t *strata_wait_activity = &unshared_activity;
/* How long a wait has lasted when each phase ends. */
static uint64_t spin_ns, yield_ns = YIELD_NS;
static bool (*drive_network)(void);
static void (*before_waiting)(void);

static void set_phases(uint64_t spin, uint64_t yield)
{
    spin_ns = spin;
    yield_ns = yield;
    strata_wait_poll_mask = spin != 0 && !drive_network ? 63 : 0;
}

void strata_wait_configure(bool may_spin, bool (*progress)(void))
{
    drive_network = progress;
    set_phases(may_spin ? SPIN_NS : 0, YIELD_NS);
}

void strata_wait_follow_setting(void)
{
    if (strata_settings.wait_policy == STRATA_WAIT_SPIN) set_phases(UINT64_MAX, UINT64_MAX);
    if (strata_settings.wait_policy == STRATA_WAIT_YIELD) set_phases(0, UINT64_MAX);
}

void strata_wait_set_prelude(void (*prelude)(void))
{
    __atomic_store_n(&before_waiting, prelude, __ATOMIC_RELAXED);
}

static void run_prelude(void)
{
    void (*prelude)(void) = __atomic_load_n(&before_waiting, __ATOMIC_RELAXED);
    if (strata_unlikely(prelude)) prelude();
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

static void begin(struct strata_wait *wait, uint64_t now)
{
    wait->began_ns = wait->checked_ns = now;
    /* Seldom, or threads would fight over the line. */
    if (now - __atomic_load_n(strata_wait_activity, __ATOMIC_RELAXED) > 10 * STRATA_MILLISECOND)
        __atomic_store_n(strata_wait_activity, now, __ATOMIC_RELAXED);
}

static bool is_due(struct strata_wait *wait, uint64_t now)
{
    if (wait->checked_ns == 0) begin(wait, now);
    if (now - wait->checked_ns < STRATA_WAIT_CHECK_NS) return false;
    wait->checked_ns = now;
    wait->checks++;
    return true;
}

bool strata_wait_is_due(struct strata_wait *wait)
{
    return is_due(wait, strata_now_ns());
}

bool strata_wait_slowly(struct strata_wait *wait, const struct strata_wake_signal *signal)
{
    if (wait->checked_ns == 0) run_prelude();
    bool found_work = drive_network && drive_network();
    uint64_t now = strata_now_ns();
    if (is_due(wait, now)) return true;
    if (found_work) {
        wait->began_ns = now;
        return false;
    }

    uint64_t waited_ns = now - wait->began_ns;
    if (waited_ns < spin_ns) return false;
    wait->polls = UINT_MAX; /* the next step comes straight back here */
    if (waited_ns < yield_ns)
        sched_yield();
    else
        sleep_for_work(signal, waited_ns);
    return false;
}

void strata_wait_once(void)
{
    run_prelude();
    bool found_work = drive_network && drive_network();
    if (!found_work && spin_ns == 0) sched_yield();
}
