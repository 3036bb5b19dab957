/* Where the PEs' standard output and error go, and oshrun's own messages during a job. */
#ifndef STRATA_OSHRUN_OUTPUT_H
#define STRATA_OSHRUN_OUTPUT_H

#include "tools/common/tool.h"

void strata_output_start(int pes, bool tag_lines);

/* Gives a PE's standard output and error, which the caller closes. */
void strata_output_open(int pe, int *out, int *err);

/* Prints one line on standard error, between the PEs' lines and without waiting for a reader. */
void strata_say(const char *format, ...) STRATA_PRINTF(1, 2);

/* The same for finished lines, from any thread. */
void strata_say_lines(const char *lines);

/* To be called once the PEs have gone. The descriptor is readable when there may be news for
 * strata_output_is_written. */
int strata_output_finish(void);
bool strata_output_is_written(void);

/* Whether the PEs' output has nowhere to go, so that writing gives them SIGPIPE. */
bool strata_output_is_broken(void);

/* The errno of a failed write of the PEs' output, or 0. A reader that left is no failure. */
int strata_output_error(void);

#endif
