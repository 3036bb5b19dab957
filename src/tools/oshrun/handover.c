/* Translates oshrun's options for prterun, mpirun or srun, and starts that launcher. */
#include "tools/oshrun/handover.h"

#include "hangs/sighting.h"
#include "tools/oshrun/escort.h"
#include "tools/oshrun/hosts.h"
#include "tools/oshrun/program.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define ADD(command, ...) strata_words_add_all((command), (char *[]){__VA_ARGS__, NULL})

/* Holds the id of a process that has handed over, to catch a launcher that is oshrun again. */
#define HANDED_OVER "STRATA_HANDED_OVER"

/* oshrun keeps the timeout. The launcher's comes this much later, in case oshrun cannot. */
enum { BACKSTOP_SECONDS = 30 };

enum dialect { PRTERUN, MPIRUN, SRUN, DIALECTS };
static const char *const launchers[DIALECTS] = {"prterun", "mpirun", "srun"};

static struct strata_words choose_launcher(void)
{
    struct strata_words command = {0};
    const char *setting = getenv("SHMEM_LAUNCHER");
    if (setting) strata_words_split(&command, strata_format("%s", setting));
    for (int i = 0; i < DIALECTS && command.count == 0; i++) {
        char *path = strata_search_path(launchers[i]);
        if (path) strata_words_add(&command, path);
    }
    if (command.count == 0)
        strata_die(STRATA_EXIT_NOT_FOUND,
                   "a job on other hosts needs prterun, mpirun or srun, and none is on PATH; "
                   "install one, or name it in SHMEM_LAUNCHER");
    return command;
}

/* Looks at every word, since the launcher may follow a prefix such as env or salloc. */
static enum dialect dialect_of(const struct strata_words *command)
{
    for (size_t word = 0; word < command->count; word++)
        for (enum dialect dialect = 0; dialect < DIALECTS; dialect++)
            if (strata_starts_with(strata_base_name(command->items[word]), launchers[dialect]))
                return dialect;
    return MPIRUN;
}

/* "a:2,b:1", or with one mention for each PE, "a,a,b". */
static char *list_hosts(const struct strata_hosts *hosts, bool with_counts)
{
    char *text;
    size_t length;
    FILE *list = open_memstream(&text, &length);
    if (!list) strata_die(STRATA_EXIT_FAILURE, "out of memory");
    for (const struct strata_host *host = hosts->items; host < hosts->items + hosts->count;
         host++) {
        if (with_counts) fprintf(list, "%s:%d,", host->name, host->pes);
        for (int pe = 0; !with_counts && pe < host->pes; pe++)
            fprintf(list, "%s,", host->name);
    }
    if (fclose(list) != 0) strata_die(STRATA_EXIT_FAILURE, "out of memory");
    text[length - 1] = '\0';
    return text;
}

static long backstop(double seconds)
{
    long whole = (long)seconds;
    return whole + ((double)whole < seconds) + BACKSTOP_SECONDS;
}

static bool must_reach_pes(const char *name, const struct strata_options *options)
{
    for (size_t i = 0; i < options->exported.count; i++)
        if (strcmp(name, options->exported.items[i]) == 0) return true;
    return strata_starts_with(name, "SHMEM_") || strata_starts_with(name, "SMA_") ||
           strcmp(name, STRATA_ESCORTED_VARIABLE) == 0;
}

/* By name only: values stay out of process listings, and need no quoting. */
static void add_exports(struct strata_words *command, const struct strata_options *options)
{
    for (char **entry = environ; *entry; entry++) {
        char *name = strata_format("%.*s", (int)strcspn(*entry, "="), *entry);
        if (must_reach_pes(name, options))
            ADD(command, "-x", name);
        else
            free(name);
    }
}

/* Open MPI passes on only a few signals unless it is given more. */
static void have_signal_forwarded(const char *variable)
{
    const char *others = getenv(variable);
    if (others &&
        (strstr(others, "URG") || strcmp(others, "none") == 0 || strcmp(others, "all") == 0))
        return;
    setenv(variable, others && *others ? strata_format("%s,SIGURG", others) : "SIGURG", 1);
}

