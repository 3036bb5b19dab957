/* Holds the program to what it promised of each context: which threads use it, which memory it
 * targets, and that it ends in good order. */
#include "check/checks.h"

#include "core/context.h"

#include <stdlib.h>
#include <unistd.h>

struct record {
    const struct shmem_team *team; /* NULL unless the context lives */
    long options;
    int creator;
    struct strata_origin made;
    struct strata_origin destroyed;
    struct strata_origin bound; /* `routine` is NULL if it is not */
    uint64_t space_id;
    struct strata_origin session; /* likewise */
    int user;                     /* the thread in a serialized context, or 0 */
};

/* By the context's index, and then the default context's. */
static struct record *records;
static int used_count;
/* For all but `user`. Transfers read without it what only a racing program could be changing. */
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

static int own_thread(void)
{
    static _Thread_local int id __attribute__((tls_model("initial-exec")));
    if (id == 0) id = gettid();
    return id;
}

/* NULL for what was never a context. */
static struct record *record_of(shmem_ctx_t ctx)
{
    if (ctx == SHMEM_CTX_DEFAULT) return &records[STRATA_MAX_CONTEXTS];
    int index = strata_ctx_index(ctx);
    return index >= 0 && records[index].made.routine ? &records[index] : NULL;
}

static struct strata_phrase name(const struct record *record)
{
    return record->made.routine ? strata_phrase("the context from %s", STRATA_CALLED(record->made))
                                : strata_phrase("the default context");
}

static void check_thread(const struct strata_call *call, struct record *record)
{
    int thread = own_thread(), other = 0;
    if ((record->options & SHMEM_CTX_PRIVATE) && record->creator != thread)
        strata_fatal(call->origin.routine,
                     "%s is private to thread %d, and this is thread %d; give each thread its own "
                     "context, or leave out SHMEM_CTX_PRIVATE",
                     name(record).text, record->creator, thread);
    if ((record->options & SHMEM_CTX_SERIALIZED) &&
        !__atomic_compare_exchange_n(&record->user, &other, thread, false, __ATOMIC_RELAXED,
                                     __ATOMIC_RELAXED))
        strata_fatal(call->origin.routine,
                     "%s is serialized, and threads %d and %d are using it at once; take a mutex "
                     "around its calls, or leave out SHMEM_CTX_SERIALIZED",
                     name(record).text, other, thread);
}

static void check_target(const struct strata_call *call, const struct record *record,
                         const void *address)
{
    const struct strata_region *region = strata_region_of(strata_lookup(address));
    if (!region) return;
    if (!region->space && (record->options & SHMEM_CTX_NO_GLOBAL))
        strata_fatal(call->origin.routine,
                     "the target is %s, and %s promises to leave globals alone; use another "
                     "context, or leave out SHMEM_CTX_NO_GLOBAL",
                     STRATA_ADDRESS(address), name(record).text);
    if (region->space && record->bound.routine && region->id != record->space_id)
        strata_fatal(call->origin.routine,
                     "the target is %s, and %s bound the context to another space; use a context "
                     "that is bound to the target's space, or to none",
                     STRATA_ADDRESS(address), STRATA_CALLED(record->bound));
}

static void check_targets(const struct strata_call *call, const struct record *record)
{
    if (!record->bound.routine && !(record->options & SHMEM_CTX_NO_GLOBAL)) return;
    bool writes = call->kind == STRATA_CALL_PUT || call->kind == STRATA_CALL_UPDATE;
    if (call->size != 0) check_target(call, record, writes ? call->dest : call->source);
    if (call->signal) check_target(call, record, call->signal);
}

static void bind_to_space(const struct strata_call *call, struct record *record)
{
    const struct shmem_space *space = strata_space_of(call->origin.routine, call->space);
    record->space_id = (space ? space : strata_default_space)->region->id;
    record->bound = call->origin;
}

static void end(const struct strata_call *call, struct record *record)
{
    if (record->session.routine)
        strata_fatal(call->origin.routine,
                     "%s is still in the session from %s; call shmem_ctx_session_stop first",
                     name(record).text, STRATA_CALLED(record->session));
    record->team = NULL;
    record->destroyed = call->origin;
}

