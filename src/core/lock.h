/* Locks that PEs get in the order in which they ask. */
#ifndef STRATA_CORE_LOCK_H
#define STRATA_CORE_LOCK_H

#include <stdbool.h>

void strata_lock_set(const char *routine, long *lock);
bool strata_lock_try(const char *routine, long *lock);
void strata_lock_clear(const char *routine, long *lock);

#endif
