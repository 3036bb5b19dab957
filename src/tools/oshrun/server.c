/* Hosts libpmix's server for one job. With every PE on this machine, libpmix completes fences and
 * serves data by itself; we describe the job and hear of each PE's coming and going. */
#include "tools/oshrun/server.h"

#include "tools/common/tool.h"
#include "tools/oshrun/gate.h"
#include "tools/oshrun/job_info.h"
#include "tools/oshrun/system.h"

#include <inttypes.h>
#include <pmix.h>
#include <pmix_server.h>
#include <semaphore.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/random.h>
#include <time.h>
#include <unistd.h>

static pmix_nspace_t job_name;
static int job_size;
static int event_pipe[2];

static void must(pmix_status_t status, const char *action)
{
    if (status != PMIX_SUCCESS && status != PMIX_OPERATION_SUCCEEDED)
        strata_die(STRATA_EXIT_FAILURE, "PMIx cannot %s: %s; check any PMIX_MCA_ settings", action,
                   PMIx_Error_string(status));
}

static pmix_status_t report(struct strata_event event)
{
    ssize_t written = write(event_pipe[1], &event, sizeof event);
    return written == sizeof event ? PMIX_OPERATION_SUCCEEDED : PMIX_ERROR;
}

/* The callbacks have libpmix's signatures, and run on its thread. */
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wunused-parameter"

static pmix_status_t on_connect(const pmix_proc_t *client, void *object, pmix_op_cbfunc_t done,
                                void *done_data)
{
    strata_gate_note_connect((int)client->rank);
    return report((struct strata_event){STRATA_CONNECTED, (int)client->rank, 0});
}

static pmix_status_t on_finalize(const pmix_proc_t *client, void *object, pmix_op_cbfunc_t done,
                                 void *done_data)
{
    strata_gate_note_finalize((int)client->rank);
    return report((struct strata_event){STRATA_FINALIZED, (int)client->rank, 0});
}

static pmix_status_t on_abort(const pmix_proc_t *client, void *object, int status,
                              const char message[], pmix_proc_t targets[], size_t target_count,
                              pmix_op_cbfunc_t done, void *done_data)
{
    report((struct strata_event){STRATA_ABORTED, (int)client->rank, status});
    if (done) done(PMIX_SUCCESS, done_data);
    return PMIX_SUCCESS;
}

/* libpmix serves requests to clean up files by itself, but only if its host has this callback. */
static pmix_status_t on_job_control(const pmix_proc_t *client, const pmix_proc_t targets[],
                                    size_t target_count, const pmix_info_t directives[],
                                    size_t directive_count, pmix_info_cbfunc_t done,
                                    void *done_data)
{
    return PMIX_ERR_NOT_SUPPORTED;
}

static void on_done(pmix_status_t status, void *semaphore)
{
    if (semaphore) sem_post(semaphore);
}

/* libpmix takes a lost PE off this machine's count, and later fences then fail for want of a
 * remote PE. They should wait instead: for the job's end, or for a debugger to restart the PE. */
static void restore_local_count(void)
{
    static pmix_info_t count_only = {.key = PMIX_REGISTER_NODATA,
                                     .value = {.type = PMIX_BOOL, .data.flag = true}};
    PMIx_server_register_nspace(job_name, job_size, &count_only, 1, on_done, NULL);
}

static void on_lost_connection(size_t handler, pmix_status_t status, const pmix_proc_t *source,
                               pmix_info_t info[], size_t info_count, pmix_info_t results[],
                               size_t result_count, pmix_event_notification_cbfunc_fn_t done,
                               void *done_data)
{
    if (source && PMIX_CHECK_NSPACE(source->nspace, job_name)) {
        report((struct strata_event){STRATA_LOST, (int)source->rank, 0});
        restore_local_count();
    }
    if (done) done(PMIX_EVENT_ACTION_COMPLETE, NULL, 0, NULL, NULL, done_data);
}

#pragma GCC diagnostic pop

/* Over TCP, libpmix takes a client's word for its user id, but the client must also know the job's
 * name. That travels only in the PEs' environment, which other users cannot read. */
static void choose_job_name(void)
{
    uint64_t secret[2];
    strata_must((int)getrandom(secret, sizeof secret, 0), "get random bytes");
    snprintf(job_name, sizeof job_name, "strata-%016" PRIx64 "%016" PRIx64, secret[0], secret[1]);
}

/* An outer job's server is none of our PEs' business, and a site's choice of interface must not
 * take our server off loopback. */
static bool is_foreign_setting(const char *entry)
{
    if (strata_starts_with(entry, "PMIX_MCA_")) return strata_starts_with(entry, "PMIX_MCA_ptl");
    return strata_starts_with(entry, "PMIX_") && !strata_starts_with(entry, "PMIX_INSTALL_PREFIX=");
}

static void forget_foreign_settings(void)
{
    for (char **entry = environ; *entry;) {
        if (!is_foreign_setting(*entry) || !strchr(*entry, '=')) {
            entry++;
            continue;
        }
        char *name = strata_format("%.*s", (int)strcspn(*entry, "="), *entry);
        unsetenv(name);
        free(name);
        entry = environ;
    }
}

