/* Names the place in the program to which a call returns. */
#ifndef STRATA_BASE_SOURCE_H
#define STRATA_BASE_SOURCE_H

#include "base/util.h"

/* "app.c:41". Without debugging information it is "solve+0x1d", and without symbols "app+0x11d9".
 * The names are the program's own, and may hold any character. */
struct strata_source {
    char text[96];
};

/* An address as it means the same to another process. */
struct strata_code {
    const char *object; /* a path; NULL if nothing loaded holds the address */
    uintptr_t address;  /* in the object */
};

/* Reads no file. The program's own path is under /proc, and lasts as long as this process. */
struct strata_code strata_code_of(const void *return_address);

/* The same for the byte at an address, where a return address stands for the byte before it. */
static inline struct strata_code strata_code_at(const void *address)
{
    return strata_code_of((const char *)address + 1);
}

/* These two are for any thread, but not for a signal handler, and are never fatal. The first call
 * for an object reads it. The second function remembers its answers. */
struct strata_source strata_source_in(struct strata_code code);
struct strata_source strata_source_of(const void *return_address);

/* The lines at which the call's function was inlined, from the innermost outwards. Returns how
 * many; none without libdw. */
size_t strata_source_inliners(struct strata_code code, struct strata_source *sources, size_t limit);

/* Valid to the end of the full expression. */
#define STRATA_SOURCE(return_address) (strata_source_of(return_address).text)

#endif
