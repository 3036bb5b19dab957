/* Starts and ends the library, and ends it for a program that exits without doing so. */
#include "core/job.h"

#include "base/settings.h"
#include "base/system.h"
#include "core/active_set.h"
#include "core/context.h"
#include "core/departure.h"
#include "core/ending.h"
#include "core/exchange.h"
#include "core/exhaustion.h"
#include "core/globals.h"
#include "core/introduction.h"
#include "core/memory_errors.h"
#include "core/network.h"
#include "core/nodes.h"
#include "core/partitions.h"
#include "core/reporter.h"
#include "core/stall.h"
#include "core/watch.h"
#include "hangs/notice.h"
#include "spaces/kinds.h"

#include <shmem/setup.h>
#include <stdio_ext.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

struct strata_job strata_job;

static pthread_mutex_t life_lock = PTHREAD_MUTEX_INITIALIZER;
static int open_calls;
static bool ends_implicitly;
static bool has_departed;
/* If every PE came to the end by exiting, their exit handlers may still finalize together. */
static bool peers_are_gone;
static pid_t own_pid;
static int exit_status; /* once the program is exiting */
/* Threads that appear during start-up count as the library's, but these may have started some. */
static bool started_among_threads;

void strata_job_not_running(const char *routine)
{
    if (strata_job.state == STRATA_EXITING) strata_ending_finish_exit();
    if (strata_job.state == STRATA_FORKED)
        strata_fatal(
            routine,
            "this process is a child of a PE, not a PE; call OpenSHMEM in the parent only");
    if (strata_job.state == STRATA_FINALIZED)
        strata_fatal(routine,
                     "called after shmem_finalize; move the call, or call shmem_init again");
    strata_fatal(routine, "called before shmem_init; call shmem_init first");
}

bool strata_job_has_one_thread(void)
{
    /* In this order, a thread that the library starts meanwhile hides none of the program's. */
    int library_threads = __atomic_load_n(&strata_job.library_threads, __ATOMIC_RELAXED);
    return !started_among_threads && strata_system_thread_count() <= 1 + library_threads;
}

/* The child's errors and its exit are its own affair. */
static void after_fork_in_child(void)
{
    if (strata_job.state != STRATA_RUNNING) return;
    strata_job.state = STRATA_FORKED;
    strata_lookup_clear();
    strata_messages.first_error = NULL;
    strata_messages.end_job = NULL;
}

static void depart(enum strata_departure manner)
{
    strata_notice_phase(STRATA_PHASE_FINISHING);
    peers_are_gone = strata_depart(manner, exit_status);
    strata_stall_forget();
    strata_watch_conclude();
    if (peers_are_gone) strata_network_retire();
    has_departed = true;
    /* Later exit handlers are the program's. */
    if (manner != STRATA_BY_FINALIZE) strata_notice_phase(STRATA_PHASE_RUNNING);
}

/* Other threads and later exit handlers may still use the library, so this frees nothing. A PE that
 * fails without start_pes's promise just goes, and the launcher ends the job. */
static void on_program_exit(int status, void *unused)
{
    (void)unused;
    exit_status = status;
    if (status != 0 && getpid() == own_pid) strata_exhaustion_recall();
    if (strata_job.state != STRATA_RUNNING) return;
    if (status != 0 && !ends_implicitly) {
        strata_watch_interrupt(false, status);
        return;
    }
    fflush(NULL);
    depart(ends_implicitly ? STRATA_BY_EXIT : STRATA_BY_DESERTION);
}

/* Runs after the program's exit handlers, and before the destructors of libraries loaded since. */
__attribute__((destructor)) static void on_unload(void)
{
    if (getpid() != own_pid) return;
    if (strata_job.state == STRATA_EXITING) strata_ending_finish_exit();
    if (has_departed && !peers_are_gone) strata_network_retire();
    if (strata_job.network) strata_job.network->halt();
    if (strata_job.state == STRATA_FINALIZED || has_departed) strata_launcher_disconnect();
}

/* A pipe is fully buffered by default, which delays a PE's lines and loses them in a crash. */
static void buffer_output_by_line(void)
{
    struct stat output;
    if (fstat(STDOUT_FILENO, &output) != 0 ||
        !(S_ISFIFO(output.st_mode) || S_ISSOCK(output.st_mode)))
        return;
    /* glibc gives an unbuffered stream a buffer of one byte. */
    if (__fbufsize(stdout) == 1) return;
    fflush(stdout);
    /* Without a new buffer, a stream that is already in use goes on as it was. */
    static char buffer[BUFSIZ];
    setvbuf(stdout, buffer, _IOLBF, sizeof buffer);
}

