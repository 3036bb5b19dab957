/* Tools that watch the program's calls. While one is on, no region is open to the fast paths, so
 * every transfer reaches the shared slow path, where it is described. */
#ifndef STRATA_CORE_WATCH_H
#define STRATA_CORE_WATCH_H

#include "core/call.h"
#include "core/space.h"

/* From this size up, the checker leaves gaps between the default heap's blocks. */
#define STRATA_SMALLEST_SPACED_HEAP (64 * STRATA_MIB)

/* A tool is on for the whole job if any PE wants it. All but `is_wanted` may be NULL. */
struct strata_tool {
    bool (*is_wanted)(void);
    /* At the end of shmem_init. It may run collectives on the world. */
    void (*open)(void);
    /* On the calling thread. Tools enter in their order and leave in the reverse. What the library
     * does on a call's behalf is not reported. */
    void (*enter)(struct strata_call *call);
    void (*leave)(struct strata_call *call);
    /* This PE is about to end the job by itself, with shmem_global_exit or a failing exit. The
     * others are still running, and may be doing the same. */
    void (*interrupt)(bool is_global_exit, int status);
    /* Ten times a second, on a thread that waits in a collective. */
    void (*stalled)(void);
    /* Every PE has come to the end, by shmem_finalize or by exiting, and everything still works. It
     * may run collectives on `everyone`. This can come twice, if an exit handler uses the library.
     */
    void (*conclude)(struct shmem_team *everyone);
    /* After the last shmem_finalize, when the library is gone. */
    void (*close)(void);
};

/* These two do nothing in a nested shmem_init or shmem_finalize. Opening is collective.
 * The list ends with NULL. */
void strata_watch_open(const struct strata_tool *const *tools);
void strata_watch_close(void);

void strata_watch_interrupt(bool is_global_exit, int status);
void strata_watch_stalled(void);
void strata_watch_conclude(void);

/* The world number of a transfer's target; -1 if the call moves nothing. Like the next, it is fatal
 * where the routine itself would be. */
int strata_call_target(const struct strata_call *call);

/* On leaving: whether a resize has left its block as it was. */
static inline bool strata_call_failed_to_resize(const struct strata_call *call)
{
    return call->kind == STRATA_CALL_RESIZE && call->source && call->size != 0 && !call->result;
}

/* The team that a call is collective over. NULL for an active set, for an invalid handle, and for a
 * call that is not collective. Ask on entering: a team or space may be gone on leaving. */
struct shmem_team *strata_call_members(const struct strata_call *call);

#endif