static void change(const struct strata_call *call, struct record *record)
{
    if (call->kind == STRATA_CALL_SESSION_START &&
        (call->arguments[1] & SHMEM_CTX_SESSION_TOTAL_OPS) && !call->source)
        strata_fatal(
            call->origin.routine,
            "the mask names total_ops, and the configuration is NULL; pass one, or a mask of 0");
    pthread_mutex_lock(&lock);
    if (call->kind == STRATA_CALL_CTX_BIND) bind_to_space(call, record);
    if (call->kind == STRATA_CALL_CTX_DESTROY && call->ctx != SHMEM_CTX_DEFAULT) end(call, record);
    if (call->kind == STRATA_CALL_SESSION_START && !record->session.routine)
        record->session = call->origin;
    if (call->kind == STRATA_CALL_SESSION_STOP) record->session.routine = NULL;
    pthread_mutex_unlock(&lock);
}

void strata_check_context_enter(const struct strata_call *call)
{
    struct record *record = record_of(call->ctx);
    if (!record) return;
    if (record->destroyed.routine)
        strata_fatal(call->origin.routine, "%s was destroyed by %s; destroy it after its last use",
                     name(record).text, STRATA_CALLED(record->destroyed));
    if (call->kind == STRATA_CALL_QUERY) return;
    check_thread(call, record);
    if (call->kind <= STRATA_CALL_FETCH) check_targets(call, record);
    if (call->kind >= STRATA_CALL_CTX_BIND) change(call, record);
}

/* The specification lets a library refuse the extra context, so this is no error here. */
static void warn_of_excess(const struct strata_call *call, const struct shmem_team *team)
{
    static bool has_warned;
    int count = 0;
    for (int i = 0; i < used_count; i++)
        count += records[i].team == team;
    if (count <= team->num_contexts || has_warned) return;
    has_warned = true;
    strata_warn(STRATA_CALLED(call->origin),
                "the team now has %d contexts and was split with num_contexts = %d, so another "
                "library may refuse this one; ask for as many as exist at once",
                count, team->num_contexts);
}

static void create(const struct strata_call *call)
{
    shmem_ctx_t ctx = call->result;
    int index = strata_ctx_index(ctx);
    pthread_mutex_lock(&lock);
    records[index] = (struct record){.team = ctx->team,
                                     .options = call->arguments[0],
                                     .creator = own_thread(),
                                     .made = call->origin};
    if (call->arguments[1]) bind_to_space(call, &records[index]);
    if (index >= used_count) used_count = index + 1;
    if (ctx->team->num_contexts > 0) warn_of_excess(call, ctx->team);
    pthread_mutex_unlock(&lock);
}

void strata_check_context_leave(const struct strata_call *call)
{
    if (call->kind == STRATA_CALL_CTX_CREATE && call->result) create(call);
    /* A destroyed context's record may be another's by now. */
    if (call->kind == STRATA_CALL_CTX_DESTROY || call->kind == STRATA_CALL_QUERY) return;
    struct record *record = record_of(call->ctx);
    if (record && (record->options & SHMEM_CTX_SERIALIZED))
        __atomic_store_n(&record->user, 0, __ATOMIC_RELAXED);
}

void strata_check_contexts_ending(const struct strata_call *call, const struct shmem_team *team)
{
    pthread_mutex_lock(&lock);
    for (struct record *record = records; record < records + used_count; record++) {
        if (!record->team || (team && record->team != team)) continue;
        if (record->options & SHMEM_CTX_PRIVATE)
            strata_fatal(
                call->origin.routine,
                "%s is private and still exists; destroy it first, on the thread that made it",
                name(record).text);
        end(call, record);
    }
    if (!team) end(call, record_of(SHMEM_CTX_DEFAULT));
    pthread_mutex_unlock(&lock);
}

void strata_check_contexts_open(void)
{
    records = strata_allocate(STRATA_MAX_CONTEXTS + 1, sizeof *records);
    used_count = 0;
}

void strata_check_contexts_close(void)
{
    free(records);
    records = NULL;
}
