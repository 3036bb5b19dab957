/* Finds PEs that wait for each other in collectives of different teams, where they never meet.
 *
 * Each PE tallies the collectives that it has entered with each group of members. One that has
 * waited a while shows its wait, if no other thread could act for it, and looks for a member that
 * is in a wait of its own and whose tally is behind. That member's wait must end before this one
 * can, however slow either PE is. So a cycle of such facts is a proof, and needs no time-out. */
#include "check/checks.h"

#include "check/board.h"

#include <shmem/setup.h>
#include <stdio.h>

/* Every long wait looks round ten times a second, so what it asks of the network is bounded. */
enum { REMOTE_LOOKS = 16, LISTED_WAITS = 4 };

/* A tally's high half is a tag for its members, and the low half counts. */
#define TAG_MASK (~UINT64_C(0) << 32)

static _Thread_local struct {
    const struct strata_call *call; /* NULL unless this thread is waiting to meet */
    const struct strata_group *group;
    uint64_t identity;
    uint64_t serial; /* 0 until the wait is shown */
    uint32_t round;  /* 0 if the tallies are full */
    int next_rank;
} waiting __attribute__((tls_model("initial-exec")));

static uint64_t hash_of(const struct strata_group *group)
{
    const int numbers[] = {group->start, group->stride, group->size,
                           group->table ? strata_job_node_of(strata_job.pe) : -1};
    uint64_t hash = STRATA_HASH_SEED;
    for (size_t i = 0; i < STRATA_COUNT(numbers); i++)
        hash = strata_hash_word(hash, (uint64_t)numbers[i]);
    return hash | UINT64_C(1) << 63;
}

static uint64_t *tally_at(uint64_t members, size_t probe)
{
    return &strata_checkers_board()->tallies[(members + probe) % STRATA_TALLIES];
}

/* Tallies are never removed, so a search ends at the first empty one. */
enum { PROBES = 32 };

static uint32_t count_entry(uint64_t members)
{
    for (size_t probe = 0; probe < PROBES; probe++) {
        uint64_t *tally = tally_at(members, probe), old = __atomic_load_n(tally, __ATOMIC_RELAXED);
        while (old == 0 || (old & TAG_MASK) == (members & TAG_MASK)) {
            uint32_t round = (uint32_t)old + 1;
            if (__atomic_compare_exchange_n(tally, &old, (members & TAG_MASK) | round, false,
                                            __ATOMIC_RELAXED, __ATOMIC_RELAXED))
                return round;
        }
    }
    return 0;
}

static bool is_behind(int pe, const struct strata_shown_wait *own)
{
    for (size_t probe = 0; probe < PROBES; probe++) {
        uint64_t tally = strata_board_read_word(pe, tally_at(own->members, probe));
        if (tally == 0) return true;
        if ((tally & TAG_MASK) == (own->members & TAG_MASK))
            return (int32_t)((uint32_t)tally - own->round) < 0;
    }
    return false;
}

void strata_check_wait_begin(const struct strata_call *call, const struct strata_group *members,
                             uint64_t identity)
{
    waiting.call = call;
    waiting.group = members;
    waiting.identity = identity;
    waiting.round = count_entry(hash_of(members));
    waiting.next_rank = 0;
}

void strata_check_wait_end(void)
{
    if (waiting.serial != 0) strata_checkers_board()->wait.seal = 0;
    waiting.serial = 0;
    waiting.call = NULL;
}

static bool read_wait(int pe, struct strata_shown_wait *wait)
{
    const struct strata_shown_wait *place = &strata_checkers_board()->wait;
    return strata_board_read_word(pe, &place->seal) != 0 &&
           strata_board_read(pe, place, wait, sizeof *wait);
}

static void show(struct strata_shown_wait *wait)
{
    strata_board_show(&strata_checkers_board()->wait, wait, sizeof *wait);
}

static void show_afresh(const struct strata_call *call, bool is_last_call)
{
    static uint64_t serials;
    struct strata_shown_wait wait;
    memset(&wait, 0, sizeof wait);
    wait.serial = __atomic_add_fetch(&serials, 1, __ATOMIC_RELAXED);
    wait.awaited_pe = -1;
    wait.is_last_call = is_last_call;
    strata_origin_share(call->origin, &wait.origin);
    if (!is_last_call) {
        waiting.serial = wait.serial;
        wait.members = hash_of(waiting.group);
        wait.identity = waiting.identity;
        wait.round = waiting.round;
        snprintf(wait.members_text, sizeof wait.members_text, "%s of %.80s",
                 call->set ? "active set" : "team", strata_phrase_group(waiting.group).text);
    }
    show(&wait);
}

