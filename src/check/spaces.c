/* Remembers the spaces that were destroyed last, to explain a stale handle or address. */
#include "check/checks.h"

#include "base/system.h"

#include <sys/mman.h>

enum { GRAVES = 256, STOPPERS = 16 };

struct grave {
    const struct shmem_space *handle;
    struct strata_extent extent;
    struct strata_origin destroyed;
};

static struct grave graves[GRAVES];
static size_t grave_count;        /* the latest is at this, less one, modulo GRAVES */
static uintptr_t lowest, highest; /* bound them all, which spares most addresses the search */
static void *stoppers[STOPPERS];
static size_t stopper_count;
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

static bool find(const struct shmem_space *handle, const void *address, struct grave *match)
{
    bool found = false;
    pthread_mutex_lock(&lock);
    for (size_t age = 1; !found && age <= strata_min(grave_count, GRAVES); age++) {
        const struct grave *grave = &graves[(grave_count - age) % GRAVES];
        found = handle ? grave->handle == handle
                       : strata_extent_offset(&grave->extent, address) < grave->extent.size;
        if (found) *match = *grave;
    }
    pthread_mutex_unlock(&lock);
    return found;
}

void strata_check_space(const struct strata_call *call)
{
    struct grave grave;
    if (call->space == SHMEM_SPACE_DEFAULT) return;
    /* Only a handle that has been seen before is safe to follow. */
    if (find(call->space, NULL, &grave) && !call->space->region)
        strata_fatal(call->origin.routine,
                     "the space was destroyed by %s; destroy it after its last use",
                     STRATA_CALLED(grave.destroyed));
    if (call->kind != STRATA_CALL_SPACE_DESTROY) return;
    const struct shmem_space *space = strata_space_of(call->origin.routine, call->space);
    if (!space->is_partition) bury(call, space);
}

static void replace_stopper(void **stopper, void *page)
{
    if (*stopper) munmap(*stopper, strata_system_page_size());
    *stopper = page;
}

/* The next space would get the same addresses, and a stale pointer would name one of its blocks.
 * A slice is put only where the page before it is free too, so one page there is enough. */
void strata_check_space_gone(const struct strata_call *call)
{
    struct grave grave;
    if (!call->space || !find(call->space, NULL, &grave)) return;
    size_t size = strata_system_page_size();
    void *page = mmap((void *)((uintptr_t)grave.extent.base - size), size, PROT_NONE,
                      MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    pthread_mutex_lock(&lock);
    replace_stopper(&stoppers[stopper_count++ % STOPPERS], page == MAP_FAILED ? NULL : page);
    pthread_mutex_unlock(&lock);
}

bool strata_check_grave_at(const void *address, struct strata_origin *destroyed)
{
    struct grave grave;
    if ((uintptr_t)address < __atomic_load_n(&lowest, __ATOMIC_RELAXED) ||
        (uintptr_t)address >= __atomic_load_n(&highest, __ATOMIC_RELAXED) ||
        !find(NULL, address, &grave))
        return false;
    *destroyed = grave.destroyed;
    return true;
}

void strata_check_spaces_close(void)
{
    for (int i = 0; i < STOPPERS; i++)
        replace_stopper(&stoppers[i], NULL);
    grave_count = lowest = highest = 0;
}
