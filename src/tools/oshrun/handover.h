/* Jobs of several machines, which another launcher runs. */
#ifndef STRATA_OSHRUN_HANDOVER_H
#define STRATA_OSHRUN_HANDOVER_H

#include "tools/oshrun/options.h"

_Noreturn void strata_hand_over(const struct strata_options *options);

#endif
