/* Prints any bytes as a JSON string. */
#ifndef STRATA_TOOLS_JSON_STRING_H
#define STRATA_TOOLS_JSON_STRING_H

/* To standard output, with its quotes. A byte that is not UTF-8 becomes U+FFFD. */
void strata_print_json_string(const char *string);

#endif
