/* Entry points that start, end and describe the library. */
#include "api/define.h"
#include "core/ending.h"
#include "core/route.h"

API(void, shmem_init, (void))
{
    strata_job_start(ROUTINE, SHMEM_THREAD_SINGLE, false);
}

API(int, shmem_init_thread, (int requested, int *provided))
{
    if (requested < SHMEM_THREAD_SINGLE || requested > SHMEM_THREAD_MULTIPLE)
        strata_fatal(ROUTINE, "thread level %d is unknown; use a SHMEM_THREAD_ constant",
                     requested);
    strata_job_start(ROUTINE, requested, false);
    if (provided) *provided = strata_job.thread_level;
    return 0;
}

API(void, start_pes, (int npes))
{
    (void)npes;
    strata_job_start(ROUTINE, SHMEM_THREAD_SINGLE, true);
}

API(void, shmem_finalize, (void))
{
    strata_job_finish(ROUTINE);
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

/* The specification leaves this to a profiler that replaces it. */
API(void, shmem_pcontrol, (int level, ...))
{
    (void)level;
}
