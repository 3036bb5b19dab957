/* scontrol lists each step with the host and process of its srun, by which ours is known. */
#include "tools/oshrun/slurm.h"

#include "tools/common/tool.h"
#include "tools/oshrun/descendants.h"
#include "tools/oshrun/system.h"

#include <fcntl.h>
#include <limits.h>
#include <signal.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

static struct {
    char id[64]; /* empty until it is found */
    time_t start;
} step;

/* Returns 0 if it cannot be started. */
static pid_t start(char *const command[], int output)
{
    posix_spawn_file_actions_t actions;
    posix_spawnattr_t attributes;
    sigset_t none;
    sigemptyset(&none);
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setsigmask(&attributes, &none);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK);
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
    posix_spawn_file_actions_adddup2(&actions, output, STDOUT_FILENO);
    pid_t id;
    int error = posix_spawnp(&id, command[0], &actions, &attributes, command, environ);
    posix_spawn_file_actions_destroy(&actions);
    posix_spawnattr_destroy(&attributes);
    return error ? 0 : id;
}

static bool succeeds(pid_t id)
{
    int status;
    return id > 0 && waitpid(id, &status, 0) == id && status == 0;
}

/* The last, since a step's name comes earlier and may hold anything. */
static const char *last_field(const char *line, const char *name)
{
    const char *value = NULL;
    for (const char *at = line; (at = strstr(at, name)); at++)
        value = at + strlen(name);
    return value;
}

/* "host:pid", where the host may be given with its domain or without. */
static bool is_our_srun(const char *srun)
{
    char host[HOST_NAME_MAX + 1] = "";
    gethostname(host, sizeof host - 1);
    size_t length = strcspn(host, ".");
    const char *colon = strchr(srun, ':');
    return colon && strcspn(srun, ".:") == length && strncasecmp(srun, host, length) == 0 &&
           strata_descendants_include((pid_t)strtol(colon + 1, NULL, 10));
}

static void read_step(const char *line)
{
    const char *srun = last_field(line, " SrunHost:Pid="), *began = strstr(line, " StartTime=");
    if (!strata_starts_with(line, "StepId=") || !srun || !began || !is_our_srun(srun)) return;
    const char *id = line + strlen("StepId=");
    size_t length = strspn(id, "0123456789._+");
    if (id[length] != ' ') return; /* such as 12.TBD, a step that is pending */
    snprintf(step.id, sizeof step.id, "%.*s", (int)length, id);
    step.start = (time_t)strtoll(began + strlen(" StartTime="), NULL, 10);
}

static bool find_step(void)
{
    if (step.id[0]) return true;
    int ends[2];
    strata_must(pipe2(ends, O_CLOEXEC), "open a pipe");
    setenv("SLURM_TIME_FORMAT", "%s", 1);
    /* Outside an allocation the job's ID is not known, and NULL then asks for every step. */
    pid_t id =
        start((char *[]){"scontrol", "--oneliner", "show", "step", getenv("SLURM_JOB_ID"), NULL},
              ends[1]);
    close(ends[1]);
    FILE *steps = fdopen(ends[0], "r");
    if (!steps) strata_die(STRATA_EXIT_FAILURE, "out of memory");
    char *line = NULL;
    for (size_t size = 0; getline(&line, &size, steps) > 0;)
        read_step(line);
    free(line);
    fclose(steps);
    succeeds(id);
    return step.id[0] != '\0';
}

double strata_slurm_step_age(void)
{
    if (!find_step()) return -1;
    double age = difftime(time(NULL), step.start);
    return age > 0 ? age : 0;
}

const char *strata_slurm_signal_step(const char *signal_name)
{
    if (!find_step()) return "scontrol shows no step of this job, which may still be in the queue";
    char *option = strata_format("--signal=%s", signal_name);
    bool is_sent = succeeds(start((char *[]){"scancel", option, step.id, NULL}, STDERR_FILENO));
    free(option);
    return is_sent ? NULL : "scancel failed, or is not on PATH";
}
