/* The region of the program's global and static variables. */
#ifndef STRATA_CORE_GLOBALS_H
#define STRATA_CORE_GLOBALS_H

#include <stdbool.h>

/* Collective. `other_threads` says whether the program has started any. */
void strata_globals_open(bool other_threads);
void strata_globals_close(void);

#endif
