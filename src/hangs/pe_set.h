/* Sets of PEs, as a flag for each PE of the job and as text: "0-2,5,8,10,...,62". */
#ifndef STRATA_HANGS_PE_SET_H
#define STRATA_HANGS_PE_SET_H

#include <stdbool.h>
#include <stdio.h>

int strata_pe_set_size(const bool *set, int pe_count);

void strata_pe_set_print(FILE *out, const bool *set, int pe_count);

/* Adds to the set. It stops at anything that strata_pe_set_print would not have written. */
void strata_pe_set_parse(const char *text, bool *set, int pe_count);

#endif
