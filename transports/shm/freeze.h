/* Holds off other threads' writes to the executable's data while that moves. */
#ifndef STRATA_TRANSPORTS_SHM_FREEZE_H
#define STRATA_TRANSPORTS_SHM_FREEZE_H

#include <signal.h>
#include <stdbool.h>

/* Blocks this thread's signals. With `other_threads`, also write-protects the data: a thread that
 * writes to it then waits in a SIGSEGV handler. The caller maps writable pages in its place. */
void strata_freeze(bool other_threads, sigset_t *saved);
void strata_thaw(const sigset_t *saved);

#endif
