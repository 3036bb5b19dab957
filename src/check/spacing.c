/* Keeps blocks apart in the default heap, in space and in time. Otherwise an index that is one too
 * high names the next block, and a stale pointer names the next allocation, and both look right.
 * Other spaces, small heaps and huge blocks are often sized to fit exactly, and are left alone.
 * Every PE makes the same calls here, and so keeps the same layout. */
#include "check/checks.h"

#include "core/extent_tree.h"

enum { GAP = 64, HELD_BLOCKS = 256, HELD_FRACTION = 256, HUGE_FRACTION = 16 };

/* Freed blocks that the allocator does not hand out yet, oldest first. They do not count as used.
 */
static struct {
    size_t offsets[HELD_BLOCKS];
    size_t first, count, bytes;
} held;

static struct strata_allocation leaving; /* the block that is being freed or resized */

static struct shmem_space *spaced_heap(const struct strata_call *call)
{
    struct shmem_space *heap = strata_default_space;
    bool is_large = heap->allocator.capacity >= STRATA_SMALLEST_SPACED_HEAP;
    return call->space == SHMEM_SPACE_DEFAULT && is_large ? heap : NULL;
}

static void release_oldest(struct strata_allocator *allocator)
{
    struct strata_allocation block;
    strata_allocator_find(allocator, held.offsets[held.first], &block);
    allocator->used += block.size;
    strata_allocator_release(allocator, held.offsets[held.first]);
    held.first = (held.first + 1) % HELD_BLOCKS;
    held.count--;
    held.bytes -= block.size;
}

/* After a page that is aligned to a page, a gap would take another. */
static bool is_gap_cheap(size_t size, size_t alignment)
{
    return alignment <= GAP || (-size & (alignment - 1)) >= GAP;
}

static void make_room(struct strata_call *call, struct strata_allocator *allocator)
{
    size_t alignment = call->kind == STRATA_CALL_ALLOCATE ? (size_t)call->arguments[0] : 0;
    size_t ample = strata_sum(strata_sum(call->size, alignment), GAP + 2 * STRATA_CACHE_LINE);
    bool is_huge = call->size >= allocator->capacity / HUGE_FRACTION;
    while (held.count > 0 && (is_huge || strata_allocator_largest_free(allocator) < ample))
        release_oldest(allocator);
    if (!is_huge && is_gap_cheap(call->size, alignment) &&
        strata_allocator_largest_free(allocator) >= ample)
        call->gap = GAP;
}

void strata_check_spacing_enter(struct strata_call *call)
{
    struct shmem_space *heap = spaced_heap(call);
    if (!heap) return;
    pthread_mutex_lock(&heap->allocator_lock);
    if (call->size != 0) make_room(call, &heap->allocator);
    if (call->source)
        strata_allocator_find(&heap->allocator,
                              strata_extent_offset(&heap->region->extent, call->source), &leaving);
    pthread_mutex_unlock(&heap->allocator_lock);
}

/* A resized block may have stayed, or have moved to a place that overlaps its old one. */
static bool has_left(const struct strata_call *call, const struct shmem_space *heap)
{
    if (call->size == 0) return true;
    struct strata_allocation moved;
    return strata_allocator_find(&heap->allocator,
                                 strata_extent_offset(&heap->region->extent, call->result),
                                 &moved) &&
           !strata_extents_overlap((struct strata_extent){call->result, moved.size},
                                   (struct strata_extent){(char *)call->source, leaving.size});
}

static void hold(struct strata_allocator *allocator, size_t offset, size_t budget)
{
    while (held.count == HELD_BLOCKS || held.bytes + leaving.size > budget)
        release_oldest(allocator);
    strata_allocator_restore(allocator, offset, leaving);
    allocator->used -= leaving.size;
    held.offsets[(held.first + held.count++) % HELD_BLOCKS] = offset;
    held.bytes += leaving.size;
}

void strata_check_spacing_leave(const struct strata_call *call)
{
    struct shmem_space *heap = spaced_heap(call);
    size_t budget = heap ? heap->allocator.capacity / HELD_FRACTION : 0;
    if (!heap || !call->source || leaving.size > budget) return;
    size_t offset = strata_extent_offset(&heap->region->extent, call->source);
    pthread_mutex_lock(&heap->allocator_lock);
    if (has_left(call, heap)) hold(&heap->allocator, offset, budget);
    pthread_mutex_unlock(&heap->allocator_lock);
}

void strata_check_spacing_close(void)
{
    held.count = held.bytes = 0;
}
