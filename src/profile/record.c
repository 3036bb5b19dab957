/* The path that every profiled call takes. It takes no lock once the call and the allocation are
 * known, and a thread with a lane of its own needs no atomic update either. */
#include "profile/record.h"

#include "profile/sites.h"

#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>

enum { SHARED_LANE = STRATA_LANES - 1, SLOT_BITS = 13, SLOTS = 1 << SLOT_BITS };
_Static_assert(SLOTS >= 2 * STRATA_BOOK_CALLS, "probes must stay short");

struct recorder {
    int lane;
    struct strata_site_cache cache;
};

static _Thread_local struct recorder *own_recorder;

/* Guards the lanes' owners and additions to the slots. */
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_key_t recorder_key;
static bool is_taken[STRATA_LANES];
static struct strata_flows *peers[STRATA_LANES]; /* by PE */

/* From a routine and its caller to their entry in the book. */
static struct slot {
    const char *routine;
    const void *caller;
    size_t entry;
} slots[SLOTS];

/* The lane keeps its counts, and the next new thread adds to them. */
static void retire(void *recorder)
{
    pthread_mutex_lock(&lock);
    is_taken[((struct recorder *)recorder)->lane] = false;
    pthread_mutex_unlock(&lock);
    own_recorder = NULL;
    free(recorder);
}

static __attribute__((cold)) struct recorder *enlist(void)
{
    struct recorder *recorder = own_recorder = strata_allocate(1, sizeof *recorder);
    pthread_mutex_lock(&lock);
    uint64_t *used = &strata_book->head.lanes_used;
    if (*used == 0 && pthread_key_create(&recorder_key, retire) != 0)
        strata_fatal("SHMEM_PROFILE", "the program has taken every thread key; delete one");
    while (recorder->lane < SHARED_LANE && is_taken[recorder->lane])
        recorder->lane++;
    is_taken[recorder->lane] = true;
    if (!peers[recorder->lane])
        peers[recorder->lane] = strata_allocate((size_t)strata_job.pe_count, sizeof **peers);
    strata_book_store(used, *used | UINT64_C(1) << recorder->lane);
    pthread_setspecific(recorder_key, recorder);
    pthread_mutex_unlock(&lock);
    return recorder;
}

STRATA_INLINE struct recorder *this_thread(void)
{
    return strata_likely(own_recorder) ? own_recorder : enlist();
}

STRATA_INLINE void add(int lane, uint64_t *counter, uint64_t amount)
{
    if (amount == 0) return;
    if (strata_unlikely(lane == SHARED_LANE))
        __atomic_fetch_add(counter, amount, __ATOMIC_RELAXED);
    else
        __atomic_store_n(counter, __atomic_load_n(counter, __ATOMIC_RELAXED) + amount,
                         __ATOMIC_RELAXED);
}

STRATA_INLINE void raise_to(uint64_t *maximum, uint64_t value)
{
    uint64_t seen = __atomic_load_n(maximum, __ATOMIC_RELAXED);
    while (seen < value && !__atomic_compare_exchange_n(maximum, &seen, value, true,
                                                        __ATOMIC_RELAXED, __ATOMIC_RELAXED)) {
    }
}

/* The pair's slot, or the empty one that it would take. */
STRATA_INLINE struct slot *probe(const char *routine, const void *caller, bool *is_found)
{
    uint64_t hash = ((uintptr_t)routine ^ (uintptr_t)caller << 16) * UINT64_C(0x9e3779b97f4a7c15);
    for (size_t i = hash >> (64 - SLOT_BITS);; i = (i + 1) % SLOTS) {
        /* Pairs with the store in enter_call. */
        const char *held = __atomic_load_n(&slots[i].routine, __ATOMIC_ACQUIRE);
        *is_found = held != NULL;
        if (!held || (held == routine && slots[i].caller == caller)) return &slots[i];
    }
}

