/* Remembers the spaces that were destroyed last, to explain a stale handle or address. */
#include "check/checks.h"

enum { GRAVES = 256 };

struct grave {
    const struct shmem_space *handle;
    struct strata_extent extent;
    struct strata_origin destroyed;
};

static struct grave graves[GRAVES];
static size_t grave_count;        /* the latest is at this, less one, modulo GRAVES */
static uintptr_t lowest, highest; /* bound them all, which spares most addresses the search */
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

static void bury(const struct strata_call *call, const struct shmem_space *space)
{
    const struct strata_extent extent = space->region->extent;
    strata_check_locks_forget(extent);
    strata_check_unsynchronised_forget(space);
    pthread_mutex_lock(&lock);
    graves[grave_count++ % GRAVES] = (struct grave){space, extent, call->origin};
    uintptr_t start = (uintptr_t)extent.base, end = start + extent.size;
    __atomic_store_n(&lowest, grave_count == 1 ? start : strata_min(lowest, start),
                     __ATOMIC_RELAXED);
    __atomic_store_n(&highest, strata_max(highest, end), __ATOMIC_RELAXED);
    pthread_mutex_unlock(&lock);
}

static bool find(const struct shmem_space *handle, const void *address,
                 struct strata_origin *destroyed)
{
    bool found = false;
    pthread_mutex_lock(&lock);
    for (size_t age = 1; !found && age <= strata_min(grave_count, GRAVES); age++) {
        const struct grave *grave = &graves[(grave_count - age) % GRAVES];
        found = handle ? grave->handle == handle
                       : strata_extent_offset(&grave->extent, address) < grave->extent.size;
        if (found) *destroyed = grave->destroyed;
    }
    pthread_mutex_unlock(&lock);
    return found;
}

void strata_check_space(const struct strata_call *call)
{
    struct strata_origin destroyed;
    if (call->space == SHMEM_SPACE_DEFAULT) return;
    /* Only a handle that has been seen before is safe to follow. */
    if (find(call->space, NULL, &destroyed) && !call->space->region)
        strata_fatal(call->origin.routine,
                     "the space was destroyed by %s; destroy it after its last use",
                     STRATA_CALLED(destroyed));
    if (call->kind != STRATA_CALL_SPACE_DESTROY) return;
    const struct shmem_space *space = strata_space_of(call->origin.routine, call->space);
    if (!space->is_partition) bury(call, space);
}

bool strata_check_grave_at(const void *address, struct strata_origin *destroyed)
{
    return (uintptr_t)address >= __atomic_load_n(&lowest, __ATOMIC_RELAXED) &&
           (uintptr_t)address < __atomic_load_n(&highest, __ATOMIC_RELAXED) &&
           find(NULL, address, destroyed);
}

void strata_check_spaces_close(void)
{
    grave_count = lowest = highest = 0;
}
