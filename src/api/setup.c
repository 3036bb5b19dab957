/* Entry points that start, end and describe the library. */
#include "api/define.h"
#include "check/checker.h"
#include "core/ending.h"
#include "core/route.h"
#include "core/watch.h"
#include "profile/profile.h"

/* The checker comes first, so that the other tools see only calls that it has passed. */
static const struct strata_tool *const tools[] = {&strata_checker, &strata_profiler, NULL};

static void start(int thread_level, bool implicit_end)
{
    STRATA_WATCH(STRATA_CALL_INIT, .arguments = {thread_level, implicit_end});
    strata_job_start(strata_note.routine, thread_level, implicit_end);
    strata_watch_open(tools);
}

API(void, shmem_init, (void))
{
    NOTED(start(SHMEM_THREAD_SINGLE, false));
}

API(int, shmem_init_thread, (int requested, int *provided))
{
    if (requested < SHMEM_THREAD_SINGLE || requested > SHMEM_THREAD_MULTIPLE)
        strata_fatal(ROUTINE, "thread level %d is unknown; use a SHMEM_THREAD_ constant",
                     requested);
    NOTED(start(requested, false));
    if (provided) *provided = strata_job.thread_level;
    return 0;
}

API(void, start_pes, (int npes))
{
    (void)npes;
    NOTED(start(SHMEM_THREAD_SINGLE, true));
}

API(void, shmem_finalize, (void))
{
    WATCH(STRATA_CALL_FINALIZE, .team = SHMEM_TEAM_WORLD);
    strata_job_finish(ROUTINE);
    strata_watch_close();
}

API(_Noreturn void, shmem_global_exit, (int status))
{
    strata_ending_global_exit(status);
}

/* These stay known after shmem_finalize, where programs often ask for them. */
#define DEFINE_IDENTITY(name, field)                                   \
    API(int, name, (void))                                             \
    {                                                                  \
        if (strata_job.pe_count == 0) strata_job_not_running(ROUTINE); \
        return strata_job.field;                                       \
    }
DEFINE_IDENTITY(shmem_my_pe, pe)
DEFINE_IDENTITY(_my_pe, pe)
DEFINE_IDENTITY(shmem_n_pes, pe_count)
DEFINE_IDENTITY(_num_pes, pe_count)

API(void, shmem_query_initialized, (int *initialized))
{
    *initialized = __atomic_load_n(&strata_job.state, __ATOMIC_ACQUIRE) == STRATA_RUNNING;
}

API(void, shmem_query_thread, (int *provided))
{
    *provided = strata_job.thread_level;
}

API(int, shmem_pe_accessible, (int pe))
{
    strata_job_require(ROUTINE);
    return pe >= 0 && pe < strata_job.pe_count;
}

API(int, shmem_addr_accessible, (const void *addr, int pe))
{
    strata_job_require(ROUTINE);
    return strata_route_exists(addr, pe);
}

API(void *, shmem_ptr, (const void *dest, int pe))
{
    strata_job_require(ROUTINE);
    return strata_route_pointer(dest, pe);
}

API(void, shmem_info_get_version, (int *major, int *minor))
{
    *major = SHMEM_MAJOR_VERSION;
    *minor = SHMEM_MINOR_VERSION;
}

API(void, shmem_info_get_name, (char *name))
{
    memcpy(name, SHMEM_VENDOR_STRING, sizeof SHMEM_VENDOR_STRING);
}

/* Only tools give this a meaning. */
API(void, shmem_pcontrol, (int level, ...))
{
    WATCH(STRATA_CALL_PCONTROL, .arguments = {level});
}
