/* Moves the executable's data onto shared memory, so that peers reach it as they reach a heap. The
 * data keeps its address and contents, and stays there. A child of fork gets a private copy. */
#ifndef STRATA_TRANSPORTS_SHM_GLOBALS_H
#define STRATA_TRANSPORTS_SHM_GLOBALS_H

#include "base/message.h"

/* Returns the file that holds the data, or -1. Usually it was moved when the library was loaded. */
int strata_shm_share_globals(struct strata_reason *why);

#endif
