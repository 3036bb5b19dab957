/* Finds the job's processes by their ancestry in /proc. A process group would not do: a child can
 * leave one, and PEs have to stay in the shell's group to use the terminal. */
#include "tools/oshrun/descendants.h"

#include "hangs/task.h"
#include "tools/common/tool.h"

#include <dirent.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

struct process {
    pid_t id, parent;
};

static struct process *earlier_processes;
static size_t earlier_count;

/* 0 if the process has gone. */
static pid_t parent_of(pid_t id)
{
    return strata_task_read(id, id).parent;
}

bool strata_descendants_include(pid_t id)
{
    while (id > 1 && (id = parent_of(id)) != getpid())
        continue;
    return id == getpid();
}

static size_t list_processes(struct process **list)
{
    size_t count = 0, capacity = 0;
    DIR *folder = opendir("/proc");
    if (!folder) return 0;
    for (struct dirent *entry; (entry = readdir(folder));) {
        pid_t id = (pid_t)strtol(entry->d_name, NULL, 10);
        if (id <= 0) continue;
        if (count == capacity) {
            capacity = 2 * capacity + 256;
            *list = strata_resize(*list, capacity * sizeof **list);
        }
        (*list)[count++] = (struct process){id, parent_of(id)};
    }
    closedir(folder);
    return count;
}

void strata_descendants_adopt(void)
{
    siginfo_t unused;
    bool has_children = waitid(P_ALL, 0, &unused, WEXITED | WNOHANG | WNOWAIT) == 0;
    earlier_count = has_children ? list_processes(&earlier_processes) : 0;
    prctl(PR_SET_CHILD_SUBREAPER, 1);
}

static bool was_here_before(const struct process *process)
{
    for (size_t i = 0; i < earlier_count; i++)
        if (earlier_processes[i].id == process->id &&
            earlier_processes[i].parent == process->parent)
            return true;
    return false;
}

int strata_descendants_signal(int signal_number, pid_t spared)
{
    struct process *list = NULL;
    size_t count = list_processes(&list);

    /* A breadth-first search that gathers what it finds at the front of the list. */
    size_t found = 0, visited = 0;
    for (pid_t parent = getpid();; parent = list[visited++].id) {
        for (size_t i = found; i < count; i++) {
            if (list[i].parent != parent || list[i].id == spared || was_here_before(&list[i]))
                continue;
            struct process child = list[i];
            list[i] = list[found];
            list[found++] = child;
        }
        if (visited == found) break;
    }

    int sent = 0;
    for (size_t i = 0; i < found; i++)
        sent += kill(list[i].id, signal_number) == 0;
    free(list);
    return sent;
}

void strata_descendants_destroy(void)
{
    /* This stops short of a process that we may not signal, such as one run by sudo. */
    while (strata_descendants_signal(SIGKILL, 0) > 0) {
        nanosleep(&(struct timespec){.tv_nsec = 5000000}, NULL);
        pid_t reaped;
        while ((reaped = waitpid(-1, NULL, WNOHANG)) > 0)
            continue;
        if (reaped < 0) return;
    }
}
