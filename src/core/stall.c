/* A wait for a known PE asks whether that one has departed. A wait on a variable cannot know who
 * would write it, so there the departed PE watches: once every other is blocked, none will. */
#include "core/stall.h"

#include "core/awaited.h"
#include "core/context.h"
#include "core/departure.h"
#include "core/offload.h"
#include "core/watch.h"

#include <stdlib.h>

/* A PE's stall word: which wait it is in, whether the wait is doubtful, and the wait's checks. One
 * is doubtful if the PE itself might yet end it, from another thread or from between two tests.
 * That counts as blocked only where a deserter has already broken the rules. */
#define DOUBTFUL (UINT64_C(1) << 31)
#define NEXT_WAIT (UINT64_C(1) << 32)

/* This many checks after a sample, a PE has tested its condition since all were sampled. */
enum { CHECKS_TO_BE_SURE = 3 };

static struct {
    bool resigned;
    uint64_t nearest; /* the stall word last seen on the first PE that has not departed */
    uint64_t *sample; /* by PE */
} watch;

static void show_stall(unsigned checks, bool is_doubtful)
{
    static uint32_t long_waits;
    uint64_t wait = __atomic_add_fetch(&long_waits, checks == 1, __ATOMIC_RELAXED);
    strata_ctx_quiet_all();
    strata_offload_settle();
    __atomic_store_n(&strata_own_status()->stall,
                     wait * NEXT_WAIT + (is_doubtful ? DOUBTFUL : 0) + checks, __ATOMIC_RELAXED);
}

void strata_stall_note(const struct strata_wait *wait)
{
    show_stall(wait->checks, !strata_job_has_one_thread());
}

void strata_stall_note_polling(unsigned checks)
{
    show_stall(checks, true);
}

bool strata_stall_has_departed(int pe)
{
    return strata_status_of(pe).departures > strata_own_status()->departures;
}

void strata_stall_abandoned(const char *routine, int departed_pe)
{
    strata_fatal(routine,
                 "PE %d has %s while this PE waits for it; make "
                 "the same collective calls on every member, and clear locks, before ending",
                 departed_pe, strata_departure_blame(departed_pe));
}

/* The PEs below this one come first. */
static int nth_other(int n)
{
    return (strata_job.pe - n + strata_job.pe_count) % strata_job.pe_count;
}

static void take_sample(void)
{
    if (!watch.sample)
        watch.sample = strata_allocate((size_t)strata_job.pe_count, sizeof(uint64_t));
    for (int n = 1; n < strata_job.pe_count; n++)
        watch.sample[nth_other(n)] = strata_status_of(nth_other(n)).stall;
}

/* Returns a blocked PE once all that remain are blocked, and else -1. It usually reads one status:
 * a departed PE leaves the watch to a lower one, and stops at the first PE that is running. */
static int find_deadlock(void)
{
    int blocked = -1;
    bool has_doubt = false, has_deserter = strata_own_status()->manner == STRATA_BY_DESERTION;
    for (int n = 1; n < strata_job.pe_count && !watch.resigned; n++) {
        int pe = nth_other(n);
        struct strata_pe_status status = strata_status_of(pe);
        if (status.departures >= strata_own_status()->departures) {
            watch.resigned = pe < strata_job.pe;
            has_deserter |= status.manner == STRATA_BY_DESERTION;
            continue;
        }
        if (blocked < 0) {
            if (status.stall == watch.nearest) return -1;
            watch.nearest = status.stall;
            blocked = pe;
        }
        if (!watch.sample || status.stall / DOUBTFUL != watch.sample[pe] / DOUBTFUL) {
            take_sample();
            return -1;
        }
        if (status.stall < watch.sample[pe] + CHECKS_TO_BE_SURE) return -1;
        has_doubt |= (status.stall & DOUBTFUL) != 0;
    }
    return watch.resigned || (has_doubt && !has_deserter) ? -1 : blocked;
}

/* Of the PEs that have departed, one that left without finalizing; or else this one. */
static int likeliest_culprit(void)
{
    for (int pe = strata_job.pe_count - 1; pe >= 0; pe--)
        if (strata_status_of(pe).manner != STRATA_BY_FINALIZE) return pe;
    return strata_job.pe;
}

bool strata_stall_in_collective(const struct shmem_team *team, const struct strata_wait *wait)
{
    strata_awaited_team(team, wait->checks);
    strata_watch_stalled();
    if (team != strata_closing_team) {
        strata_stall_note(wait);
        return true;
    }
    int blocked = find_deadlock();
    if (blocked < 0) return false;
    int culprit = likeliest_culprit();
    strata_fatal(NULL,
                 "PE %d has %s while PE %d and all others that remain wait in the library, so they "
                 "would wait for ever; send what they wait for before ending",
                 culprit, strata_departure_blame(culprit), blocked);
}

void strata_stall_forget(void)
{
    free(watch.sample);
    memset(&watch, 0, sizeof watch);
}