void strata_check_last_call(const struct strata_call *call)
{
    show_afresh(call, true);
}

static bool is_only_caller(void)
{
    return strata_job.thread_level == SHMEM_THREAD_FUNNELED ||
           strata_job.thread_level == SHMEM_THREAD_SERIALIZED || strata_job_has_one_thread();
}

static bool is_twin(const struct strata_shown_wait *a, const struct strata_shown_wait *b)
{
    return a->members == b->members && a->round == b->round && a->identity != b->identity;
}

/* Returns a member that must end the wait `theirs` before it can come, or -1. */
static int find_absentee(const struct strata_shown_wait *own, struct strata_shown_wait *theirs)
{
    for (int n = 0, remote = 0; n < waiting.group->size && remote < REMOTE_LOOKS; n++) {
        int pe = strata_group_pe(waiting.group, waiting.next_rank);
        waiting.next_rank = (waiting.next_rank + 1) % waiting.group->size;
        remote += !strata_job_is_neighbour(pe);
        if (pe == strata_job.pe || !read_wait(pe, theirs)) continue;
        if (is_twin(own, theirs)) return pe;
        if ((theirs->members != own->members || theirs->round != own->round) && is_behind(pe, own))
            return pe;
    }
    return -1;
}

/* Follows the waits from this PE's. Returns the number in a cycle through it, and else 0. Only the
 * lowest PE of a cycle finds it. */
static int find_cycle(struct strata_shown_wait cycle[LISTED_WAITS])
{
    struct strata_shown_wait wait = cycle[0];
    for (int length = 1; length <= strata_job.pe_count; length++) {
        uint64_t serial = wait.awaited_serial;
        if (wait.awaited_pe == strata_job.pe) return serial == cycle[0].serial ? length : 0;
        if (wait.awaited_pe < strata_job.pe || !read_wait(wait.awaited_pe, &wait) ||
            wait.serial != serial)
            return 0;
        if (length < LISTED_WAITS) cycle[length] = wait;
    }
    return 0;
}

static _Noreturn void report_cycle(const struct strata_shown_wait *cycle, int length)
{
    char cause[760];
    size_t used = 0;
    for (int i = 0; i < length && i < LISTED_WAITS && used < sizeof cause; i++)
        used += (size_t)snprintf(
            cause + used, sizeof cause - used, "%s waits in %s on %s %s for PE %d",
            i == 0 ? "this PE" : ", which", strata_phrase_shared(&cycle[i].origin).text,
            i > 0 && is_twin(&cycle[i - 1], &cycle[i]) ? "another" : "the", cycle[i].members_text,
            cycle[i].awaited_pe);
    strata_fatal(waiting.call->origin.routine,
                 "%d PEs wait for each other in different collectives: %s%s; %s", length, cause,
                 length > LISTED_WAITS ? ", and so on" : "",
                 waiting.call->set ? "pass the same PE_start, logPE_stride, PE_size and pSync on "
                                     "every member, and keep the calls in one order"
                                   : "pass the same team on every member, and keep the calls of "
                                     "teams that overlap in one order");
}

void strata_check_stalled(void)
{
    if (!waiting.call || waiting.round == 0 || !is_only_caller()) return;
    if (waiting.serial == 0) show_afresh(waiting.call, false);
    struct strata_shown_wait cycle[LISTED_WAITS], theirs, *own = &cycle[0];
    memcpy(own, &strata_checkers_board()->wait, sizeof *own);

    /* Keeping to one absentee for as long as its wait lasts lets the others follow the cycle. */
    if (own->awaited_pe < 0 || !read_wait(own->awaited_pe, &theirs) ||
        theirs.serial != own->awaited_serial || theirs.awaited_pe < 0) {
        int pe = find_absentee(own, &theirs);
        if (pe < 0) return;
        own->awaited_pe = pe;
        own->awaited_serial = theirs.serial;
        show(own);
    }
    if (theirs.is_last_call)
        strata_fatal(waiting.call->origin.routine,
                     "this PE waits on the %s for PE %d, which has gone on to %s; make the same "
                     "collective calls on every member before ending",
                     own->members_text, own->awaited_pe, strata_phrase_shared(&theirs.origin).text);
    int length = find_cycle(cycle);
    if (length > 0) report_cycle(cycle, length);
}
