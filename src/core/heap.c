/* Wraps the allocator in the checks and barriers that the API promises. */
#include "core/heap.h"

#include "core/context.h"
#include "core/exchange.h"

static void barrier(const char *routine, const struct shmem_space *space)
{
    if (space->config.flags & SHMEM_SPACE_NO_SYNC) return;
    space->team->routine = routine;
    strata_ctx_complete(&strata_default_ctx);
    strata_team_sync(space->team);
}

static void explain_full(const char *routine, struct shmem_space *space, size_t size)
{
    strata_refuse(
        strata_space_error(),
        "%s does not fit in a space of %s whose largest free block is %s; free some or %s",
        STRATA_SIZE(size), STRATA_SIZE(space->allocator.capacity),
        STRATA_SIZE(strata_allocator_largest_free(&space->allocator)),
        space == strata_default_space ? "raise SHMEM_SYMMETRIC_SIZE" : "make the space larger");
    strata_debug("%s: %s", routine, strata_space_error()->text);
}

/* A core dump holds the slice as far as it has ever been allocated. */
static void note_reach(struct shmem_space *space, size_t end)
{
    if (end <= space->dumped) return;
    size_t page_size = space->config.pgsize;
    space->dumped = strata_align_up(strata_min(end + STRATA_MIB, space->config.size), page_size);
    strata_shm_keep_in_dumps(space->region, space->dumped);
}

static bool can_allocate(const struct shmem_space *space, size_t alignment)
{
    struct strata_reason *why = strata_space_error();
    if (!space) return strata_refuse(why, "the space is SHMEM_SPACE_INVALID; pass a live one");
    if (!space->team)
        return strata_refuse(
            why, "this PE is attached to the space and owns no slice; allocate on the owners");
    /* Slices start on a granule, so a larger alignment could not hold on every PE. */
    if (!strata_is_power_of_two(alignment) || alignment > STRATA_GRANULE)
        return strata_refuse(why, "an alignment of %zu is refused; use a power of two up to 1 GiB",
                             alignment);
    return true;
}

void *strata_heap_allocate(const char *routine, struct shmem_space *space, size_t size,
                           size_t alignment, enum strata_contents contents)
{
    if (size == 0 || !can_allocate(space, alignment)) return NULL;
    pthread_mutex_lock(&space->allocator_lock);
    size_t offset = strata_allocator_take(&space->allocator, size, alignment);
    if (offset == STRATA_NO_OFFSET)
        explain_full(routine, space, size);
    else
        note_reach(space, offset + size);
    pthread_mutex_unlock(&space->allocator_lock);

    char *address = offset == STRATA_NO_OFFSET ? NULL : space->region->extent.base + offset;
    if (address && contents == STRATA_ZEROED) memset(address, 0, size);
    barrier(routine, space);
    return address;
}

/* Checked before any barrier, so that one PE's mistake is reported instead of hanging the rest. */
static struct strata_allocation find_block(const char *routine, struct shmem_space *space,
                                           const void *address)
{
    struct strata_allocation block;
    if (!space || strata_space_holding(address) != space)
        strata_fatal(routine, "address %p is not in %s; pass what the allocation routine returned",
                     address, strata_space_holding(address) ? "this space" : "any live space");
    if (!space->team)
        strata_fatal(routine,
                     "this PE is attached to the space and owns no slice; free on the owners");
    pthread_mutex_lock(&space->allocator_lock);
    bool found = strata_allocator_find(
        &space->allocator, strata_extent_offset(&space->region->extent, address), &block);
    pthread_mutex_unlock(&space->allocator_lock);
    if (!found)
        strata_fatal(routine,
                     "address %p is already freed or does not start a block; free each allocation "
                     "once, by the pointer that was returned",
                     address);
    return block;
}

void strata_heap_free(const char *routine, struct shmem_space *space, void *address)
{
    if (!address) return;
    find_block(routine, space, address);
    barrier(routine, space);
    pthread_mutex_lock(&space->allocator_lock);
    strata_allocator_release(&space->allocator,
                             strata_extent_offset(&space->region->extent, address));
    pthread_mutex_unlock(&space->allocator_lock);
}

void *strata_heap_resize(const char *routine, struct shmem_space *space, void *address, size_t size)
{
    if (!address) return strata_heap_allocate(routine, space, size, 1, STRATA_AS_FOUND);
    if (size == 0) {
        strata_heap_free(routine, space, address);
        return NULL;
    }
    struct strata_allocation old = find_block(routine, space, address);
    barrier(routine, space);

    /* A hint gives a block its own cache lines, and is kept. Larger alignments need not be. */
    size_t alignment = strata_min(old.alignment, STRATA_CACHE_LINE);
    if (size <= old.size)
        size = strata_min(strata_align_up(size, alignment), old.size);
    else if (size <= space->allocator.capacity)
        size = strata_align_up(size, alignment);
    const struct strata_extent *extent = &space->region->extent;
    pthread_mutex_lock(&space->allocator_lock);
    size_t offset = strata_allocator_resize(&space->allocator,
                                            strata_extent_offset(extent, address), size, alignment);
    char *moved = offset == STRATA_NO_OFFSET ? NULL : extent->base + offset;
    if (moved)
        note_reach(space, offset + size);
    else
        explain_full(routine, space, size);
    if (moved && moved != address) memmove(moved, address, strata_min(old.size, size));
    pthread_mutex_unlock(&space->allocator_lock);
    barrier(routine, space);
    return moved;
}

struct shmem_space *strata_heap_for(const char *routine, const void *address)
{
    strata_job_require(routine);
    struct shmem_space *space = strata_space_holding(address);
    return space ? space : strata_default_space;
}
