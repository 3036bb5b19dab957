/* A ticket lock. The long's high half is the next ticket, and its low half the one being served.
 * The last PE to leave sets both to 0. */
#include "core/flat_lock.h"

#include "core/awaited.h"
#include "core/stall.h"

#define ONE_TICKET (UINT64_C(1) << 32)

static uint64_t update(const struct strata_route *lock, enum strata_atomic_op op, uint64_t operand,
                       uint64_t expected)
{
    uint64_t old = 0;
    strata_route_atomic(lock, (struct strata_atomic){op, sizeof old, operand, expected}, &old,
                        STRATA_ON_RETURN);
    return old;
}

/* Pairs with the compare-swap that cleared the lock. A get needs no errand, as a fetch would. */
static uint64_t look(const struct strata_route *lock)
{
    uint64_t word = 0;
    if (lock->mapped) return strata_shm_load(lock->mapped, sizeof word, __ATOMIC_ACQUIRE);
    strata_route_get(lock, &word, sizeof word, STRATA_ON_RETURN);
    return word;
}

static uint32_t queue_length(uint64_t word)
{
    return (uint32_t)(word / ONE_TICKET) - (uint32_t)word;
}

void strata_flat_lock_set(const char *routine, struct strata_place lock)
{
    const struct strata_route route = strata_route_to(routine, lock, strata_job.pe);
    uint64_t word = update(&route, STRATA_ADD, ONE_TICKET, 0);
    if (queue_length(word) >= (uint32_t)strata_job.pe_count)
        strata_fatal(routine,
                     "the lock at %p holds other data, or this PE has it already; set it to 0 "
                     "before its first use, and clear it before setting it again",
                     (void *)(lock.region->extent.base + lock.offset));
    uint32_t ticket = (uint32_t)(word / ONE_TICKET);
    for (struct strata_wait wait = {0}; (uint32_t)word != ticket;) {
        if (strata_wait_step(&wait, NULL)) {
            strata_awaited_lock((struct strata_long_wait){wait.checks, false}, lock, -1);
            strata_stall_note(&wait);
        }
        word = look(&route);
    }
}

bool strata_flat_lock_try(const char *routine, struct strata_place lock)
{
    const struct strata_route route = strata_route_to(routine, lock, strata_job.pe);
    return update(&route, STRATA_COMPARE_SWAP, ONE_TICKET, 0) == 0;
}

void strata_flat_lock_clear(const char *routine, struct strata_place lock)
{
    const struct strata_route route = strata_route_to(routine, lock, strata_job.pe);
    for (uint64_t guess = ONE_TICKET, word;; guess = word) {
        uint64_t passed_on = guess / ONE_TICKET * ONE_TICKET + (uint32_t)(guess + 1);
        word = update(&route, STRATA_COMPARE_SWAP, queue_length(guess) == 1 ? 0 : passed_on, guess);
        if (word == guess) return;
        if (queue_length(word) == 0)
            strata_fatal(routine, "the lock at %p is not set; clear it once",
                         (void *)(lock.region->extent.base + lock.offset));
    }
}
