/* A wait for a known PE asks whether that one has departed. A wait on a variable cannot know who
 * would write it, so there the departed PE watches: once every other is blocked, none will. */
#include "core/stall.h"

#include "core/awaited.h"
#include "core/context.h"
#include "core/errands.h"
#include "core/exchange.h"
#include "core/offload.h"
#include "core/persist.h"
#include "core/watch.h"

#include <stdlib.h>

/* A PE's stall word: which wait it is in, whether the wait is doubtful, and the wait's checks. One
 * is doubtful if the PE itself might yet end it, from another thread or from between two tests.
 * That counts as blocked only where a deserter has already broken the rules. */
#define DOUBTFUL (UINT64_C(1) << 31)
#define NEXT_WAIT (UINT64_C(1) << 32)

/* Tests that fail this often count as a wait. */
enum { TESTS_PER_LOOK = 64 };
#define LONGEST_LOOK_NS (20 * STRATA_MILLISECOND)
/* A report counts slower loops too, up to this time between tests. */
#define LONGEST_LAPSE_NS STRATA_SECOND

/* This many checks after a sample, a PE has tested its condition since all were sampled. */
enum { CHECKS_TO_BE_SURE = 3 };

static struct {
    bool resigned;
    uint64_t nearest; /* the stall word last seen on the first PE that has not departed */
    uint64_t *sample; /* by PE */
} watch;

static struct strata_pe_status *own_status(void)
{
    return &strata_control_header(strata_job.pe)->status;
}

static struct strata_pe_status status_of(int pe)
{
    struct strata_pe_status status;
    struct strata_route route = strata_route_to(NULL, (struct strata_place){strata_control, 0}, pe);
    if (route.mapped) {
        const struct strata_pe_status *theirs = (const void *)route.mapped;
        /* Pairs with the increment in strata_stall_depart. */
        status.departures = __atomic_load_n(&theirs->departures, __ATOMIC_ACQUIRE);
        status.exit_status = __atomic_load_n(&theirs->exit_status, __ATOMIC_RELAXED);
        status.manner = __atomic_load_n(&theirs->manner, __ATOMIC_RELAXED);
        status.stall = __atomic_load_n(&theirs->stall, __ATOMIC_RELAXED);
    } else {
        strata_route_get(&route, &status, sizeof status, STRATA_ON_RETURN);
    }
    return status;
}

static void show_stall(unsigned checks, bool is_doubtful)
{
    static uint32_t long_waits;
    uint64_t wait = __atomic_add_fetch(&long_waits, checks == 1, __ATOMIC_RELAXED);
    strata_ctx_quiet_all();
    strata_offload_settle();
    __atomic_store_n(&own_status()->stall, wait * NEXT_WAIT + (is_doubtful ? DOUBTFUL : 0) + checks,
                     __ATOMIC_RELAXED);
}

void strata_stall_note(const struct strata_wait *wait)
{
    show_stall(wait->checks, !strata_job_has_one_thread());
}

/* This thread's run of failed tests. */
static _Thread_local struct {
    unsigned failures;
    uint64_t looked_ns; /* 0 after a success */
    bool is_tight;      /* so the clock is read only at a look */
    uint64_t lap_ns;    /* as looked_ns, whatever has succeeded */
    unsigned checks, notices;
    uint64_t checked_ns, noticed_ns;
} loop __attribute__((tls_model("initial-exec")));

void strata_stall_pass_test(void)
{
    loop.looked_ns = 0;
}

/* Only a tight loop can be taken as blocked. */
static void look_for_stall(uint64_t now)
{
    loop.is_tight = now - loop.lap_ns <= LONGEST_LOOK_NS;
    if (now - loop.looked_ns > LONGEST_LOOK_NS) {
        loop.checks = 0;
        loop.checked_ns = now;
    } else if (now - loop.checked_ns >= STRATA_WAIT_CHECK_NS) {
        loop.checked_ns = now;
        show_stall(++loop.checks, true);
    }
    loop.looked_ns = loop.lap_ns = strata_now_ns();
}

