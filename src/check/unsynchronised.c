/* Compares allocations in a space that has no barriers, without adding any. Each member shows its
 * latest calls and looks for the same one on the members beside it, so the later of two sees both.
 * A hash of all earlier calls covers those that scrolled away while one member was far ahead. */
#include "check/checks.h"

#include "check/board.h"
#include "check/signature.h"

#include <stdio.h>
#include <stdlib.h>

struct history {
    struct history *next;
    const struct shmem_space *space;
    uint64_t count;
    uint64_t hash;
};

static struct history *histories;
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

static struct history *history_of(const struct shmem_space *space)
{
    struct history *history = histories;
    while (history && history->space != space)
        history = history->next;
    if (history) return history;
    history = strata_allocate(1, sizeof *history);
    *history = (struct history){histories, space, 0, STRATA_HASH_SEED};
    return histories = history;
}

static void describe(const struct strata_call *call, const struct shmem_space *space,
                     struct strata_shown_allocation *shown)
{
    struct strata_signature signature;
    strata_signature_of(call, &signature);
    memset(shown, 0, sizeof *shown);
    shown->space_id = space->region->id;
    shown->call = STRATA_HASH_SEED;
    for (int i = 0; i < signature.count; i++)
        shown->call = strata_hash(shown->call, &signature.terms[i].value, sizeof(uint64_t));
    strata_origin_share(call->origin, &shown->origin);

    char *text = shown->arguments;
    size_t room = sizeof shown->arguments;
    if (call->source)
        snprintf(text, room,
                 call->size ? "the block at byte %zu and %zu bytes" : "the block at byte %zu",
                 strata_extent_offset(&space->region->extent, call->source), call->size);
    else
        snprintf(text, room, call->arguments[0] > 1 ? "%zu bytes aligned to %ld" : "%zu bytes",
                 call->size, call->arguments[0]);
}

static void compare(const struct strata_call *call, int pe, const void *place,
                    const struct strata_shown_allocation *own)
{
    struct strata_shown_allocation theirs;
    if (!strata_board_read(pe, place, &theirs, sizeof theirs) || theirs.space_id != own->space_id ||
        theirs.number != own->number || theirs.history == own->history)
        return;
    const char *remedy = "make the same calls, in the same order, on every member";
    if (theirs.call == own->call)
        strata_fatal(call->origin.routine,
                     "this is call %zu in a space without barriers, and PEs %d and %d differed in "
                     "an earlier one; %s",
                     (size_t)own->number, strata_job.pe, pe, remedy);
    strata_fatal(call->origin.routine,
                 "call %zu in a space without barriers differs: PE %d passes %s to %s, PE %d "
                 "passes %s to %s; %s",
                 (size_t)own->number, strata_job.pe, own->arguments, STRATA_CALLED(call->origin),
                 pe, theirs.arguments, strata_phrase_shared(&theirs.origin).text, remedy);
}

void strata_check_unsynchronised(const struct strata_call *call, const struct shmem_space *space)
{
    struct strata_shown_allocation own;
    describe(call, space, &own);
    pthread_mutex_lock(&lock);
    struct history *history = history_of(space);
    own.number = ++history->count;
    own.history = history->hash = strata_hash(history->hash, &own.call, sizeof own.call);
    size_t slot = strata_hash(STRATA_HASH_SEED, &own.space_id, sizeof own.space_id) + own.number;
    struct strata_shown_allocation *place =
        &strata_checkers_board()->allocations[slot % STRATA_SHOWN_ALLOCATIONS];
    strata_board_show(place, &own, sizeof own);
    pthread_mutex_unlock(&lock);

    const struct shmem_team *team = space->team;
    if (team->rank > 0) compare(call, strata_team_pe(team, team->rank - 1), place, &own);
    if (team->rank + 1 < team->group.size)
        compare(call, strata_team_pe(team, team->rank + 1), place, &own);
}

/* With NULL, all of them. */
void strata_check_unsynchronised_forget(const struct shmem_space *space)
{
    pthread_mutex_lock(&lock);
    for (struct history **link = &histories; *link;) {
        struct history *history = *link;
        if (space && history->space != space) {
            link = &history->next;
            continue;
        }
        *link = history->next;
        free(history);
    }
    pthread_mutex_unlock(&lock);
}
