/* Finds the program once, before any PE starts, so that a mistake draws one message. */
#include "tools/oshrun/program.h"

#include "tools/common/tool.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

char *strata_search_path(const char *name)
{
    const char *folders = getenv("PATH");
    if (!folders) folders = "/usr/local/bin:/usr/bin:/bin";
    for (;; folders++) {
        int length = (int)strcspn(folders, ":");
        char *path = strata_format("%.*s/%s", length ? length : 1, length ? folders : ".", name);
        struct stat about;
        if (stat(path, &about) == 0 && S_ISREG(about.st_mode) && access(path, X_OK) == 0)
            return path;
        free(path);
        folders += length;
        if (!*folders) return NULL;
    }
}

char *strata_find_program(const char *name)
{
    bool is_bare = !strchr(name, '/');
    char *path = is_bare ? strata_search_path(name) : NULL;
    if (path) return path;

    path = strata_format("%s%s", is_bare ? "./" : "", name);
    struct stat about;
    if (!*name || stat(path, &about) != 0) {
        if (is_bare)
            strata_die(STRATA_EXIT_NOT_FOUND,
                       "cannot run '%s': it is not on PATH or in this folder; give its path", name);
        strata_die(strata_exec_status(errno), "cannot run '%s': %s; check the path", name,
                   strerror(errno));
    }
    if (S_ISDIR(about.st_mode))
        strata_die(STRATA_EXIT_CANNOT_RUN, "cannot run '%s': it is a folder; name a program", name);
    if (access(path, X_OK) != 0)
        strata_die(STRATA_EXIT_CANNOT_RUN,
                   "cannot run '%s': it is not executable; build it with oshcc, or use chmod +x",
                   name);
    return path;
}
