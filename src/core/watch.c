/* Switches tools on, hands them each call, and keeps the ledger up to date for them. */
#include "core/watch.h"

#include "core/context.h"
#include "core/exchange.h"
#include "core/ledger.h"
#include "transports/shm/image.h"

enum { MAX_TOOLS = 4 };

_Thread_local struct strata_origin strata_note;
bool strata_is_watching;

static const struct strata_tool *active[MAX_TOOLS];
static size_t active_count;
static bool is_open;
static pthread_mutex_t open_lock = PTHREAD_MUTEX_INITIALIZER;

static void close_to_fast_paths(struct strata_region *region)
{
    if (region && region->scalar_limit != 0) region->scalar_limit = 0;
}

static void switch_on(const struct strata_tool *const *tools)
{
    uint64_t is_wanted[MAX_TOOLS] = {0};
    size_t count = 0;
    for (; tools[count]; count++)
        is_wanted[count] = tools[count]->is_wanted();
    if (count > 0) strata_team_max(strata_world, is_wanted, count);
    for (size_t i = 0; i < count; i++)
        if (is_wanted[i]) active[active_count++] = tools[i];
    if (active_count == 0) return;

    close_to_fast_paths(strata_region_of(strata_lookup(strata_image()->data.base)));
    for (struct shmem_space *space = NULL; (space = strata_space_next(space));)
        close_to_fast_paths(space->region);
    for (size_t i = 0; i < active_count; i++)
        if (active[i]->open) active[i]->open();
    strata_is_watching = true;
}

void strata_watch_open(const struct strata_tool *const *tools)
{
    pthread_mutex_lock(&open_lock);
    if (!is_open) switch_on(tools);
    is_open = true;
    pthread_mutex_unlock(&open_lock);
}

void strata_watch_interrupt(bool is_global_exit, int status)
{
    for (size_t i = 0; strata_job.state == STRATA_RUNNING && i < active_count; i++)
        if (active[i]->interrupt) active[i]->interrupt(is_global_exit, status);
}

void strata_watch_stalled(void)
{
    for (size_t i = 0; i < active_count; i++)
        if (active[i]->stalled) active[i]->stalled();
}

void strata_watch_conclude(void)
{
    for (size_t i = 0; i < active_count; i++)
        if (active[i]->conclude) active[i]->conclude(strata_closing_team);
}

void strata_watch_close(void)
{
    if (strata_job.state != STRATA_FINALIZED) return;
    pthread_mutex_lock(&open_lock);
    strata_is_watching = is_open = false;
    for (; active_count > 0; active_count--)
        if (active[active_count - 1]->close) active[active_count - 1]->close();
    strata_ledger_clear();
    pthread_mutex_unlock(&open_lock);
}

/* Memory leaves the ledger before another thread can be given it, and enters it before the program
 * has its address. */
static void record_departures(const struct strata_call *call)
{
    if (call->kind == STRATA_CALL_FREE || call->kind == STRATA_CALL_RESIZE)
        strata_ledger_free(call->source, call->origin);
    if (call->kind != STRATA_CALL_SPACE_DESTROY) return;
    const struct shmem_space *space = strata_space_of(call->origin.routine, call->space);
    if (space && !space->is_partition) strata_ledger_forget(space->region->extent);
}

/* A named space may come with the blocks of an earlier job. */
static void record_inheritance(const struct shmem_space *space, struct strata_origin origin)
{
    struct strata_allocation block = {0};
    for (size_t i = 0, offset = 0; i < space->allocator.count; i++) {
        offset = strata_allocator_next(&space->allocator, offset + block.size, &block);
        strata_ledger_add((struct strata_extent){space->region->extent.base + offset, block.size},
                          origin);
    }
}

static void record_arrivals(const struct strata_call *call)
{
    if (strata_call_failed_to_resize(call)) strata_ledger_revive(call->source);
    if (!call->result) return;
    if (call->kind == STRATA_CALL_RESIZE || call->kind == STRATA_CALL_ALLOCATE)
        strata_ledger_add((struct strata_extent){call->result, call->size}, call->origin);
    if (call->kind == STRATA_CALL_SPACE_CREATE || call->kind == STRATA_CALL_SPACE_ATTACH)
        close_to_fast_paths(strata_space_of(call->origin.routine, call->result)->region);
    if (call->kind == STRATA_CALL_SPACE_CREATE) record_inheritance(call->result, call->origin);
}

void strata_watch_enter(struct strata_call *call)
{
    if (strata_job.state != STRATA_RUNNING) return;
    call->origin = strata_note;
    call->is_watched = true;
    for (size_t i = 0; i < active_count; i++)
        if (active[i]->enter) active[i]->enter(call);
    if (call->kind != STRATA_CALL_TEAM_DESTROY && call->kind != STRATA_CALL_SPACE_DESTROY)
        call->members = strata_call_members(call);
    record_departures(call);
}

void strata_watch_leave(struct strata_call *call)
{
    if (strata_job.state != STRATA_RUNNING) return;
    record_arrivals(call);
    for (size_t i = active_count; i-- > 0;)
        if (active[i]->leave) active[i]->leave(call);
}

int strata_call_target(const struct strata_call *call)
{
    if (call->kind > STRATA_CALL_FETCH || (call->size == 0 && !call->signal)) return -1;
    const char *routine = call->origin.routine;
    return strata_ctx_check_pe(routine, strata_ctx_require(routine, call->ctx), call->pe);
}

struct shmem_team *strata_call_members(const struct strata_call *call)
{
    if (call->kind < STRATA_CALL_SYNC || call->kind > STRATA_CALL_SPACE_PERSIST) return NULL;
    if (call->kind < STRATA_CALL_ALLOCATE) return strata_team_of(call->origin.routine, call->team);
    const struct shmem_space *space = strata_space_of(call->origin.routine, call->space);
    return space ? space->team : NULL;
}
