/* Finding the program to run. */
#ifndef STRATA_OSHRUN_PROGRAM_H
#define STRATA_OSHRUN_PROGRAM_H

/* Returns the first executable file of this name on PATH, or NULL. */
char *strata_search_path(const char *name);

/* Looks on PATH and then in the current folder. Exits with a message if there is nothing to run. */
char *strata_find_program(const char *name);

#endif
