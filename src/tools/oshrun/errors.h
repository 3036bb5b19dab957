/* Passes the launcher's standard error on unchanged, but for the lines that are meant for oshrun.
 */
#ifndef STRATA_OSHRUN_ERRORS_H
#define STRATA_OSHRUN_ERRORS_H

#include <stddef.h>

/* Marked lines go to strata_inquiry_hear. */
void strata_errors_pass(const char *text, size_t size);

/* At the end: writes out what had begun like a marked line. */
void strata_errors_finish(void);

/* Writes lines of oshrun's own. */
void strata_errors_insert(const char *lines);

#endif
