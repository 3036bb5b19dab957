/* The one waiting policy: spin while work is likely, then yield, then sleep.
 *
 *     struct strata_wait wait = {0};
 *     while (!condition) strata_wait_step(&wait, NULL);
 */
#ifndef STRATA_BASE_WAIT_H
#define STRATA_BASE_WAIT_H

#include "base/util.h"

#define STRATA_WAIT_CHECK_NS (100 * STRATA_MILLISECOND)

struct strata_wait {
    unsigned polls;
    unsigned checks; /* how often strata_wait_step has returned true */
    uint64_t began_ns;
    uint64_t checked_ns;
};

/* A word in shared memory whose writer calls strata_wait_wake. With none, sleep is in short steps.
 */
struct strata_wake_signal {
    uint32_t *word;
    uint32_t seen; /* the value that made the caller wait */
    uint32_t *sleepers;
};

/* Polls between looks at the clock, less one. */
extern unsigned strata_wait_poll_mask STRATA_HIDDEN;

/* About when a wait last began. The report on a hung job tells a busy PE by it. */
extern uint64_t *strata_wait_activity STRATA_HIDDEN;

/* `may_spin` is false during start-up and with more PEs than cores, where spinning would starve the
 * PE being waited for. `progress`, if any, drives the network and says whether it found work. */
void strata_wait_configure(bool may_spin, bool (*progress)(void));

/* Obeys SHMEM_WAIT_POLICY until the next strata_wait_configure. */
void strata_wait_follow_setting(void);

/* `prelude` runs when a wait has outlasted its first polls, and when a test finds nothing. */
void strata_wait_set_prelude(void (*prelude)(void));

bool strata_wait_slowly(struct strata_wait *wait, const struct strata_wake_signal *signal);

/* What strata_wait_step returns, for a wait that sleeps in a way of its own. */
bool strata_wait_is_due(struct strata_wait *wait);

/* For a test routine that found nothing: the program is likely to be polling. */
void strata_wait_once(void);

void strata_futex_wait(uint32_t *word, uint32_t seen, uint64_t timeout_ns);
void strata_futex_wake(uint32_t *word);

STRATA_INLINE void strata_cpu_relax(void)
{
#if defined(__x86_64__)
    __builtin_ia32_pause();
#elif defined(__aarch64__)
    __asm__ volatile("isb" ::: "memory");
#endif
}

/* Lets a little time pass. Returns true ten times a second, when a long wait should check that it
 * can still end. */
STRATA_INLINE bool strata_wait_step(struct strata_wait *wait,
                                    const struct strata_wake_signal *signal)
{
    if (strata_unlikely((++wait->polls & strata_wait_poll_mask) == 0))
        return strata_wait_slowly(wait, signal);
    strata_cpu_relax();
    return false;
}

/* Call after changing `word` with a sequentially consistent atomic, which pairs with the sleeper's
 * increment in wait.c: either this sees the sleeper, or its futex call sees the new value. */
STRATA_INLINE void strata_wait_wake(uint32_t *word, const uint32_t *sleepers)
{
    if (strata_unlikely(__atomic_load_n(sleepers, __ATOMIC_SEQ_CST) != 0)) strata_futex_wake(word);
}

#endif
