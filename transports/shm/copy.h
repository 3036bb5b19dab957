/* Long copies, by the strategy that suits this CPU. */
#ifndef STRATA_TRANSPORTS_SHM_COPY_H
#define STRATA_TRANSPORTS_SHM_COPY_H

#include "base/util.h"

enum { STRATA_LONG_COPY = 2048 };

enum strata_copy_strategy {
    STRATA_COPY_BY_LIBC,
    STRATA_COPY_BY_VECTORS,
    STRATA_COPY_PAST_CACHE /* for more than the cache can hold */
};

bool strata_copy_can_use(enum strata_copy_strategy strategy);

/* Both take STRATA_LONG_COPY bytes or more, which may overlap. The stores are then ordered by the
 * same fences as any others. */
void strata_copy_long(void *dest, const void *source, size_t size);
void strata_copy_by(enum strata_copy_strategy strategy, void *dest, const void *source,
                    size_t size);

#endif
