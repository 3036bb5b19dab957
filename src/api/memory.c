/* Entry points that allocate: in the default heap, in a space and in a partition. */
#include "api/define.h"
#include "core/heap.h"
#include "core/partitions.h"

struct request {
    size_t size;
    size_t alignment;
    enum strata_contents contents;
    long hints;
};

SHARED void *allocate(shmem_space_t space, struct request request)
{
    const char *routine = strata_note.routine;
    STRATA_WATCH(STRATA_CALL_ALLOCATE, .space = space, .size = request.size,
                 .arguments = {(long)request.alignment, request.hints});
    if (watched.is_watched) request.size += watched.gap;
    /* Words that other PEs keep updating get cache lines of their own. */
    if (request.hints & (SHMEM_MALLOC_ATOMICS_REMOTE | SHMEM_MALLOC_SIGNAL_REMOTE)) {
        request.alignment = STRATA_CACHE_LINE;
        request.size = strata_max(request.size, strata_align_up(request.size, STRATA_CACHE_LINE));
    }
    return watched.result = strata_heap_allocate(routine, strata_space_of(routine, space),
                                                 request.size, request.alignment, request.contents);
}

SHARED void *resize(shmem_space_t space, void *block, size_t size)
{
    const char *routine = strata_note.routine;
    STRATA_WATCH(STRATA_CALL_RESIZE, .space = space, .source = block, .size = size);
    if (watched.is_watched) size += watched.gap;
    return watched.result =
               strata_heap_resize(routine, strata_space_of(routine, space), block, size);
}

SHARED void release(shmem_space_t space, void *block)
{
    const char *routine = strata_note.routine;
    STRATA_WATCH(STRATA_CALL_FREE, .space = space, .source = block);
    strata_heap_free(routine, strata_space_of(routine, space), block);
}

static struct request aligned(size_t size, size_t alignment)
{
    return (struct request){size, alignment, STRATA_AS_FOUND, 0};
}

static struct request zeroed(size_t count, size_t size)
{
    return (struct request){strata_product(count, size), 1, STRATA_ZEROED, 0};
}

static shmem_space_t home_of(const void *block)
{
    return strata_space_handle(strata_heap_for(strata_note.routine, block));
}

static shmem_space_t partition(int id)
{
    return strata_space_handle(strata_partition_for_allocation(strata_note.routine, id));
}

#define DEFINE_HEAP(malloc_name, align_name, realloc_name, free_name)          \
    API(void *, malloc_name, (size_t size))                                    \
    {                                                                          \
        return NOTED(allocate(SHMEM_SPACE_DEFAULT, aligned(size, 1)));         \
    }                                                                          \
    API(void *, align_name, (size_t alignment, size_t size))                   \
    {                                                                          \
        return NOTED(allocate(SHMEM_SPACE_DEFAULT, aligned(size, alignment))); \
    }                                                                          \
    API(void *, realloc_name, (void *ptr, size_t size))                        \
    {                                                                          \
        return NOTED(resize(home_of(ptr), ptr, size));                         \
    }                                                                          \
    API(void, free_name, (void *ptr))                                          \
    {                                                                          \
        if (ptr) NOTED(release(home_of(ptr), ptr));                            \
    }
DEFINE_HEAP(shmem_malloc, shmem_align, shmem_realloc, shmem_free)
DEFINE_HEAP(shmalloc, shmemalign, shrealloc, shfree)

API(void *, shmem_calloc, (size_t count, size_t size))
{
    return NOTED(allocate(SHMEM_SPACE_DEFAULT, zeroed(count, size)));
}

API(void *, shmem_malloc_with_hints, (size_t size, long hints))
{
    return NOTED(allocate(SHMEM_SPACE_DEFAULT, (struct request){size, 1, STRATA_AS_FOUND, hints}));
}

API(void *, shmem_space_malloc, (shmem_space_t space, size_t size))
{
    return NOTED(allocate(space, aligned(size, 1)));
}

API(void *, shmem_space_calloc, (shmem_space_t space, size_t count, size_t size))
{
    return NOTED(allocate(space, zeroed(count, size)));
}

API(void *, shmem_space_align, (shmem_space_t space, size_t alignment, size_t size))
{
    return NOTED(allocate(space, aligned(size, alignment)));
}

API(void *, shmem_space_realloc, (shmem_space_t space, void *ptr, size_t size))
{
    return NOTED(resize(space, ptr, size));
}

API(void, shmem_space_free, (shmem_space_t space, void *ptr))
{
    NOTED(release(space, ptr));
}

/* With no space, a size of 0 leaves the partition's reason for shmemx_space_error. */
static void *allocate_in_partition(int id, size_t size, size_t alignment)
{
    shmem_space_t space = partition(id);
    return allocate(space, aligned(space ? size : 0, alignment));
}

API(void *, shmem_partition_malloc, (size_t size, int partition_id))
{
    return NOTED(allocate_in_partition(partition_id, size, 1));
}

API(void *, shmem_partition_align, (size_t alignment, size_t size, int partition_id))
{
    return NOTED(allocate_in_partition(partition_id, size, alignment));
}
