/* The library's own threads. */
#ifndef STRATA_BASE_THREAD_H
#define STRATA_BASE_THREAD_H

#include <pthread.h>

/* The thread takes none of the program's signals. Failure is fatal. */
pthread_t strata_thread_start(const char *name, void *(*run)(void *), void *argument);

#endif
