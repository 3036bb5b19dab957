/* Sends each call to the checks that concern it. */
#include "check/checker.h"

#include "base/settings.h"
#include "check/checks.h"

/* As the job counts them: the calls of shmem_init that no shmem_finalize has answered. */
static int open_calls;
/* Exit handlers may use the library after the end, but some PEs may be gone by then. */
static bool has_concluded;
/* The job has ended by exiting, and the handlers that run later may still free blocks. */
static bool owes_leaks;

static bool is_wanted(void)
{
    return strata_settings.check;
}

static void name_caller(char *text, size_t size)
{
    if (strata_note.routine) snprintf(text, size, " (%s)", STRATA_SOURCE(strata_note.caller));
}

static void open_checks(void)
{
    open_calls = 1;
    has_concluded = false;
    strata_messages.name_caller = name_caller;
    strata_check_contexts_open();
}

static void close_checks(void)
{
    strata_check_spacing_close();
    strata_check_locks_forget((struct strata_extent){NULL, SIZE_MAX});
    strata_check_unsynchronised_forget(NULL);
    strata_check_contexts_close();
    strata_check_spaces_close();
    strata_check_teams_close();
}

static void check_collective(const struct strata_call *call)
{
    if (!has_concluded) strata_check_collective(call);
}

__attribute__((destructor)) static void list_owed_leaks(void)
{
    if (owes_leaks && strata_job.state == STRATA_RUNNING) strata_check_list_leaks();
    owes_leaks = false;
}

static void finalize(const struct strata_call *call)
{
    if (__atomic_sub_fetch(&open_calls, 1, __ATOMIC_RELAXED) > 0) {
        check_collective(call);
        return;
    }
    strata_check_contexts_ending(call, NULL);
    strata_check_last_call(call);
    list_owed_leaks();
}

static void enter(struct strata_call *call)
{
    if (call->team) strata_check_team(call);
    if (call->space) strata_check_space(call);
    if (call->ctx) strata_check_context_enter(call);
    switch (call->kind) {
    case STRATA_CALL_PUT:
    case STRATA_CALL_GET:
    case STRATA_CALL_UPDATE:
    case STRATA_CALL_FETCH:
        strata_check_transfer(call);
        break;
    case STRATA_CALL_WAIT:
    case STRATA_CALL_TEST:
        strata_check_variables(call);
        break;
    case STRATA_CALL_SET_LOCK:
    case STRATA_CALL_TEST_LOCK:
    case STRATA_CALL_CLEAR_LOCK:
        strata_check_variables(call);
        strata_check_lock(call);
        break;
    case STRATA_CALL_ALLOCATE:
    case STRATA_CALL_RESIZE:
    case STRATA_CALL_FREE:
        strata_check_release(call);
        check_collective(call);
        strata_check_spacing_enter(call);
        break;
    case STRATA_CALL_INIT:
        if (!call->arguments[1]) __atomic_add_fetch(&open_calls, 1, __ATOMIC_RELAXED);
        break;
    case STRATA_CALL_FINALIZE:
        finalize(call);
        break;
    default:
        if (call->kind >= STRATA_CALL_SYNC && call->kind <= STRATA_CALL_SPACE_PERSIST)
            check_collective(call);
    }
}

static void leave(struct strata_call *call)
{
    if (call->ctx || call->kind == STRATA_CALL_CTX_CREATE) strata_check_context_leave(call);
    if (call->kind == STRATA_CALL_TEST_LOCK && call->result) strata_check_lock_taken(call);
    if (call->kind == STRATA_CALL_SPLIT_STRIDED || call->kind == STRATA_CALL_SPLIT_2D)
        strata_check_teams_made(call);
    if (call->kind == STRATA_CALL_FREE || call->kind == STRATA_CALL_RESIZE)
        strata_check_spacing_leave(call);
    if (call->kind == STRATA_CALL_SPACE_DESTROY) strata_check_space_gone(call);
}

static void conclude(struct shmem_team *everyone)
{
    (void)everyone;
    if (has_concluded) return;
    has_concluded = owes_leaks = true;
    if (__atomic_load_n(&open_calls, __ATOMIC_RELAXED) == 0) list_owed_leaks();
}

const struct strata_tool strata_checker = {
    .is_wanted = is_wanted,
    .open = open_checks,
    .enter = enter,
    .leave = leave,
    .stalled = strata_check_stalled,
    .conclude = conclude,
    .close = close_checks,
};
