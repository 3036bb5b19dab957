/* Finds the installed headers and library from where this executable is, so that a tree still
 * works after it is staged or moved. */
#include "tools/common/tool.h"
#include "tools/oshcc/oshcc.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* Returns the length of the path component at *path, after moving past any separators. */
static size_t next_component(const char **path)
{
    while (**path == '/' || strata_starts_with(*path, "./"))
        ++*path;
    return strcspn(*path, "/");
}

/* Takes the way from the configured bindir to `target`, but starts at the real executable. */
static char *relocate(const char *target)
{
    char *here = realpath("/proc/self/exe", NULL);
    if (!here) return NULL;

    const char *bindir = STRATA_BINDIR;
    size_t length;
    while ((length = next_component(&bindir)) && length == next_component(&target) &&
           memcmp(bindir, target, length) == 0) {
        bindir += length;
        target += length;
    }
    size_t steps_up = 1; /* the executable's own name */
    for (; (length = next_component(&bindir)); bindir += length)
        steps_up++;
    for (char *slash; steps_up > 0 && (slash = strrchr(here, '/')); steps_up--)
        *slash = '\0';

    next_component(&target);
    char *folder = strata_format("%s/%s", here, target);
    free(here);
    return folder;
}

static bool holds(const char *folder, const char *file)
{
    char *path = strata_format("%s/%s", folder, file);
    bool found = access(path, F_OK) == 0;
    free(path);
    return found;
}

char *strata_installed_folder(const char *configured, const char *file)
{
    char *moved = relocate(configured);
    if (moved && holds(moved, file)) return moved;
    /* bindir may be a link that leads out of the tree. */
    if (holds(configured, file)) {
        free(moved);
        return strata_format("%s", configured);
    }
    /* Carrying on could build against another library's file of the same name. */
    strata_die(STRATA_EXIT_FAILURE,
               "%s is not in %s; move the installed tree as a whole, or install it again", file,
               moved ? moved : configured);
}
