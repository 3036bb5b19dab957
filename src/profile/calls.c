/* What each kind of call adds to the book. */
#include "profile/calls.h"

#include "core/exchange.h"
#include "profile/record.h"
#include "profile/sites.h"

static enum strata_activity activity_of(enum strata_call_kind kind)
{
    switch (kind) {
    case STRATA_CALL_PUT:
    case STRATA_CALL_GET:
        return STRATA_IN_TRANSFER;
    case STRATA_CALL_UPDATE:
    case STRATA_CALL_FETCH:
        return STRATA_IN_ATOMIC;
    case STRATA_CALL_FENCE:
    case STRATA_CALL_QUIET:
        return STRATA_IN_ORDERING;
    case STRATA_CALL_WAIT:
    case STRATA_CALL_TEST:
    case STRATA_CALL_SET_LOCK:
    case STRATA_CALL_TEST_LOCK:
    case STRATA_CALL_CLEAR_LOCK:
        return STRATA_IN_WAIT;
    case STRATA_CALL_SYNC:
    case STRATA_CALL_BARRIER:
    case STRATA_CALL_BROADCAST:
    case STRATA_CALL_COLLECT:
    case STRATA_CALL_FCOLLECT:
    case STRATA_CALL_ALLTOALL:
    case STRATA_CALL_REDUCE:
    case STRATA_CALL_SCAN:
    case STRATA_CALL_FINALIZE:
        return STRATA_IN_COLLECTIVE;
    case STRATA_CALL_SPACE_CREATE:
    case STRATA_CALL_SPACE_ATTACH:
    case STRATA_CALL_SPACE_DESTROY:
    case STRATA_CALL_SPACE_PERSIST:
    case STRATA_CALL_ALLOCATE:
    case STRATA_CALL_RESIZE:
    case STRATA_CALL_FREE:
        return STRATA_IN_MEMORY;
    default:
        return STRATA_IN_OTHER;
    }
}

/* These two return the bytes that they count. */
static uint64_t count_transfer(const struct strata_call *call, enum strata_activity activity)
{
    int pe = strata_call_target(call);
    if (pe < 0) return 0;
    bool reads = call->kind == STRATA_CALL_GET || call->kind == STRATA_CALL_FETCH;
    enum strata_flow flow = activity == STRATA_IN_ATOMIC ? STRATA_ATOMICS
                            : reads                      ? STRATA_GETS
                                                         : STRATA_PUTS;
    if (call->size != 0)
        strata_record_transfer(flow, reads ? call->source : call->dest, call->size, pe);
    if (!call->signal) return call->size;
    strata_record_transfer(STRATA_ATOMICS, call->signal, sizeof(uint64_t), pe);
    return call->size + sizeof(uint64_t);
}

/* As the routine is defined, whatever path the library's algorithm takes. */
static uint64_t count_collective(const struct strata_call *call)
{
    const struct shmem_team *team = call->members;
    bool is_broadcast = call->kind == STRATA_CALL_BROADCAST;
    if (call->size == 0 || (is_broadcast && call->pe != team->rank)) return 0;
    if (call->kind == STRATA_CALL_REDUCE || call->kind == STRATA_CALL_SCAN) {
        strata_record_contribution(call->dest, call->size,
                                   team->group.size == 1   ? STRATA_TO_SELF
                                   : team->node_count == 1 ? STRATA_TO_SAME_NODE
                                                           : STRATA_TO_OTHER_NODE);
        return call->size;
    }
    for (int rank = 0; rank < team->group.size; rank++)
        if (!is_broadcast || rank != team->rank)
            strata_record_transfer(STRATA_COLLECTIVES, call->dest, call->size,
                                   strata_team_pe(team, rank));
    return call->size * (uint64_t)(team->group.size - is_broadcast);
}

/* The members of one node share a clock. Nodes do not, and drift apart, so there each member counts
 * back from a moment that all have in common: the end of a barrier. */
static uint64_t comparable_arrival(const struct strata_call *call, uint64_t ended_ns)
{
    if (call->members->node_count == 1) return call->began_ns;
    bool was_barrier = call->kind == STRATA_CALL_SYNC || call->kind == STRATA_CALL_BARRIER ||
                       (call->kind == STRATA_CALL_REDUCE && call->size != 0);
    if (!was_barrier) {
        strata_team_sync(call->members);
        ended_ns = strata_now_ns();
    }
    return UINT64_MAX - (ended_ns - call->began_ns);
}

/* After the call, so that its own time is what it would have been. */
static void measure_skew(const struct strata_call *call, uint64_t ended_ns,
                         struct strata_call_counts *counts)
{
    uint64_t arrival = comparable_arrival(call, ended_ns), extremes[] = {arrival, ~arrival};
    strata_team_max(call->members, extremes, STRATA_COUNT(extremes));
    uint64_t last = extremes[0], first = ~extremes[1];
    counts->skew_ns = counts->worst_skew_ns = last - first;
    counts->waited_ns = strata_min(last - arrival, counts->ns);
    counts->times_last = arrival == last;
    counts->delayed_ns = arrival == last ? counts->skew_ns : 0;
    counts->measuring_ns = strata_now_ns() - ended_ns;
}

/* What this thread's latest call to allocate, resize or free has given up. */
static _Thread_local struct strata_site_range given_up;

static void follow_memory(const struct strata_call *call)
{
    const char *routine = call->origin.routine;
    if (strata_call_failed_to_resize(call)) strata_sites_restore(given_up);
    if (!call->result) return;
    if (call->kind == STRATA_CALL_SPACE_CREATE)
        strata_sites_space_created(strata_space_of(routine, call->result), call->origin.caller);
    else if (call->kind == STRATA_CALL_SPACE_ATTACH)
        strata_sites_space_attached(call->members, strata_space_of(routine, call->result));
    else if (call->kind == STRATA_CALL_ALLOCATE || call->kind == STRATA_CALL_RESIZE)
        strata_sites_allocated(call->result, call->size, given_up, call->origin.caller);
}

/* Memory is forgotten before another thread can be given it. */
void strata_profile_before(struct strata_call *call)
{
    if (call->kind >= STRATA_CALL_ALLOCATE && call->kind <= STRATA_CALL_FREE)
        given_up = strata_sites_freed(call->source);
    if (call->kind == STRATA_CALL_SPACE_DESTROY) {
        const struct shmem_space *space = strata_space_of(call->origin.routine, call->space);
        if (space && !space->is_partition) strata_sites_space_ends(space);
    }
    call->began_ns = strata_now_ns();
}

void strata_profile_after(const struct strata_call *call, bool is_counted)
{
    uint64_t ended_ns = strata_now_ns(), ns = ended_ns - call->began_ns;
    struct strata_call_counts counts = {.calls = 1, .ns = ns, .longest_ns = ns};
    enum strata_activity activity = activity_of(call->kind);
    bool is_collective = activity == STRATA_IN_COLLECTIVE && call->members;
    if (is_collective && call->members->group.size > 1) measure_skew(call, ended_ns, &counts);
    if (activity == STRATA_IN_MEMORY) follow_memory(call);
    if (!is_counted) return;
    if (activity == STRATA_IN_TRANSFER || activity == STRATA_IN_ATOMIC)
        counts.bytes = count_transfer(call, activity);
    else if (is_collective)
        counts.bytes = count_collective(call);
    strata_record_call(call->origin.routine, call->origin.caller, activity, &counts);
}
