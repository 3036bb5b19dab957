/* This PE's place in the job, and the library's life cycle. */
#ifndef STRATA_CORE_JOB_H
#define STRATA_CORE_JOB_H

#include "core/group.h"
#include "transports/transport.h"

enum strata_state {
    STRATA_UNSTARTED,
    STRATA_RUNNING,
    STRATA_FINALIZED,
    STRATA_FORKED,
    STRATA_EXITING
};

enum { STRATA_MAX_NODE_PES = 256 };

struct strata_job {
    enum strata_state state;
    int thread_level;
    int pe;
    int pe_count;
    int node_count;
    int *node_of;                           /* by PE; NULL in a job on one node */
    struct strata_group neighbours;         /* the PEs of this node, in order */
    const struct strata_transport *network; /* NULL on one node, but see network.h */
    int library_threads;                    /* may rise at any time */
};
extern struct strata_job strata_job STRATA_HIDDEN;

/* Calls nest. `implicit_end` is start_pes's promise that the program need not finalize. */
void strata_job_start(const char *routine, int thread_level, bool implicit_end);
void strata_job_finish(const char *routine);

/* Whether the calling thread is known to be the program's only one. */
bool strata_job_has_one_thread(void);

_Noreturn void strata_job_not_running(const char *routine) __attribute__((cold));

STRATA_INLINE void strata_job_require(const char *routine)
{
    if (strata_unlikely(strata_job.state != STRATA_RUNNING)) strata_job_not_running(routine);
}

static inline int strata_job_node_of(int pe)
{
    return strata_job.node_of ? strata_job.node_of[pe] : 0;
}

static inline bool strata_job_is_neighbour(int pe)
{
    return strata_job_node_of(pe) == strata_job_node_of(strata_job.pe);
}

#endif
