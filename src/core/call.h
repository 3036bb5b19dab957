/* A call of the program, as the library and its tools see it. A call that leaves the fast path
 * notes its origin, for reports of hangs and errors, and is described to any tool that watches. */
#ifndef STRATA_CORE_CALL_H
#define STRATA_CORE_CALL_H

#include "core/strides.h"

#include <shmem/spaces.h>

struct strata_origin {
    const char *routine; /* its shmem_ name, in static storage */
    const void *caller;  /* the return address */
};

/* The call that this thread is in; `routine` is NULL outside the library and on the fast path.
 * Another thread may read the fields with relaxed atomic loads. */
extern _Thread_local struct strata_origin strata_note STRATA_HIDDEN
    __attribute__((tls_model("initial-exec")));

/* Each kind lists the fields of strata_call that it sets. The others are zero. */
enum strata_call_kind {
    /* All with ctx, pe and size. */
    STRATA_CALL_PUT,    /* dest, source; strides if strided; signal if it has one */
    STRATA_CALL_GET,    /* dest, source; strides if strided */
    STRATA_CALL_UPDATE, /* dest; source is NULL, or where the old value goes */
    STRATA_CALL_FETCH,  /* an atomic read: source; dest is where the value goes */

    STRATA_CALL_FENCE,      /* ctx */
    STRATA_CALL_QUIET,      /* ctx */
    STRATA_CALL_WAIT,       /* source, size, width, comparison; value for a single variable */
    STRATA_CALL_TEST,       /* the same */
    STRATA_CALL_SET_LOCK,   /* dest */
    STRATA_CALL_TEST_LOCK,  /* dest; result is dest if the lock was taken */
    STRATA_CALL_CLEAR_LOCK, /* dest */

    /* Collective over team or set. Those that move data have dest, source, width, and in size the
     * bytes of nelems. */
    STRATA_CALL_SYNC,
    STRATA_CALL_BARRIER,
    STRATA_CALL_BROADCAST, /* pe is the root */
    STRATA_CALL_COLLECT,
    STRATA_CALL_FCOLLECT,
    STRATA_CALL_ALLTOALL, /* strides */
    STRATA_CALL_REDUCE,
    STRATA_CALL_SCAN,
    STRATA_CALL_SPLIT_STRIDED, /* arguments: start, stride, size, contexts; result */
    STRATA_CALL_SPLIT_2D,      /* arguments: xrange, contexts of x and y; result, second_result */
    STRATA_CALL_TEAM_DESTROY,
    STRATA_CALL_SPACE_CREATE, /* config, result */
    STRATA_CALL_SPACE_ATTACH, /* space, result */
    STRATA_CALL_FINALIZE,     /* the last one is entered and never left */

    /* Collective over the team of `space`. */
    STRATA_CALL_ALLOCATE, /* size; arguments: alignment, hints; result */
    STRATA_CALL_RESIZE,   /* source, size, result */
    STRATA_CALL_FREE,     /* source */
    STRATA_CALL_SPACE_DESTROY,
    STRATA_CALL_SPACE_PERSIST, /* source is the root, if the call sets one */

    STRATA_CALL_CTX_CREATE,    /* team, space; arguments: options, is bound; result */
    STRATA_CALL_CTX_BIND,      /* ctx, space */
    STRATA_CALL_CTX_DESTROY,   /* ctx */
    STRATA_CALL_SESSION_START, /* ctx; arguments: options, mask; source is the configuration */
    STRATA_CALL_SESSION_STOP,  /* ctx */
    STRATA_CALL_INIT,          /* a nested one; arguments: thread level, whether by start_pes */
    STRATA_CALL_PCONTROL,      /* arguments: level */
    STRATA_CALL_QUERY,         /* whichever of ctx, team and space it asks about */
    STRATA_CALL_KINDS
};

/* The members of a deprecated collective. */
struct strata_triplet {
    int start;
    int log_stride;
    int size;
    long *sync;
};

/* Handles, addresses and numbers are as the program passed them, so any may be wrong. */
struct strata_call {
    enum strata_call_kind kind;
    struct strata_origin origin;
    shmem_ctx_t ctx;
    shmem_team_t team;
    shmem_team_t second_team; /* of a translation */
    const struct strata_triplet *set;
    shmem_space_t space;
    int pe;
    const void *dest;
    const void *source;
    const void *signal;
    size_t size; /* in bytes, without the gaps between strides */
    size_t width;
    const struct strata_strides *strides;
    const shmem_space_config_t *config;
    int comparison;
    uint64_t value;
    long arguments[4];

    /* On leaving: the memory or handle that the call returns. */
    void *result;
    void *second_result;
    /* On leaving a collective: its team, an active set's too, unless the call destroys something.
     */
    struct shmem_team *members;

    size_t gap;        /* a tool may ask for this many unused bytes after a new block */
    uint64_t began_ns; /* for a tool that times calls */
    bool is_watched;
};

extern bool strata_is_watching STRATA_HIDDEN;
void strata_watch_enter(struct strata_call *call);
void strata_watch_leave(struct strata_call *call);

STRATA_INLINE void strata_note_call(struct strata_origin origin)
{
    __atomic_store_n(&strata_note.caller, origin.caller, __ATOMIC_RELAXED);
    __atomic_store_n(&strata_note.routine, origin.routine, __ATOMIC_RELAXED);
}

STRATA_INLINE void strata_call_end(struct strata_call *call)
{
    if (strata_unlikely(call->is_watched)) strata_watch_leave(call);
    __atomic_store_n(&strata_note.routine, NULL, __ATOMIC_RELAXED);
}

/* For an entry point, or a function that is always inlined into one. A STRATA_WATCH must follow,
 * there or in the function that does the work. */
#define STRATA_NOTE(routine) strata_note_call(STRATA_ORIGIN(routine))
#define STRATA_ORIGIN(routine) ((struct strata_origin){routine, __builtin_return_address(0)})

/* Declares `watched`, which describes the noted call until the end of the block. The fields are
 * evaluated only if a tool is on. */
#define STRATA_WATCH(...)                                                 \
    struct strata_call watched __attribute__((cleanup(strata_call_end))); \
    watched.is_watched = false;                                           \
    if (strata_unlikely(strata_is_watching))                              \
    watched = (struct strata_call){.kind = __VA_ARGS__}, strata_watch_enter(&watched)

#endif