static __attribute__((cold)) size_t enter_call(const char *routine, const void *caller,
                                               enum strata_activity activity)
{
    /* Before the lock: this takes the loader's, which a constructor that calls us may hold. */
    struct strata_call_entry entry = {caller ? strata_place_of_call(caller) : 0, activity, ""};
    snprintf(entry.routine, sizeof entry.routine, "%s", routine);
    struct strata_book_head *head = &strata_book->head;
    pthread_mutex_lock(&lock);
    bool is_found;
    struct slot *slot = probe(routine, caller, &is_found);
    if (!is_found && head->call_count >= STRATA_PLACED_CALLS) {
        strata_book_store(&head->is_abridged, true);
        caller = NULL;
        entry.place = 0;
        slot = probe(routine, caller, &is_found);
    }
    if (!is_found) {
        if (head->call_count == STRATA_BOOK_CALLS)
            strata_fatal(routine, "the profile has no room for another routine; report this bug");
        slot->caller = caller;
        slot->entry = head->call_count;
        strata_book->calls[slot->entry] = entry;
        strata_book_store(&head->call_count, slot->entry + 1);
        __atomic_store_n(&slot->routine, routine, __ATOMIC_RELEASE);
    }
    pthread_mutex_unlock(&lock);
    return slot->entry;
}

STRATA_INLINE size_t entry_of(const char *routine, const void *caller,
                              enum strata_activity activity)
{
    bool is_found;
    const struct slot *slot = probe(routine, caller, &is_found);
    if (strata_unlikely(!is_found) &&
        __atomic_load_n(&strata_book->head.call_count, __ATOMIC_RELAXED) >= STRATA_PLACED_CALLS)
        slot = probe(routine, NULL, &is_found);
    return strata_likely(is_found) ? slot->entry : enter_call(routine, caller, activity);
}

void strata_record_call(const char *routine, const void *caller, enum strata_activity activity,
                        const struct strata_call_counts *counts)
{
    int lane = this_thread()->lane;
    struct strata_call_counts *sum =
        &strata_book->lanes[lane].calls[entry_of(routine, caller, activity)];
    add(lane, &sum->calls, counts->calls);
    add(lane, &sum->ns, counts->ns);
    add(lane, &sum->bytes, counts->bytes);
    raise_to(&sum->longest_ns, counts->longest_ns);
    if (activity != STRATA_IN_COLLECTIVE) return;
    add(lane, &sum->measuring_ns, counts->measuring_ns);
    add(lane, &sum->skew_ns, counts->skew_ns);
    add(lane, &sum->waited_ns, counts->waited_ns);
    add(lane, &sum->times_last, counts->times_last);
    add(lane, &sum->delayed_ns, counts->delayed_ns);
    raise_to(&sum->worst_skew_ns, counts->worst_skew_ns);
}

STRATA_INLINE void tally(int lane, struct strata_flows *flows, enum strata_flow flow, size_t bytes)
{
    add(lane, &flows->of[flow].operations, 1);
    add(lane, &flows->of[flow].bytes, bytes);
}

STRATA_INLINE size_t size_class(size_t bytes)
{
    if (bytes < 2) return 0;
    return strata_min(64 - (size_t)__builtin_clzll(bytes - 1), STRATA_SIZE_CLASSES - 1);
}

STRATA_INLINE void tally_message(struct recorder *recorder, enum strata_flow flow,
                                 const void *address, size_t bytes, enum strata_reach reach)
{
    struct strata_lane *counts = &strata_book->lanes[recorder->lane];
    size_t site = strata_site_of(address, &recorder->cache);
    tally(recorder->lane, &counts->sites[site].to[reach], flow, bytes);
    tally(recorder->lane, &counts->sizes[size_class(bytes)], flow, bytes);
}

void strata_record_transfer(enum strata_flow flow, const void *address, size_t bytes, int pe)
{
    struct recorder *recorder = this_thread();
    int lane = recorder->lane, per_cell = strata_pes_per_cell(strata_job.pe_count);
    tally_message(recorder, flow, address, bytes, strata_reach_of(pe));
    tally(lane, &peers[lane][pe], flow, bytes);
    tally(lane, &strata_book->lanes[lane].map[per_cell == 1 ? pe : pe / per_cell], flow, bytes);
}

void strata_record_contribution(const void *address, size_t bytes, enum strata_reach reach)
{
    tally_message(this_thread(), STRATA_COLLECTIVES, address, bytes, reach);
}

struct strata_flows strata_record_flows_to(int pe)
{
    struct strata_flows sum = {0};
    pthread_mutex_lock(&lock);
    for (int lane = 0; lane < STRATA_LANES; lane++) {
        for (int flow = 0; peers[lane] && flow < STRATA_FLOWS; flow++) {
            const struct strata_tally *part = &peers[lane][pe].of[flow];
            sum.of[flow].operations += __atomic_load_n(&part->operations, __ATOMIC_RELAXED);
            sum.of[flow].bytes += __atomic_load_n(&part->bytes, __ATOMIC_RELAXED);
        }
    }
    pthread_mutex_unlock(&lock);
    return sum;
}