static void translate_for_open_mpi(struct strata_words *command, enum dialect dialect,
                                   const struct strata_options *options,
                                   const struct strata_hosts *hosts)
{
    for (char **word = options->program; *word; word++)
        if (strcmp(*word, ":") == 0)
            strata_die(STRATA_EXIT_USAGE,
                       "%s would take the argument ':' as the start of another program; pass it "
                       "from a script",
                       launchers[dialect]);

    ADD(command, "-np", strata_format("%d", hosts->pes), "--host", list_hosts(hosts, true));
    if (options->binding == STRATA_BIND_CORE) ADD(command, "--bind-to", "core:overload-allowed");
    if (options->binding == STRATA_BIND_NONE) ADD(command, "--bind-to", "none");
    if (options->report_bindings && dialect == PRTERUN) ADD(command, "--display", "bind");
    if (options->report_bindings && dialect == MPIRUN) ADD(command, "--report-bindings");
    if (options->tag_output && dialect == PRTERUN) ADD(command, "--output", "tag");
    if (options->tag_output && dialect == MPIRUN) ADD(command, "--tag-output");
    if (options->timeout > 0)
        ADD(command, "--timeout", strata_format("%ld", backstop(options->timeout)));
    if (geteuid() == 0) ADD(command, "--allow-run-as-root");
    add_exports(command, options);
    have_signal_forwarded("OMPI_MCA_ess_base_forward_signals");
}

static bool mentions(const struct strata_words *command, const char *option)
{
    for (size_t i = 0; i < command->count; i++)
        if (strata_starts_with(command->items[i], option)) return true;
    return false;
}

static void translate_for_slurm(struct strata_words *command, const struct strata_options *options,
                                const struct strata_hosts *hosts)
{
    /* A site may need a particular plug-in, such as pmix_v4. */
    if (!mentions(command, "--mpi")) ADD(command, "--mpi=pmix");
    ADD(command, strata_format("--ntasks=%d", hosts->pes), "--distribution=arbitrary",
        strata_format("--nodelist=%s", list_hosts(hosts, false)), "--export=ALL", "--input=0",
        "--kill-on-bad-exit=1");

    const char *report = options->report_bindings ? "verbose," : "";
    if (options->binding != STRATA_BIND_SHARE)
        ADD(command, strata_format("--cpu-bind=%s%s", report,
                                   options->binding == STRATA_BIND_CORE ? "cores" : "none"));
    else if (options->report_bindings)
        ADD(command, "--cpu-bind=verbose");
    if (options->tag_output) ADD(command, "--label");
    if (options->timeout > 0) /* Slurm counts whole minutes */
        ADD(command, strata_format("--time=%ld", (backstop(options->timeout) + 59) / 60));
}

void strata_hand_over(const struct strata_options *options)
{
    struct strata_hosts hosts = strata_hosts_plan(options);
    struct strata_words command = choose_launcher();

    const char *earlier = getenv(HANDED_OVER);
    if (earlier && strtol(earlier, NULL, 10) == getpid())
        strata_die(STRATA_EXIT_USAGE, "the launcher leads back to oshrun; set SHMEM_LAUNCHER to "
                                      "prterun, mpirun or srun");

    setenv(STRATA_ESCORTED_VARIABLE, "1", 1);
    enum dialect dialect = dialect_of(&command);
    if (dialect == SRUN)
        translate_for_slurm(&command, options, &hosts);
    else
        translate_for_open_mpi(&command, dialect, options, &hosts);
    strata_words_add_all(&command, options->program);

    strata_escort_split(&(struct strata_escort){hosts.pes, options->timeout, dialect == SRUN});
    setenv(HANDED_OVER, strata_format("%d", (int)getpid()), 1);
    execvp(command.items[0], command.items);
    strata_die(strata_exec_status(errno), "cannot run the launcher %s: %s; check SHMEM_LAUNCHER",
               command.items[0], strerror(errno));
}
