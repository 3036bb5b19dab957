/* Reads lines with binutils' addr2line, for machines that lack libdw. */
#include "base/source_readers.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <spawn.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

/* Returns the child's output, or NULL. With no environment it loads none of the program's preloaded
 * libraries, asks no debuginfod server, and does not translate. */
static FILE *start(const char *path, uintptr_t address, pid_t *child)
{
    char number[24];
    snprintf(number, sizeof number, "0x%lx", (unsigned long)address);
    char *arguments[] = {"addr2line", "--functions", "--inlines", "-e", (char *)path, number, NULL};
    char *environment[] = {NULL};
    int ends[2];
    if (pipe2(ends, O_CLOEXEC) != 0) return NULL;
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, ends[1], STDOUT_FILENO);
    posix_spawn_file_actions_addopen(&actions, STDERR_FILENO, "/dev/null", O_WRONLY, 0);
    int error = posix_spawnp(child, arguments[0], &actions, NULL, arguments, environment);
    posix_spawn_file_actions_destroy(&actions);
    close(ends[1]);
    FILE *output = error ? NULL : fdopen(ends[0], "r");
    if (!output) close(ends[0]);
    return output;
}

/* Each frame, from the innermost, is a function's line and a line "PATH:NUMBER". */
static bool read_frames(FILE *output, uintptr_t address, struct strata_source *source)
{
    char function[PATH_MAX], place[PATH_MAX];
    bool has_line = false;
    while (fgets(function, sizeof function, output) && fgets(place, sizeof place, output)) {
        char *colon = strrchr(place, ':');
        if (!colon) break;
        *colon = '\0';
        if (strata_source_set_line(source, place, strtol(colon + 1, NULL, 10))) {
            has_line = true;
            if (strata_source_is_ours(place)) continue;
        } else if (!has_line && function[0] != '?') {
            function[strcspn(function, "\n")] = '\0';
            snprintf(source->text, sizeof source->text, "%.70s at 0x%lx", function,
                     (unsigned long)address);
            return true;
        }
        break;
    }
    return has_line;
}

bool strata_source_by_addr2line(const char *path, uintptr_t address, struct strata_source *source)
{
    pid_t child;
    FILE *output = start(path, address, &child);
    if (!output) return false;
    bool found = read_frames(output, address, source);
    fclose(output);
    while (waitpid(child, NULL, 0) < 0 && errno == EINTR) {
    }
    return found;
}
