/* Starting PEs. */
#ifndef STRATA_OSHRUN_SPAWN_H
#define STRATA_OSHRUN_SPAWN_H

#include "tools/oshrun/binding.h"
#include "tools/oshrun/front.h"

#include <sys/resource.h>

/* What is settled before the first PE starts. */
struct strata_launch {
    struct strata_options options;
    const char *path;
    struct strata_machine machine;
    struct strata_front front;
    struct rlimit original_file_limit;
};

/* Returns once the program is running, or -1 with errno set. */
pid_t strata_spawn(const struct strata_launch *launch, int pe);

#endif
