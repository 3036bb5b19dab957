/* The notice boards of a job on this machine, and the report that is drawn from them. */
#ifndef STRATA_OSHRUN_BOARDS_H
#define STRATA_OSHRUN_BOARDS_H

#include <stdbool.h>
#include <sys/types.h>

/* Puts their path in the environment. */
void strata_boards_open(int pes);

void strata_boards_note_start(int pe, pid_t id);
void strata_boards_note_exit(int pe, int wait_status);

/* Prints what the PEs wait for. That takes a moment, so it is done by a thread. */
void strata_boards_report(void);
bool strata_boards_are_reporting(void);

#endif
