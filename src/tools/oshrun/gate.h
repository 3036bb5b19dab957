/* Decides which connections reach the PMIx server, and when. */
#ifndef STRATA_OSHRUN_GATE_H
#define STRATA_OSHRUN_GATE_H

#include <stdbool.h>

void strata_gate_start(int pes);
void strata_gate_note_connect(int pe);
void strata_gate_note_finalize(int pe);

/* Whether every connection got to the end of its greeting. */
bool strata_gate_all_greeted(void);

#endif
