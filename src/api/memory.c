/* Entry points that allocate: in the default heap, in a space and in a partition. */
#include "api/define.h"
#include "core/heap.h"
#include "core/partitions.h"

static void *allocate(const char *routine, shmem_space_t space, size_t size, size_t alignment)
{
    return strata_heap_allocate(routine, strata_space_of(routine, space), size, alignment,
                                STRATA_AS_FOUND);
}

static void *allocate_zeroed(const char *routine, shmem_space_t space, size_t count, size_t size)
{
    return strata_heap_allocate(routine, strata_space_of(routine, space),
                                strata_product(count, size), 1, STRATA_ZEROED);
}

static void *allocate_in_partition(const char *routine, int id, size_t size, size_t alignment)
{
    struct shmem_space *space = strata_partition_for_allocation(routine, id);
    return space ? allocate(routine, space, size, alignment) : NULL;
}

#define DEFINE_HEAP(malloc_name, align_name, realloc_name, free_name)                 \
    API(void *, malloc_name, (size_t size))                                           \
    {                                                                                 \
        return allocate(ROUTINE, SHMEM_SPACE_DEFAULT, size, 1);                       \
    }                                                                                 \
    API(void *, align_name, (size_t alignment, size_t size))                          \
    {                                                                                 \
        return allocate(ROUTINE, SHMEM_SPACE_DEFAULT, size, alignment);               \
    }                                                                                 \
    API(void *, realloc_name, (void *ptr, size_t size))                               \
    {                                                                                 \
        return strata_heap_resize(ROUTINE, strata_heap_for(ROUTINE, ptr), ptr, size); \
    }                                                                                 \
    API(void, free_name, (void *ptr))                                                 \
    {                                                                                 \
        if (ptr) strata_heap_free(ROUTINE, strata_heap_for(ROUTINE, ptr), ptr);       \
    }
DEFINE_HEAP(shmem_malloc, shmem_align, shmem_realloc, shmem_free)
DEFINE_HEAP(shmalloc, shmemalign, shrealloc, shfree)

API(void *, shmem_calloc, (size_t count, size_t size))
{
    return allocate_zeroed(ROUTINE, SHMEM_SPACE_DEFAULT, count, size);
}

/* Words that other PEs keep updating get cache lines of their own. */
API(void *, shmem_malloc_with_hints, (size_t size, long hints))
{
    bool is_contended = (hints & (SHMEM_MALLOC_ATOMICS_REMOTE | SHMEM_MALLOC_SIGNAL_REMOTE)) != 0;
    size_t alignment = is_contended ? STRATA_CACHE_LINE : 1;
    return allocate(ROUTINE, SHMEM_SPACE_DEFAULT,
                    strata_max(size, strata_align_up(size, alignment)), alignment);
}

API(void *, shmem_space_malloc, (shmem_space_t space, size_t size))
{
    return allocate(ROUTINE, space, size, 1);
}

API(void *, shmem_space_calloc, (shmem_space_t space, size_t count, size_t size))
{
    return allocate_zeroed(ROUTINE, space, count, size);
}

API(void *, shmem_space_align, (shmem_space_t space, size_t alignment, size_t size))
{
    return allocate(ROUTINE, space, size, alignment);
}

API(void *, shmem_space_realloc, (shmem_space_t space, void *ptr, size_t size))
{
    return strata_heap_resize(ROUTINE, strata_space_of(ROUTINE, space), ptr, size);
}

API(void, shmem_space_free, (shmem_space_t space, void *ptr))
{
    strata_heap_free(ROUTINE, strata_space_of(ROUTINE, space), ptr);
}

API(void *, shmem_partition_malloc, (size_t size, int partition_id))
{
    return allocate_in_partition(ROUTINE, partition_id, size, 1);
}

API(void *, shmem_partition_align, (size_t alignment, size_t size, int partition_id))
{
    return allocate_in_partition(ROUTINE, partition_id, size, alignment);
}
