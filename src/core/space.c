/* The pool of spaces. Its memory is never freed, so a stale handle draws a message, not a crash. */
#include "core/space.h"

#include "core/batch.h"
#include "core/errands.h"
#include "core/fam.h"
#include "core/window.h"

#include <sys/mman.h>

struct shmem_space *strata_default_space;

/* The program's spaces, then the partitions. */
static struct shmem_space pool[STRATA_MAX_SPACES + SHMEM_MAX_PARTITIONS];
static pthread_mutex_t pool_lock = PTHREAD_MUTEX_INITIALIZER;

struct strata_reason *strata_space_error(void)
{
    static _Thread_local struct strata_reason last;
    return &last;
}

struct shmem_space *strata_space_of(const char *routine, shmem_space_t handle)
{
    strata_job_require(routine);
    if (handle == SHMEM_SPACE_DEFAULT) return strata_default_space;
    if (handle != SHMEM_SPACE_INVALID && !(STRATA_IS_ENTRY(pool, handle) && handle->region))
        strata_fatal(routine, "the space is destroyed or was never created; pass a live one");
    return handle;
}

shmem_space_t strata_space_handle(struct shmem_space *space)
{
    return space && space == strata_default_space ? SHMEM_SPACE_DEFAULT : space;
}

struct shmem_space *strata_space_holding(const void *address)
{
    const struct strata_region *region = strata_region_of(strata_lookup(address));
    return region ? region->space : NULL;
}

struct shmem_space *strata_space_next(const struct shmem_space *previous)
{
    for (struct shmem_space *space = previous ? pool + (previous - pool) + 1 : pool;
         space < pool + STRATA_COUNT(pool); space++)
        if (space->region && space->region->space == space) return space;
    return NULL;
}

struct shmem_space *strata_space_mapping(const void *address)
{
    for (struct shmem_space *space = pool; space < pool + STRATA_COUNT(pool); space++) {
        const struct strata_region *region = space->region;
        /* A FAM space is zeroed before it is published, which is the first touch of its memory. */
        if (region && (region->space == space || space->fam) &&
            strata_extent_offset(&region->mapping, address) < region->mapping.size)
            return space;
    }
    return NULL;
}

struct shmem_space *strata_space_claim(bool is_partition, struct strata_reason *why)
{
    /* Going round puts off the reuse of a destroyed space's handle. */
    static size_t next;
    struct shmem_space *space = NULL;
    pthread_mutex_lock(&pool_lock);
    for (size_t tries = 0;
         !space && tries < (is_partition ? SHMEM_MAX_PARTITIONS : STRATA_MAX_SPACES); tries++) {
        size_t index = is_partition ? STRATA_MAX_SPACES + tries : next++ % STRATA_MAX_SPACES;
        if (!pool[index].in_use) space = &pool[index];
    }
    if (space)
        *space = (struct shmem_space){.in_use = true,
                                      .is_partition = is_partition,
                                      .root = STRATA_NO_OFFSET,
                                      .allocator_lock = PTHREAD_MUTEX_INITIALIZER};
    pthread_mutex_unlock(&pool_lock);
    if (!space)
        strata_refuse(why, "a PE can hold %d spaces and has reached that limit; destroy some",
                      STRATA_MAX_SPACES);
    return space;
}

void strata_space_drop_region(struct shmem_space *space)
{
    struct strata_region *region = space->region;
    strata_batches_drain();
    if (strata_space_holding(region->extent.base) == space) strata_lookup_remove(&region->extent);
    strata_window_close(region);
    if (space->fam) strata_fam_retire(space);
    /* Unmapping alone would leave the pages in the node's file. */
    if (space->slice.file_offset != 0 && !region->is_on_card)
        madvise(region->extent.base, strata_align_up(region->extent.size, space->config.pgsize),
                MADV_REMOVE);
    space->region = NULL;
    space->slice = (struct strata_shm_slice){0};
    strata_region_destroy(region);
}

void strata_space_release(struct shmem_space *space)
{
    if (space->region) strata_space_drop_region(space);
    if (space->fam) strata_fam_release(space);
    if (space->team) strata_team_release(space->team);
    strata_allocator_clear(&space->allocator);
    pthread_mutex_lock(&pool_lock);
    *space = (struct shmem_space){0};
    pthread_mutex_unlock(&pool_lock);
}

void strata_spaces_close(void)
{
    strata_errands_close();
    for (size_t i = 0; i < STRATA_COUNT(pool); i++)
        if (pool[i].in_use) strata_space_release(&pool[i]);
    strata_default_space = NULL;
}
