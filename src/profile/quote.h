/* Writes the program's names so that they stay text. A byte that is not UTF-8 is spelled \xNN. */
#ifndef STRATA_PROFILE_QUOTE_H
#define STRATA_PROFILE_QUOTE_H

#include <stdio.h>

/* A JSON string, with its quotes, that is also safe inside an HTML script element. */
void strata_quote_json(FILE *out, const char *text);

/* Control characters, which could steer a terminal, are spelled too. */
void strata_quote_for_terminal(FILE *out, const char *text);

#endif
