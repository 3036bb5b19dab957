/* Wraps the allocator in the checks and barriers that the API promises. */
#include "core/heap.h"

#include "core/context.h"
#include "core/exchange.h"
#include "core/exhaustion.h"
#include "core/incoherent.h"
#include "core/persist.h"

/* Only collective calls change such a space, one at a time, so they read it without its lock. */
static bool has_barriers(const struct shmem_space *space)
{
    return !(space->config.flags & SHMEM_SPACE_NO_SYNC);
}

/* The allocator's records are private, so work on them alone can overlap the barrier. */
static void barrier_during(const char *routine, const struct shmem_space *space,
                           struct strata_task task)
{
    if (!has_barriers(space)) {
        if (task.run) task.run(task.argument);
        return;
    }
    space->team->routine = routine;
    strata_contexts_complete_for_barrier();
    strata_team_sync_during(space->team, task);
}

static void barrier(const char *routine, const struct shmem_space *space)
{
    barrier_during(routine, space, (struct strata_task){0});
}

/* A core dump holds the slice as far as it has ever been allocated. */
static void note_reach(struct shmem_space *space, size_t end)
{
    if (end <= space->dumped) return;
    size_t page_size = space->config.pgsize;
    space->dumped = strata_align_up(strata_min(end + STRATA_MIB, space->config.size), page_size);
    strata_shm_keep_in_dumps(space->region, space->dumped);
}

/* A flat space is one memory, which its first member fills for all. */
static bool fills_blocks(const struct shmem_space *space)
{
    return !space->region->is_flat || space->team->rank == 0;
}

/* A block changes hands clean: a dirty line would later overwrite another host's put. */
static void flush(const struct shmem_space *space, const char *address, size_t size)
{
    if (space->region->is_incoherent) strata_lines_invalidate(address, size);
}

/* Copies `source`, or with NULL writes zeros. */
static void fill(const struct shmem_space *space, char *address, const char *source, size_t size)
{
    if (!fills_blocks(space)) return;
    flush(space, address, size);
    if (source) flush(space, source, size);
    if (source)
        memmove(address, source, size);
    else
        memset(address, 0, size);
    if (space->region->is_incoherent) strata_lines_write_back(address, size);
}

/* The root follows its block, and ends with it. */
static void move_root(struct shmem_space *space, size_t from, size_t old_size, size_t to,
                      size_t new_size)
{
    size_t inside = space->root - from;
    if (inside < old_size) space->root = inside < new_size ? to + inside : STRATA_NO_OFFSET;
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

struct request {
    const char *routine;
    struct shmem_space *space;
    size_t size;
    size_t alignment;
    char *address;
};

static void take(void *argument)
{
    struct request *request = argument;
    struct shmem_space *space = request->space;
    pthread_mutex_lock(&space->allocator_lock);
    size_t offset = strata_allocator_take(&space->allocator, request->size, request->alignment);
    if (offset == STRATA_NO_OFFSET) {
        strata_exhaustion_explain(request->routine, space, request->size, request->alignment);
    } else {
        note_reach(space, offset + request->size);
        request->address = space->region->extent.base + offset;
    }
    pthread_mutex_unlock(&space->allocator_lock);
}

static void release(void *argument)
{
    const struct request *request = argument;
    struct shmem_space *space = request->space;
    size_t offset = strata_extent_offset(&space->region->extent, request->address);
    pthread_mutex_lock(&space->allocator_lock);
    strata_allocator_release(&space->allocator, offset);
    move_root(space, offset, request->size, 0, 0);
    pthread_mutex_unlock(&space->allocator_lock);
}

/* A warning must be out before the barrier lets another PE end the job. */
static bool may_fail(const struct request *request)
{
    const struct shmem_space *space = request->space;
    return has_barriers(space) && strata_sum(request->size, request->alignment) >
                                      strata_allocator_largest_free(&space->allocator);
}

void *strata_heap_allocate(const char *routine, struct shmem_space *space, size_t size,
                           size_t alignment, enum strata_contents contents)
{
    if (size == 0 || !can_allocate(space, alignment)) return NULL;
    if (space->config.name) {
        space->team->routine = routine;
        if (!strata_space_reserve_record(space, strata_space_error())) return NULL;
    }
    struct request request = {routine, space, size, alignment, NULL};
    if (contents != STRATA_ZEROED && !may_fail(&request)) {
        barrier_during(routine, space, (struct strata_task){take, &request});
        return request.address;
    }
    take(&request);
    bool is_zeroed = request.address && contents == STRATA_ZEROED;
    if (is_zeroed) fill(space, request.address, NULL, size);
    barrier(routine, space);
    if (is_zeroed && !fills_blocks(space)) flush(space, request.address, size);
    return request.address;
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
    if (!has_barriers(space)) pthread_mutex_lock(&space->allocator_lock);
    bool found = strata_allocator_find(
        &space->allocator, strata_extent_offset(&space->region->extent, address), &block);
    if (!has_barriers(space)) pthread_mutex_unlock(&space->allocator_lock);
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
    struct strata_allocation block = find_block(routine, space, address);
    struct request request = {routine, space, block.size, block.alignment, address};
    flush(space, address, block.size);
    barrier_during(routine, space, (struct strata_task){release, &request});
}

void *strata_heap_resize(const char *routine, struct shmem_space *space, void *address, size_t size)
{
    if (!address) return strata_heap_allocate(routine, space, size, 1, STRATA_AS_FOUND);
    if (size == 0) {
        strata_heap_free(routine, space, address);
        return NULL;
    }
    struct strata_allocation old = find_block(routine, space, address);
    flush(space, address, old.size);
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
    if (moved) {
        note_reach(space, offset + size);
        move_root(space, strata_extent_offset(extent, address), old.size, offset, size);
    } else {
        strata_exhaustion_explain(routine, space, size, alignment);
    }
    size_t copied = moved && moved != address ? strata_min(old.size, size) : 0;
    if (copied != 0) fill(space, moved, address, copied);
    pthread_mutex_unlock(&space->allocator_lock);
    barrier(routine, space);
    if (!fills_blocks(space)) flush(space, moved, copied);
    return moved;
}

struct shmem_space *strata_heap_for(const char *routine, const void *address)
{
    strata_job_require(routine);
    struct shmem_space *space = strata_space_holding(address);
    return space ? space : strata_default_space;
}
