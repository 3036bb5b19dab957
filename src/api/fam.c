/* Entry points for spaces in fabric-attached memory. */
#include "api/define.h"
#include "core/incoherent.h"
#include "core/persist.h"

/* NULL, with the reason noted, unless this PE owns a slice. */
static struct shmem_space *owned(const char *routine, shmem_space_t handle)
{
    struct shmem_space *space = strata_space_of(routine, handle);
    if (space && space->team) return space;
    strata_refuse(
        strata_space_error(), "%s",
        space ? "this PE is attached to the space and owns no slice; call this on the owners"
              : "the space is SHMEM_SPACE_INVALID; pass a live one");
    return NULL;
}

static struct shmem_space *enter(const char *routine, shmem_space_t handle)
{
    struct shmem_space *space = owned(routine, handle);
    if (space) space->team->routine = routine;
    return space;
}

API(int, shmemx_space_persist, (shmem_space_t space))
{
    WATCH(STRATA_CALL_SPACE_PERSIST, .space = space);
    struct shmem_space *found = enter(ROUTINE, space);
    return !found || !strata_space_persist(found, strata_space_error());
}

API(int, shmemx_space_set_root, (shmem_space_t space, void *ptr))
{
    WATCH(STRATA_CALL_SPACE_PERSIST, .space = space, .source = ptr);
    struct shmem_space *found = enter(ROUTINE, space);
    return !found || !strata_space_set_root(found, ptr, strata_space_error());
}

API(void *, shmemx_space_root, (shmem_space_t space))
{
    WATCH(STRATA_CALL_QUERY, .space = space);
    const struct shmem_space *found = owned(ROUTINE, space);
    return found && found->root != STRATA_NO_OFFSET ? found->region->extent.base + found->root
                                                    : NULL;
}

/* One instruction does the work of both, and never loses a store. */
API(void, shmemx_space_publish, (const void *ptr, size_t size))
{
    WATCH(STRATA_CALL_QUERY);
    strata_job_require(ROUTINE);
    strata_incoherent_flush(ROUTINE, ptr, size);
}

API(void, shmemx_space_refresh, (const void *ptr, size_t size))
{
    WATCH(STRATA_CALL_QUERY);
    strata_job_require(ROUTINE);
    strata_incoherent_flush(ROUTINE, ptr, size);
}
