/* oshrun: checks what can be checked before a job starts, then runs it here or hands it over. */
#include "tools/oshrun/handover.h"
#include "tools/oshrun/program.h"
#include "tools/oshrun/supervisor.h"
#include "tools/oshrun/system.h"

#include <fcntl.h>
#include <unistd.h>

const char strata_tool_name[] = "oshrun";

/* Two pipes and a socket for each PE, and some for oshrun and libpmix themselves. */
enum { FILES_PER_PE = 3, OTHER_FILES = 48 };

/* Otherwise one of our own descriptors would take the place of a closed stream. */
static void open_standard_streams(void)
{
    for (int stream = 0; stream < 3; stream++)
        if (fcntl(stream, F_GETFD) < 0) strata_must(open("/dev/null", O_RDWR), "open /dev/null");
}

static void raise_file_limit(struct rlimit *original, int pes)
{
    strata_must(getrlimit(RLIMIT_NOFILE, original), "read the limit on open files");
    int needed = pes * FILES_PER_PE + OTHER_FILES;
    if (original->rlim_max < (rlim_t)needed)
        strata_die(STRATA_EXIT_FAILURE,
                   "%d PEs need %d open files, and the limit is %d; raise ulimit -n or lower -np",
                   pes, needed, (int)original->rlim_max);
    setrlimit(RLIMIT_NOFILE, &(struct rlimit){original->rlim_max, original->rlim_max});
}

int main(int argc, char **argv)
{
    static struct strata_launch launch;
    struct strata_options *options = &launch.options;
    /* SIGQUIT asks for a report. Ctrl-\ sends it to every process of the job, and they all inherit
     * this, whatever they are and however early it comes. A program can still set a handler. */
    signal(SIGQUIT, SIG_IGN);
    open_standard_streams();
    strata_options_parse(options, argv + (argc > 0));
    if (options->hostfile || options->host_lists.count) strata_hand_over(options);

    if (options->pes > STRATA_MAX_LOCAL_PES)
        strata_die(STRATA_EXIT_USAGE,
                   "one machine takes at most %d PEs, not %d; lower -np, or add hosts with --host",
                   STRATA_MAX_LOCAL_PES, options->pes);
    launch.path = strata_find_program(options->program[0]);
    strata_machine_load(&launch.machine);
    if (options->pes == 0) {
        int cores = strata_machine_cores(&launch.machine);
        options->pes = cores < STRATA_MAX_LOCAL_PES ? cores : STRATA_MAX_LOCAL_PES;
    }
    raise_file_limit(&launch.original_file_limit, options->pes);

    strata_front_split(&launch.front);
    /* libpmix's threads are still running, so no exit handler may. */
    _exit(strata_supervise(&launch));
}
