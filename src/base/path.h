/* The parts of a file's path. */
#ifndef STRATA_BASE_PATH_H
#define STRATA_BASE_PATH_H

#include <string.h>

/* What follows the last slash. It points into `path`. */
static inline const char *strata_base_name(const char *path)
{
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

#endif
