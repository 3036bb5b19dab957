/* Starts one PE, with its streams, processors and environment in place before the program runs. */
#include "tools/oshrun/spawn.h"

#include "tools/oshrun/output.h"
#include "tools/oshrun/server.h"
#include "tools/oshrun/system.h"

#include <errno.h>
#include <fcntl.h>
#include <hwloc/glibc-sched.h>
#include <sched.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <unistd.h>

/* Prepared beforehand, since the child of a threaded process may only make system calls. */
struct child {
    pid_t parent;
    int streams[3];
    cpu_set_t *processors;
    size_t processors_size;
    char **environment;
};

static void choose_processors(struct child *child, const struct strata_launch *launch, int pe)
{
    const struct strata_options *options = &launch->options;
    hwloc_bitmap_t set = strata_binding_of(&launch->machine, options->binding, pe, options->pes);
    if (options->report_bindings) {
        char list[200];
        hwloc_bitmap_list_snprintf(list, sizeof list, set);
        strata_say("PE %d runs on processors %s", pe, list);
    }
    if (!hwloc_bitmap_isequal(set, launch->machine.allowed)) {
        child->processors_size = CPU_ALLOC_SIZE(hwloc_bitmap_last(set) + 1);
        child->processors = strata_resize(NULL, child->processors_size);
        hwloc_cpuset_to_glibc_sched_affinity(launch->machine.topology, set, child->processors,
                                             child->processors_size);
    }
    hwloc_bitmap_free(set);
}

/* Returns only on failure. */
static void become_pe(const struct child *child, const struct strata_launch *launch)
{
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    if (getppid() != child->parent) _exit(STRATA_EXIT_FAILURE);

    for (int stream = 0; stream < 3; stream++)
        if (dup2(child->streams[stream], stream) < 0) return;
    /* Where binding is forbidden, the program is still right without it. */
    if (child->processors) sched_setaffinity(0, child->processors_size, child->processors);
    setrlimit(RLIMIT_NOFILE, &launch->original_file_limit);
    sigprocmask(SIG_SETMASK, &launch->front.original_mask, NULL);
    execve(launch->path, launch->options.program, child->environment);
}

pid_t strata_spawn(const struct strata_launch *launch, int pe)
{
    struct child child = {.parent = getpid(), .environment = strata_server_environment(pe)};
    choose_processors(&child, launch, pe);
    /* PE 0 gets the real thing, so a terminal stays a terminal and unread input stays unread. */
    int input =
        pe == 0 ? fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0) : open("/dev/null", O_RDONLY | O_CLOEXEC);
    child.streams[0] = strata_must(input, "open a PE's input");
    strata_output_open(pe, &child.streams[1], &child.streams[2]);

    /* A successful exec closes this pipe; a failed one sends its errno. */
    int verdict[2];
    strata_must(pipe2(verdict, O_CLOEXEC), "open a pipe");
    pid_t id = fork();
    if (id == 0) {
        become_pe(&child, launch);
        int cause = errno;
        _exit(write(verdict[1], &cause, sizeof cause) < 0 ? STRATA_EXIT_CANNOT_RUN : 0);
    }
    int error = errno;
    close(verdict[1]);
    if (id > 0 && read(verdict[0], &error, sizeof error) > 0) id = -1;
    close(verdict[0]);

    for (int stream = 0; stream < 3; stream++)
        close(child.streams[stream]);
    free(child.processors);
    strata_server_free_environment(child.environment);
    errno = error;
    return id;
}
