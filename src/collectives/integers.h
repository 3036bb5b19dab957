/* The reductions that a network may be able to do. */
#ifndef STRATA_COLLECTIVES_INTEGERS_H
#define STRATA_COLLECTIVES_INTEGERS_H

#include "core/offload.h"

/* NULL for a product, and for anything but integers. */
const struct strata_integer_reduction *strata_integer_reduction_of(strata_combine_fn *combine);

#endif
