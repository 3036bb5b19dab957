/* Checked mode: a tool that ends the job at the first call that breaks the rules. */
#ifndef STRATA_CHECK_CHECKER_H
#define STRATA_CHECK_CHECKER_H

#include "core/watch.h"

extern const struct strata_tool strata_checker;

#endif
