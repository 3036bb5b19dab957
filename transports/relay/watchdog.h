/* Ends the job when a peer is lost. */
#ifndef STRATA_TRANSPORTS_RELAY_WATCHDOG_H
#define STRATA_TRANSPORTS_RELAY_WATCHDOG_H

enum { STRATA_WATCHDOG_TICK_MS = 100 };

void strata_watchdog_start(void);
void strata_watchdog_retire(void);
void strata_watchdog_tick(void);

/* The fabric's callback. */
void strata_watchdog_failed(void *port, int pe, const char *cause);

/* For a connection that cannot even be started. */
_Noreturn void strata_watchdog_unreachable(int pe, const char *cause);

#endif
