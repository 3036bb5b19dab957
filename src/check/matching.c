/* Every collective begins with the same small reduction, whatever the routine. So members that are
 * in different routines still meet, and learn that they differ before any has done harm. */
#include "check/checks.h"

#include "check/signature.h"
#include "collectives/kernels.h"
#include "core/active_set.h"
#include "core/exchange.h"

#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

enum { LISTED_FACTIONS = 3, SECONDS_FOR_THE_REPORT = 10 };

/* What one member says of the term on which they differ. */
struct testimony {
    bool has_opinion;
    uint64_t value;
    char name[32];
    char value_text[160];
    char call[160];
};

/* Strikes out the members that side with `first`, and describes them. */
static void print_faction(FILE *out, const struct shmem_team *team, struct testimony *all,
                          int first, int term)
{
    const struct testimony leader = all[first];
    bool *set = strata_allocate((size_t)strata_job.pe_count, sizeof *set);
    int count = 0;
    for (int rank = first; rank < team->group.size; rank++) {
        if (!all[rank].has_opinion || all[rank].value != leader.value) continue;
        set[strata_team_pe(team, rank)] = true;
        all[rank].has_opinion = false;
        count++;
    }
    if (term == 0)
        fprintf(out, "%s %s in %s", strata_phrase_set(set).text, count == 1 ? "is" : "are",
                leader.call);
    else
        fprintf(out, "%s %s %s to %s", strata_phrase_set(set).text, count == 1 ? "passes" : "pass",
                leader.value_text, leader.call);
    free(set);
}

static void print_factions(FILE *out, const struct shmem_team *team, struct testimony *all,
                           int term)
{
    int factions = 0, others = 0;
    for (int rank = 0; rank < team->group.size; rank++) {
        if (!all[rank].has_opinion) continue;
        if (factions == LISTED_FACTIONS) {
            others++;
            continue;
        }
        if (factions++ > 0)
            fputs(", ", out);
        else if (term == 0)
            fputs("the members are in different collectives: ", out);
        else
            fprintf(out, "%s differs: ", all[rank].name);
        print_faction(out, team, all, rank, term);
    }
    if (others > 0) fprintf(out, ", and %d more %s otherwise", others, others == 1 ? "does" : "do");
}

static _Noreturn void report(const struct strata_call *call, struct shmem_team *team,
                             const struct strata_signature *signature, int term)
{
    struct testimony own;
    memset(&own, 0, sizeof own);
    const struct strata_term *disputed = &signature->terms[term];
    own.has_opinion = term < signature->count && disputed->name;
    if (own.has_opinion) {
        own.value = disputed->value;
        snprintf(own.name, sizeof own.name, "%s", disputed->name);
        snprintf(own.value_text, sizeof own.value_text, "%.159s",
                 strata_phrase_term(disputed).text);
        snprintf(own.call, sizeof own.call, "%.159s", STRATA_CALLED(call->origin));
    }
    fflush(stdout);
    struct testimony *all = strata_team_gather(team, &own, sizeof own);

    char cause[760] = "";
    FILE *out = fmemopen(cause, sizeof cause - 1, "w");
    if (out) {
        print_factions(out, team, all, term);
        fclose(out);
    }
    /* The first member speaks for all, unless it is kept from doing so. */
    for (unsigned left = team->rank == 0 ? 0 : SECONDS_FOR_THE_REPORT; left > 0;)
        left = sleep(left);
    strata_fatal(call->origin.routine, "%s; %s", cause,
                 term == 0 ? "make the same collective calls, in the same order, on every member"
                           : "pass the same on every member");
}

static void compare(const struct strata_call *call, struct shmem_team *team)
{
    struct strata_signature signature;
    strata_signature_of(call, &signature);
    /* The largest complement is that of the least value. With no opinion, both stay 0. */
    uint64_t extremes[STRATA_SIGNATURE_TERMS][2] = {{0}};
    for (int i = 0; i < signature.count; i++) {
        if (!signature.terms[i].name) continue;
        extremes[i][0] = signature.terms[i].value;
        extremes[i][1] = ~signature.terms[i].value;
    }
    strata_team_max(team, &extremes[0][0], 2 * (size_t)STRATA_SIGNATURE_TERMS);
    strata_check_wait_end();
    for (int i = 0; i < STRATA_SIGNATURE_TERMS; i++)
        if (extremes[i][0] > ~extremes[i][1]) report(call, team, &signature, i);
}

static size_t result_size(const struct strata_call *call, struct shmem_team *team)
{
    if (call->kind == STRATA_CALL_FCOLLECT)
        return strata_product(call->size, (size_t)team->group.size);
    size_t size = call->size;
    if (call->kind != STRATA_CALL_COLLECT) return size;
    /* No sum of pieces that fit their memory can overflow. */
    strata_check_buffers(call, team, 0);
    if (size != 0) strata_locate_own(call->origin.routine, call->source, size, STRATA_READ);
    strata_team_reduce(team, &size, &call->size,
                       &(struct strata_reduction){strata_combine_size_sum, 1, sizeof size, NULL});
    return size;
}

static void match(const struct strata_call *call, struct shmem_team *team)
{
    team->routine = call->origin.routine;
    compare(call, team);
    if (call->kind >= STRATA_CALL_BROADCAST && call->kind <= STRATA_CALL_SCAN)
        strata_check_buffers(call, team, result_size(call, team));
}

/* The members of an active set meet through pSync, which is therefore its identity. */
static void match_in_set(const struct strata_call *call)
{
    const struct strata_triplet *set = call->set;
    const char *routine = call->origin.routine;
    strata_check_variables(call);
    struct strata_place sync = strata_locate_own(routine, set->sync, sizeof(long), STRATA_WRITE);
    uint64_t region = strata_hash_word(STRATA_HASH_SEED, sync.region->id);
    const struct strata_group members =
        strata_active_set_group(routine, set->start, set->log_stride, set->size);
    strata_check_wait_begin(call, &members, strata_hash_word(region, sync.offset));
    struct strata_active_set entered =
        strata_active_set_enter(routine, set->start, set->log_stride, set->size, set->sync);
    match(call, entered.team);
    strata_active_set_leave(entered);
}

/* Meeting where the routine would not could stop a correct program. */
static bool is_local(const struct strata_call *call, const struct shmem_space *space)
{
    switch (call->kind) {
    case STRATA_CALL_TEAM_DESTROY:
        return true;
    case STRATA_CALL_ALLOCATE:
        return call->size == 0;
    case STRATA_CALL_RESIZE:
    case STRATA_CALL_FREE:
        /* A pointer from elsewhere is refused at once. */
        return call->source ? strata_space_holding(call->source) != space : call->size == 0;
    case STRATA_CALL_SPACE_DESTROY:
        return space->is_partition || !(space->config.name || space->region->is_flat);
    case STRATA_CALL_SPACE_PERSIST:
        return !space->fam;
    default:
        return false;
    }
}

void strata_check_collective(const struct strata_call *call)
{
    if (call->set) {
        match_in_set(call);
        return;
    }
    struct shmem_team *team = strata_call_members(call);
    if (!team) return;
    const struct shmem_space *space = call->kind >= STRATA_CALL_ALLOCATE
                                          ? strata_space_of(call->origin.routine, call->space)
                                          : NULL;
    if (is_local(call, space)) return;
    if (space && call->kind <= STRATA_CALL_FREE && (space->config.flags & SHMEM_SPACE_NO_SYNC)) {
        strata_check_unsynchronised(call, space);
        return;
    }
    strata_check_wait_begin(call, &team->group, strata_check_team_identity(team));
    match(call, team);
}
