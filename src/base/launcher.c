/* The only file of the library that speaks PMIx. Every failure here is fatal. */
#include "base/launcher.h"

#include <pmix.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static pmix_proc_t self;
static bool connected;
/* Part of every key, so that a second initialisation never reads the first one's values. */
static unsigned connections;

static void require(pmix_status_t status, const char *step)
{
    if (status != PMIX_SUCCESS)
        strata_fatal("shmem_init",
                     "%s failed with %s; start the program with oshrun, or with a launcher that "
                     "offers PMIx",
                     step, PMIx_Error_string(status));
}

static pmix_value_t *get(pmix_rank_t rank, const char *key)
{
    pmix_proc_t owner = self;
    pmix_value_t *value = NULL;
    owner.rank = rank;
    require(PMIx_Get(&owner, key, NULL, 0, &value), key);
    return value;
}

static void release(pmix_value_t *value)
{
    PMIX_VALUE_RELEASE(value);
}

static int job_number(const char *key)
{
    pmix_value_t *value = get(PMIX_RANK_WILDCARD, key);
    int number = (int)value->data.uint32;
    release(value);
    return number;
}

static int own_host_rank(void)
{
    pmix_value_t *value = get(self.rank, PMIX_LOCAL_RANK);
    int rank = value->data.uint16;
    release(value);
    return rank;
}

/* Otherwise each process of such a job would quietly be a job of one PE. */
static void refuse_other_launchers(void)
{
    static const char *const sizes[] = {"SLURM_STEP_NUM_TASKS", "PMI_SIZE"};
    for (size_t i = 0; i < STRATA_COUNT(sizes); i++) {
        const char *size = getenv(sizes[i]);
        /* An interactive shell inside an allocation is a step too, but no parallel launch. */
        if (size && strtol(size, NULL, 10) > 1 && !getenv("SLURM_PTY_PORT"))
            strata_fatal("shmem_init",
                         "a launcher started %s processes without PMIx; use oshrun, srun "
                         "--mpi=pmix or Open MPI's mpirun",
                         size);
    }
}

/* Present in a program that is built with LeakSanitizer. */
void __lsan_disable(void) __attribute__((weak));
void __lsan_enable(void) __attribute__((weak));

/* A repeated PMIx_Init leaks a string in a way that no suppression can match. */
static void start_client(void)
{
    if (__lsan_disable) __lsan_disable();
    pmix_status_t status = PMIx_Init(&self, NULL, 0);
    if (__lsan_enable) __lsan_enable();
    require(status, "PMIx_Init");
    connected = true;
}

/* A PE leaves its job and its process ID in this variable. */
#define OWNER_VARIABLE "STRATA_PE_PROCESS"

static uint64_t job_mark(void)
{
    const char *job = getenv("PMIX_NAMESPACE");
    return job ? strata_hash(STRATA_HASH_SEED, job, strlen(job)) : 0;
}

bool strata_launcher_is_present(void)
{
    const char *owner = getenv(OWNER_VARIABLE);
    char *pid = NULL;
    bool is_claimed = owner && strtoull(owner, &pid, 16) == job_mark();
    return job_mark() != 0 && (!is_claimed || strtol(pid, NULL, 10) == getpid());
}

bool strata_launcher_is_oshrun(void)
{
    const char *job = getenv("PMIX_NAMESPACE");
    return job && strncmp(job, "strata-", strlen("strata-")) == 0;
}

static void claim_rank(void)
{
    char owner[48];
    snprintf(owner, sizeof owner, "%llx %d", (unsigned long long)job_mark(), (int)getpid());
    setenv(OWNER_VARIABLE, owner, 1);
}

struct strata_launch strata_launcher_connect(void)
{
    if (!strata_launcher_is_present()) {
        if (job_mark() == 0) refuse_other_launchers();
        return (struct strata_launch){.size = 1, .host_size = 1};
    }
    if (connections == 0) claim_rank();
    if (!connected) start_client();
    connections++;
    return (struct strata_launch){.rank = (int)self.rank,
                                  .size = job_number(PMIX_JOB_SIZE),
                                  .host_rank = own_host_rank(),
                                  .host_size = job_number(PMIX_LOCAL_SIZE),
                                  .launched = true};
}

/* A PMIx 4.2 server strikes a client that leaves from every fence in progress, which would include
 * a faster PE's next shmem_init. oshrun guards against that; under others the PE stays until exit.
 */
void strata_launcher_release(void)
{
    if (strncmp(self.nspace, "strata-", strlen("strata-")) == 0) strata_launcher_disconnect();
}

void strata_launcher_disconnect(void)
{
    if (connected) PMIx_Finalize(NULL, 0);
    connected = false;
}

static void full_key(pmix_key_t full, const char *key)
{
    snprintf(full, sizeof(pmix_key_t), "strata.%u.%s", connections, key);
}

void strata_launcher_publish(const char *key, const void *value, size_t size)
{
    if (!connected) return;
    pmix_key_t full;
    full_key(full, key);
    pmix_value_t bytes = {.type = PMIX_BYTE_OBJECT, .data.bo = {(char *)value, size}};
    require(PMIx_Put(PMIX_GLOBAL, full, &bytes), "PMIx_Put");
}

void strata_launcher_exchange(void)
{
    if (!connected) return;
    pmix_info_t collect = {.key = PMIX_COLLECT_DATA,
                           .value = {.type = PMIX_BOOL, .data.flag = true}};
    pmix_proc_t everyone = self;
    everyone.rank = PMIX_RANK_WILDCARD;
    require(PMIx_Commit(), "PMIx_Commit");
    pmix_status_t status = PMIx_Fence(&everyone, 1, &collect, 1);
    /* Most likely a PE has died. The launcher knows which, so it gets time to say. */
    if (status != PMIX_SUCCESS) sleep(3);
    require(status, "PMIx_Fence");
}

void *strata_launcher_fetch(int rank, const char *key, size_t *size)
{
    pmix_key_t full;
    full_key(full, key);
    pmix_value_t *value = get((pmix_rank_t)rank, full);
    void *copy = strata_allocate(value->data.bo.size, 1);
    memcpy(copy, value->data.bo.bytes, value->data.bo.size);
    if (size) *size = value->data.bo.size;
    release(value);
    return copy;
}

/* A PE that is ended while it connects makes the server print errors of its own, so one machine's
 * PEs all get here first. Across machines, the others would then miss this PE's values. */
void strata_launcher_refuse(const struct strata_launch *launch, const struct strata_reason *why)
{
    if (launch->host_size == launch->size) strata_launcher_exchange();
    strata_fatal_once("shmem_init", "%s", why->text);
}

void strata_launcher_abort(int status)
{
    if (connected) PMIx_Abort(status, NULL, NULL, 0);
    _exit(status);
}
