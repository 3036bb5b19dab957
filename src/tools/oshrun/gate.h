/* Decides which connections reach the PMIx server, and when. */
#ifndef STRATA_OSHRUN_GATE_H
#define STRATA_OSHRUN_GATE_H

void strata_gate_start(int pes);
void strata_gate_note_connect(int pe);
void strata_gate_note_finalize(int pe);

#endif
