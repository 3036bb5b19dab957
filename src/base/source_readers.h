/* The two ways to read a file's debugging information. One thread at a time may use them. */
#ifndef STRATA_BASE_SOURCE_READERS_H
#define STRATA_BASE_SOURCE_READERS_H

#include "base/path.h"
#include "base/source.h"

#include <stdio.h>
#include <string.h>

/* `address` is the file's own, and lies inside the calling instruction. Each gives a line or else a
 * function, or fails. */
bool strata_source_by_libdw(const char *path, uintptr_t address, struct strata_source *source);
size_t strata_source_inliners_by_libdw(const char *path, uintptr_t address,
                                       struct strata_source *sources, size_t limit);
bool strata_source_by_addr2line(const char *path, uintptr_t address, struct strata_source *source);

/* The C++ overloads are inlined into their callers, whose line is the one that matters. */
static inline bool strata_source_is_ours(const char *path)
{
    return strstr(path, "shmem/overloads.h") != NULL;
}

static inline bool strata_source_set_line(struct strata_source *source, const char *path, long line)
{
    if (line > 0)
        snprintf(source->text, sizeof source->text, "%.74s:%ld", strata_base_name(path), line);
    return line > 0;
}

#endif
