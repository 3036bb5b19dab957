/* Everything that the library says: fatal errors, warnings, debugging lines, and the reasons that
 * failing functions hand to their callers. */
#ifndef STRATA_BASE_MESSAGE_H
#define STRATA_BASE_MESSAGE_H

#include "base/util.h"

/* A sentence of the form "cause; remedy". It fits one message between PEs. */
struct strata_reason {
    char text[400];
};

/* Fills in the reason and returns false, for `return strata_refuse(...)`. */
bool strata_refuse(struct strata_reason *why, const char *format, ...) STRATA_PRINTF(2, 3);

/* Prints one line and ends the job. `routine` may be NULL. */
_Noreturn void strata_fatal(const char *routine, const char *format, ...) STRATA_PRINTF(2, 3)
    __attribute__((cold));

/* The same for an error that every PE has probably met: the others leave it to PE 0, or else to the
 * first PE of their machine. */
_Noreturn void strata_fatal_once(const char *routine, const char *format, ...) STRATA_PRINTF(2, 3);

void strata_warn(const char *routine, const char *format, ...) STRATA_PRINTF(2, 3);
void strata_debug(const char *format, ...) STRATA_PRINTF(1, 2);

/* Zeroed private memory. Running out is fatal. */
void *strata_allocate(size_t count, size_t size) __attribute__((malloc, returns_nonnull));

/* What start-up learns bit by bit. */
struct strata_messages {
    int pe;               /* negative: ask the launcher's environment */
    bool follows_on_host; /* another PE comes first on this machine */
    bool debug;
    int failure_status;
    uint32_t *first_error;       /* shared by a node's PEs, so that only one of them speaks */
    void (*end_job)(int status); /* NULL: just exit */
    /* If set, it gives what follows the routine's name in a fatal error. */
    void (*name_caller)(char *text, size_t size);
};
extern struct strata_messages strata_messages;

#endif
