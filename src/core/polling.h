/* Takes a loop of test routines that keep failing for the wait that it is. */
#ifndef STRATA_CORE_POLLING_H
#define STRATA_CORE_POLLING_H

/* A test routine calls one of these. About ten times a second the second returns how often it has
 * done so in this loop, and otherwise 0. */
void strata_polling_succeeded(void);
unsigned strata_polling_failed(void);

#endif