static bool read_settings(struct strata_reason *why)
{
    return strata_settings_read(why) && strata_partitions_configure(why) &&
           strata_network_configure(why) &&
           strata_kinds_configure(strata_settings.memory_kinds, why);
}

static void bring_up(void)
{
    int program_threads = strata_system_thread_count();
    started_among_threads = program_threads > 1;
    strata_globals_prepare();
    strata_reporter_open();
    strata_wait_configure(false, NULL);
    strata_messages.end_job = strata_launcher_abort;
    const struct strata_launch launch = strata_launcher_connect();
    strata_job = (struct strata_job){.pe = launch.rank, .pe_count = launch.size};
    strata_messages.pe = launch.rank;
    strata_messages.follows_on_host = launch.host_rank != 0;
    if (launch.launched) buffer_output_by_line();
    struct strata_reason why;
    if (!read_settings(&why) || !strata_nodes_discover(&launch, strata_network_is_named(), &why))
        strata_launcher_refuse(&launch, &why);
    strata_messages.debug = strata_settings.debug;

    strata_control_open();
    strata_reporter_join_node();
    strata_ending_open();
    strata_network_open(&launch);
    strata_teams_open();
    strata_contexts_open();
    strata_job.library_threads = strata_system_thread_count() - program_threads;
    strata_globals_open();
    strata_memory_errors_open();
    strata_partitions_open();

    bool crowded = strata_nodes_crowded(&launch);
    strata_wait_configure(!crowded, strata_job.network ? strata_job.network->progress : NULL);
    if (strata_job.pe == 0) {
        strata_debug("%d PEs on %d node(s); waits %s", strata_job.pe_count, strata_job.node_count,
                     crowded ? "yield at once, since PEs outnumber cores"
                             : "spin before they yield");
        strata_introduce();
    }
    strata_team_sync(strata_world);
    strata_wait_follow_setting();
    strata_notice_phase(STRATA_PHASE_RUNNING);
    __atomic_store_n(&strata_job.state, STRATA_RUNNING, __ATOMIC_RELEASE);
}

static void take_down(void)
{
    if (!peers_are_gone) depart(STRATA_BY_FINALIZE);
    __atomic_store_n(&strata_job.state, STRATA_FINALIZED, __ATOMIC_RELEASE);
    strata_contexts_close();
    strata_spaces_close();
    strata_memory_errors_close();
    strata_partitions_close();
    strata_globals_close();
    strata_active_sets_close();
    strata_teams_close();
    strata_ending_close();
    strata_network_close();
    strata_reporter_leave_node();
    strata_control_close();
    strata_kinds_forget();
    strata_nodes_forget();
    strata_launcher_release();
    strata_reporter_close();
    has_departed = peers_are_gone = ends_implicitly = false;
}

static void watch_process(void)
{
    own_pid = getpid();
    on_exit(on_program_exit, NULL);
    pthread_atfork(NULL, NULL, after_fork_in_child);
}

void strata_job_start(const char *routine, int thread_level, bool implicit_end)
{
    static pthread_once_t watching = PTHREAD_ONCE_INIT;
    if (strata_job.state == STRATA_FORKED) strata_job_not_running(routine);
    pthread_mutex_lock(&life_lock);
    if (open_calls == 0) bring_up();
    /* After the transport has started, so that the handler runs before any that it registered. */
    pthread_once(&watching, watch_process);
    if (!implicit_end || open_calls == 0) open_calls++;
    ends_implicitly |= implicit_end;
    if (thread_level > strata_job.thread_level) strata_job.thread_level = thread_level;
    pthread_mutex_unlock(&life_lock);
}

void strata_job_finish(const char *routine)
{
    /* These come from exit handlers, and from libraries that finalize to be safe. */
    if (strata_job.state == STRATA_FORKED || strata_job.state == STRATA_FINALIZED ||
        strata_job.state == STRATA_EXITING)
        return;
    strata_job_require(routine);
    pthread_mutex_lock(&life_lock);
    if (--open_calls == 0) {
        take_down();
    } else if (!peers_are_gone) {
        strata_ctx_quiet(&strata_default_ctx);
        strata_team_sync(strata_team_enter(routine, SHMEM_TEAM_WORLD));
    }
    pthread_mutex_unlock(&life_lock);
}
