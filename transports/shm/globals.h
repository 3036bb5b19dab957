/* Moves the executable's data onto shared memory, so that peers reach it as they reach a heap. A
 * child of fork gets a private copy. */
#ifndef STRATA_TRANSPORTS_SHM_GLOBALS_H
#define STRATA_TRANSPORTS_SHM_GLOBALS_H

#include "base/message.h"

/* The data keeps its address and contents, and stays where it is put after shmem_finalize. */
bool strata_shm_share_globals(uint64_t file_offset, bool other_threads, struct strata_reason *why);

#endif
