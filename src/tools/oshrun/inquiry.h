/* Asks the PEs of another launcher's job what they wait for, and makes one report of what their
 * nodes answer. */
#ifndef STRATA_OSHRUN_INQUIRY_H
#define STRATA_OSHRUN_INQUIRY_H

#include <stdbool.h>

void strata_inquiry_open(int pes, bool is_under_slurm);

void strata_inquiry_request(void);
bool strata_inquiry_is_pending(void);

/* Takes a marked line of the launcher's errors, without its newline. */
void strata_inquiry_hear(char *line);

/* Does what is due. Returns a report for the caller to print and free, or NULL. */
char *strata_inquiry_advance(void);
double strata_inquiry_deadline(void);

#endif
