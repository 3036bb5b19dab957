/* The region of the program's global and static variables. */
#ifndef STRATA_CORE_GLOBALS_H
#define STRATA_CORE_GLOBALS_H

/* Moves the data, if need be, before the library starts any thread. */
void strata_globals_prepare(void);

/* Collective. */
void strata_globals_open(void);
void strata_globals_close(void);

#endif
