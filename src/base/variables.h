/* Finds variables in the symbol table of an executable or a shared library. */
#ifndef STRATA_BASE_VARIABLES_H
#define STRATA_BASE_VARIABLES_H

#include "base/util.h"

/* Addresses are the object's own, as nm prints them. */
struct strata_variable {
    uintptr_t start;
    size_t size;
    char name[160];
};

/* False where no symbol covers the address, as in a stripped file. `found` is then the stretch
 * around the address that has no name. Never fatal, and safe in any thread. */
bool strata_variable_at(const char *object, uintptr_t address, struct strata_variable *found);

#endif
