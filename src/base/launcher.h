/* The PMIx client: who this PE is, and an exchange of values before the PEs can reach each other.
 * With no launcher the job is this process alone. */
#ifndef STRATA_BASE_LAUNCHER_H
#define STRATA_BASE_LAUNCHER_H

#include "base/message.h"

struct strata_launch {
    int rank;
    int size;
    int host_rank; /* among the PEs of this machine */
    int host_size;
    bool launched;
};

/* False too in a program that a PE has started, although that inherits the PE's environment. */
bool strata_launcher_is_present(void);

bool strata_launcher_is_oshrun(void);

struct strata_launch strata_launcher_connect(void);

/* For shmem_finalize, after which the program may connect again; and for exit. */
void strata_launcher_release(void);
void strata_launcher_disconnect(void);

/* What is published before strata_launcher_exchange, a collective, can be fetched after it. */
void strata_launcher_publish(const char *key, const void *value, size_t size);
void strata_launcher_exchange(void);

/* The caller frees the result. `size` may be NULL. */
void *strata_launcher_fetch(int rank, const char *key, size_t *size);

/* Fatal, for a fault that is found before the first exchange. */
_Noreturn void strata_launcher_refuse(const struct strata_launch *launch,
                                      const struct strata_reason *why);

/* Ends every PE. */
_Noreturn void strata_launcher_abort(int status);

#endif