static void choose_components(void)
{
    /* The other stores keep their data in files, which a killed job would leave behind. */
    setenv("PMIX_MCA_gds", "hash", 1);
    /* Otherwise every PE looks for a MUNGE daemon, which one machine has no use for. */
    setenv("PMIX_MCA_psec", "native", 1);
    /* We have no callback for fences. */
    setenv("PMIX_MCA_pmix_server_fence_localonly_opt", "1", 1);
    /* Otherwise news of a lost connection is held back for a second. */
    setenv("PMIX_MCA_pmix_event_caching_window", "0", 1);
    /* Otherwise Open MPI 4, seeing no mpirun, makes each PE an MPI job of its own. */
    setenv("OMPI_MCA_schizo", "^orte", 0);
}

/* libpmix's client leaks a few blocks, for which LeakSanitizer would fail a correct program. The
 * user's own options come last, and so prevail. */
static void hide_client_leaks(void)
{
    int rules = memfd_create("leak-suppressions", MFD_CLOEXEC);
    if (rules < 0 || dprintf(rules, "leak:libpmix.so\n") < 0) return;
    const char *own = getenv("LSAN_OPTIONS");
    char *options = strata_format("suppressions=/proc/%d/fd/%d:print_suppressions=0:%s",
                                  (int)getpid(), rules, own ? own : "");
    setenv("LSAN_OPTIONS", options, 1);
    free(options);
}

static void init_server(hwloc_topology_t topology)
{
    static pmix_server_module_t module = {
        .client_connected = on_connect,
        .client_finalized = on_finalize,
        .abort = on_abort,
        .job_control = on_job_control,
    };
    pmix_info_t info[3] = {0};
    bool no = false;
    PMIx_Info_load(&info[0], PMIX_TCP_IF_INCLUDE, "lo", PMIX_STRING);
    PMIx_Info_load(&info[1], PMIX_SERVER_TOOL_SUPPORT, &no, PMIX_BOOL);
    /* Lent, not copied. Without it libpmix loads a topology of its own, with every device. */
    static pmix_topology_t lent = {.source = "hwloc"};
    lent.topology = topology;
    PMIX_LOAD_KEY(info[2].key, PMIX_TOPOLOGY2);
    info[2].value = (pmix_value_t){.type = PMIX_TOPO, .data.topo = &lent};
    must(PMIx_server_init(&module, info, sizeof info / sizeof *info), "start its server");

    pmix_status_t lost = PMIX_ERR_LOST_CONNECTION;
    pmix_status_t id =
        PMIx_Register_event_handler(&lost, 1, NULL, 0, on_lost_connection, NULL, NULL);
    if (id < 0) must(id, "watch its connections");
}

static pmix_proc_t process_of(int pe)
{
    pmix_proc_t process;
    PMIX_LOAD_PROCID(&process, job_name, (pmix_rank_t)pe);
    return process;
}

int strata_server_start(int pes, hwloc_topology_t topology)
{
    job_size = pes;
    strata_open_pipe(event_pipe);
    choose_job_name();
    forget_foreign_settings();
    choose_components();
    hide_client_leaks();
    strata_gate_start(pes);
    init_server(topology);

    pmix_data_array_t info = strata_job_info(job_name, pes);
    must(PMIx_server_register_nspace(job_name, pes, info.array, info.size, NULL, NULL),
         "register the job");
    for (int pe = 0; pe < pes; pe++) {
        pmix_proc_t process = process_of(pe);
        must(PMIx_server_register_client(&process, geteuid(), getegid(), NULL, NULL, NULL),
             "register a PE");
    }
    return event_pipe[0];
}

char **strata_server_environment(int pe)
{
    struct strata_words copy = {0};
    for (char **entry = environ; *entry; entry++)
        strata_words_add(&copy, strata_format("%s", *entry));
    pmix_proc_t process = process_of(pe);
    must(PMIx_server_setup_fork(&process, &copy.items), "set up a PE's environment");
    return copy.items;
}

void strata_server_free_environment(char **environment)
{
    for (char **entry = environment; *entry; entry++)
        free(*entry);
    free(environment);
}

void strata_server_stop(void)
{
    /* When a greeting breaks off, libpmix 4.2 frees that PE's record but leaves it in its list. */
    if (!strata_gate_all_greeted()) return;

    static sem_t finished;
    sem_init(&finished, 0, 0);
    for (int pe = 0; pe < job_size; pe++) {
        pmix_proc_t process = process_of(pe);
        PMIx_server_deregister_client(&process, on_done, NULL);
    }
    PMIx_server_deregister_nspace(job_name, on_done, &finished);

    /* A server that is stuck must not keep a finished job alive. */
    struct timespec deadline;
    clock_gettime(CLOCK_REALTIME, &deadline);
    deadline.tv_sec++;
    sem_timedwait(&finished, &deadline);
}