unsigned strata_stall_fail_test(void)
{
    strata_wait_once();
    bool is_look = ++loop.failures % TESTS_PER_LOOK == 0;
    if (!is_look && loop.is_tight) return 0;
    uint64_t now = strata_now_ns();
    if (loop.looked_ns == 0 || now - loop.noticed_ns > LONGEST_LAPSE_NS) {
        loop.looked_ns = 1;
        loop.notices = 0;
        loop.noticed_ns = now;
    }
    if (is_look) look_for_stall(now);
    if (now - loop.noticed_ns < STRATA_WAIT_CHECK_NS) return 0;
    loop.noticed_ns = now;
    return ++loop.notices;
}

bool strata_stall_has_departed(int pe)
{
    return status_of(pe).departures > own_status()->departures;
}

static void fail_with_status_of(int pe)
{
    int status = status_of(pe).exit_status;
    if (status != 0) strata_messages.failure_status = status;
}

static const char *manner_of(int pe)
{
    return status_of(pe).manner == STRATA_BY_FINALIZE ? "called shmem_finalize"
                                                      : "returned or exited";
}

void strata_stall_abandoned(const char *routine, int departed_pe)
{
    fail_with_status_of(departed_pe);
    strata_fatal(routine,
                 "PE %d has %s while this PE waits for it; make "
                 "the same collective calls on every member, and clear locks, before ending",
                 departed_pe, manner_of(departed_pe));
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
        watch.sample[nth_other(n)] = status_of(nth_other(n)).stall;
}

/* Returns a blocked PE once all that remain are blocked, and else -1. It usually reads one status:
 * a departed PE leaves the watch to a lower one, and stops at the first PE that is running. */
static int find_deadlock(void)
{
    int blocked = -1;
    bool has_doubt = false, has_deserter = own_status()->manner == STRATA_BY_DESERTION;
    for (int n = 1; n < strata_job.pe_count && !watch.resigned; n++) {
        int pe = nth_other(n);
        struct strata_pe_status status = status_of(pe);
        if (status.departures >= own_status()->departures) {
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
        if (status_of(pe).manner != STRATA_BY_FINALIZE) return pe;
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
    fail_with_status_of(culprit);
    strata_fatal(NULL,
                 "PE %d has %s while PE %d and all others that remain wait in the library, so they "
                 "would wait for ever; send what they wait for before ending",
                 culprit, manner_of(culprit), blocked);
}

bool strata_stall_depart(enum strata_departure manner, int exit_status)
{
    strata_ctx_quiet_all();
    strata_offload_settle();
    __atomic_store_n(&own_status()->exit_status, (uint8_t)exit_status, __ATOMIC_RELAXED);
    __atomic_store_n(&own_status()->manner, (uint8_t)manner, __ATOMIC_RELAXED);
    __atomic_add_fetch(&own_status()->departures, 1, __ATOMIC_RELEASE);
    enum { FINALIZES, ENDS_PROPERLY, HAS_NAMES, FACTS };
    uint64_t any[FACTS] = {[FINALIZES] = manner == STRATA_BY_FINALIZE,
                           [ENDS_PROPERLY] = manner == STRATA_BY_FINALIZE ||
                                             (manner == STRATA_BY_EXIT && exit_status == 0),
                           [HAS_NAMES] = strata_spaces_have_names()};
    strata_closing_team->routine = any[FINALIZES] ? "shmem_finalize" : "exit";
    strata_team_max(strata_closing_team, any, FACTS);
    strata_errands_settle();
    if (any[ENDS_PROPERLY] && any[HAS_NAMES]) strata_spaces_persist(strata_closing_team);
    free(watch.sample);
    memset(&watch, 0, sizeof watch);
    return any[FINALIZES] != 0;
}
