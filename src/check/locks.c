/* The locks that this PE holds or awaits. A lock belongs to the PE, whichever thread took it. */
#include "check/checks.h"

#include "core/extent_tree.h"

struct holding {
    struct strata_extent extent;
    struct strata_origin taken;
};

static void *holdings;
static pthread_mutex_t holdings_lock = PTHREAD_MUTEX_INITIALIZER;

static struct strata_extent extent_of(const struct strata_call *call)
{
    return (struct strata_extent){(char *)call->dest, sizeof(long)};
}

static void take(const struct strata_call *call)
{
    struct holding *holding = strata_allocate(1, sizeof *holding);
    *holding = (struct holding){extent_of(call), call->origin};
    strata_extent_tree_erase(&holdings, holding->extent);
    strata_extent_tree_add(&holdings, holding);
}

void strata_check_lock(const struct strata_call *call)
{
    const char *routine = call->origin.routine;
    strata_locate_own(routine, call->dest, sizeof(long), STRATA_WRITE);
    pthread_mutex_lock(&holdings_lock);
    const struct holding *holding = strata_extent_tree_find(&holdings, extent_of(call));
    if (call->kind == STRATA_CALL_CLEAR_LOCK && !holding)
        strata_fatal(
            routine,
            "this PE does not hold the lock, which is %s; clear a lock once, on the PE that set it",
            STRATA_ADDRESS(call->dest));
    if (call->kind != STRATA_CALL_CLEAR_LOCK && holding)
        strata_fatal(routine,
                     "this PE has held or awaited the lock, which is %s, since %s; clear it first, "
                     "and let only one thread of a PE use it at a time",
                     STRATA_ADDRESS(call->dest), STRATA_CALLED(holding->taken));
    if (call->kind == STRATA_CALL_CLEAR_LOCK) strata_extent_tree_erase(&holdings, extent_of(call));
    if (call->kind == STRATA_CALL_SET_LOCK) take(call);
    pthread_mutex_unlock(&holdings_lock);
}

void strata_check_lock_taken(const struct strata_call *call)
{
    pthread_mutex_lock(&holdings_lock);
    take(call);
    pthread_mutex_unlock(&holdings_lock);
}

void strata_check_locks_forget(struct strata_extent range)
{
    pthread_mutex_lock(&holdings_lock);
    strata_extent_tree_erase(&holdings, range);
    pthread_mutex_unlock(&holdings_lock);
}
