/* Says why an allocation failed, without flooding a program that probes for room. */
#ifndef STRATA_CORE_EXHAUSTION_H
#define STRATA_CORE_EXHAUSTION_H

#include "core/space.h"

/* Sets the thread's space error, and may warn. The caller holds the space's allocator lock. */
void strata_exhaustion_explain(const char *routine, struct shmem_space *space, size_t size,
                               size_t alignment);

/* For a program that is ending in failure: the last such failure, if it drew no warning. */
void strata_exhaustion_recall(void);

#endif
