/* oshrun's command line. */
#ifndef STRATA_OSHRUN_OPTIONS_H
#define STRATA_OSHRUN_OPTIONS_H

#include "tools/common/tool.h"

enum { STRATA_MAX_LOCAL_PES = 256, STRATA_MAX_PES = 1 << 24 };

enum strata_binding { STRATA_BIND_SHARE, STRATA_BIND_CORE, STRATA_BIND_NONE };

struct strata_options {
    int pes; /* 0 when not given */
    enum strata_binding binding;
    double timeout; /* seconds; 0 for none */
    bool tag_output;
    bool report_bindings;
    struct strata_words exported;   /* names given to -x */
    struct strata_words host_lists; /* each --host */
    const char *hostfile;
    char **program;
};

/* Options that stand for variables are put straight into the environment. Exits on bad input. */
void strata_options_parse(struct strata_options *options, char **arguments);

/* Reads a whole number from 1 to STRATA_MAX_PES; returns 0 for any other text. */
int strata_parse_count(const char *text);

#endif
