/* Names a space by the first that it has of a role, a number, a name and a size. */
#include "core/space_name.h"

#include "base/text.h"
#include "core/partitions.h"

struct strata_reason strata_space_name(const struct shmem_space *space)
{
    struct strata_reason name;
    int id = strata_partition_id(space);
    if (space == strata_default_space)
        strata_refuse(&name, "the default heap");
    else if (id >= 0)
        strata_refuse(&name, "partition %d", id);
    else if (space->config.name)
        strata_refuse(&name, "the space \"%s\"", space->config.name);
    else
        strata_refuse(&name, "the %s space", STRATA_SIZE(space->config.size));
    return name;
}

struct strata_reason strata_space_name_here(const struct shmem_space *space)
{
    struct strata_reason name = strata_space_name(space);
    if (strata_partition_id(space) < 0 && !space->config.name)
        strata_refuse(&name, "%s with handle %p", name.text, (const void *)space);
    return name;
}
