/* Adds this job's settings and heaps to what info.c says of the machine. */
#include "core/introduction.h"

#include "base/settings.h"
#include "config.h"
#include "core/info.h"
#include "core/partitions.h"

#include <shmem/setup.h>

static void describe_heaps(void)
{
    puts("Heaps on PE 0:");
    for (int id = 0; id < SHMEM_MAX_PARTITIONS; id++) {
        const struct shmem_space *space = strata_partition_space(id);
        /* An unset partition 1 is another name for partition 0. */
        if (!space || (id == 1 && space == strata_partition_space(0))) continue;
        strata_info_heap(stdout, id, space == strata_default_space, "", &space->config,
                         space->placed_because.text);
    }
}

void strata_introduce(void)
{
    strata_settings_suggest();
    if (strata_settings.version || strata_settings.info)
        printf("%s (OpenSHMEM %d.%d)\n", PACKAGE_STRING, SHMEM_MAJOR_VERSION, SHMEM_MINOR_VERSION);
    if (strata_settings.info) {
        strata_settings_describe(stdout);
        strata_info_machine(stdout, NULL);
        describe_heaps();
    }
    fflush(stdout);
}
