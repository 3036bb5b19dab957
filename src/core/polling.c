/* The library sees single tests, so it knows a loop by how closely they follow each other. */
#include "core/polling.h"

#include "core/stall.h"

/* Tests that fail this often count as a wait. */
enum { TESTS_PER_LOOK = 64 };
#define LONGEST_LOOK_NS (20 * STRATA_MILLISECOND)
/* A report counts slower loops too, up to this time between tests. */
#define LONGEST_LAPSE_NS STRATA_SECOND

/* This thread's run of failed tests. */
static _Thread_local struct {
    unsigned failures;
    uint64_t looked_ns; /* 0 after a success */
    bool is_tight;      /* so the clock is read only at a look */
    uint64_t lap_ns;    /* as looked_ns, whatever has succeeded */
    unsigned checks, notices;
    uint64_t checked_ns, noticed_ns;
} loop __attribute__((tls_model("initial-exec")));

void strata_polling_succeeded(void)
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
        strata_stall_note_polling(++loop.checks);
    }
    loop.looked_ns = loop.lap_ns = strata_now_ns();
}

unsigned strata_polling_failed(void)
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
