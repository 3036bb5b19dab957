/* The report on a job that may have hung: first where the PEs are, then what each waits for. */
#ifndef STRATA_HANGS_REPORT_H
#define STRATA_HANGS_REPORT_H

#include "hangs/sighting.h"

/* Every line starts with the speaker's name. A PE with no sighting is taken to be on another node.
 * The caller frees the text, which is NULL if memory has run out. */
char *strata_hang_report(const struct strata_sightings *seen, int pe_count, const char *speaker);

#endif
