/* A queue lock after Mellor-Crummey and Scott, so each PE waits on its own memory. One half of the
 * long, on the home PE, names the last PE in the queue. The other half, on each PE, names its
 * successor and says whether its turn has come. A PE is named by its number plus one. */
#include "core/lock.h"

#include "core/awaited.h"
#include "core/context.h"
#include "core/flat_lock.h"
#include "core/incoherent.h"
#include "core/polling.h"
#include "core/space.h"
#include "core/stall.h"

enum half { TAIL = 0, LINK = sizeof(uint32_t) };
#define GRANTED (UINT32_C(1) << 31)

struct lock {
    const char *routine;
    struct strata_place place;
    int home;
    uint32_t *link;
};

STRATA_INLINE struct lock open_lock(const char *routine, long *address)
{
    struct strata_place place = strata_locate_own(routine, address, sizeof *address, STRATA_WRITE);
    const struct shmem_space *space = place.region->space;
    return (struct lock){routine, place, space ? space->lock_home : 0,
                         (uint32_t *)((char *)address + LINK)};
}

static bool is_cpu_atomic(const struct lock *lock)
{
    return lock->place.region->atomic_span != 0;
}

STRATA_INLINE uint32_t update(const struct lock *lock, enum half half, int pe,
                              enum strata_atomic_op op, uint32_t operand, uint32_t expected)
{
    const struct strata_atomic atomic = {op, sizeof(uint32_t), operand, expected};
    char *slice = strata_region_slice(lock->place.region, pe);
    if (strata_likely(slice && is_cpu_atomic(lock)))
        return (uint32_t)strata_shm_atomic(slice + lock->place.offset + half, atomic, true);
    struct strata_route route =
        strata_route_to(lock->routine, strata_place_plus(lock->place, half), pe);
    uint32_t old = 0;
    strata_route_atomic(&route, atomic, &old, STRATA_ON_RETURN);
    return old;
}

STRATA_INLINE void tell(const struct lock *lock, int pe, uint32_t bits)
{
    update(lock, LINK, pe, STRATA_ADD, bits, 0);
    char *slice = strata_region_slice(lock->place.region, pe);
    if (slice && strata_job_is_neighbour(pe))
        strata_wait_wake((uint32_t *)(slice + lock->place.offset + LINK),
                         &strata_control_header(pe)->sleepers);
}

/* Pairs with the atomic in tell(). */
STRATA_INLINE uint32_t read_link(const struct lock *lock)
{
    if (strata_place_is_incoherent(lock->place))
        strata_lines_invalidate(lock->link, sizeof *lock->link);
    return __atomic_load_n(lock->link, __ATOMIC_ACQUIRE);
}

static void await_turn(const struct lock *lock, int predecessor)
{
    struct strata_wake_signal signal = {lock->link, 0,
                                        &strata_control_header(strata_job.pe)->sleepers};
    /* The kernel has no futexes in a device's memory. */
    bool is_woken = strata_job_is_neighbour(predecessor) &&
                    !strata_place_is_incoherent(lock->place) && !lock->place.region->is_on_card;
    struct strata_wait wait = {0};
    while (!((signal.seen = read_link(lock)) & GRANTED)) {
        if (!strata_wait_step(&wait, is_woken ? &signal : NULL)) continue;
        strata_awaited_lock((struct strata_long_wait){wait.checks, false}, lock->place,
                            predecessor);
        strata_stall_note(&wait);
        if (strata_stall_has_departed(predecessor) && !(read_link(lock) & GRANTED))
            strata_stall_abandoned(lock->routine, predecessor);
    }
}

static uint32_t own_name(void)
{
    return (uint32_t)strata_job.pe + 1;
}

void strata_lock_set(const char *routine, long *address)
{
    const struct lock lock = open_lock(routine, address);
    if (lock.place.region->is_flat) {
        strata_flat_lock_set(routine, lock.place);
        return;
    }
    uint32_t last = update(&lock, TAIL, lock.home, STRATA_SWAP, own_name(), 0);
    if (last == 0) return;
    if (last == own_name())
        strata_fatal(routine, "this PE already holds or awaits the lock at %p; clear it first",
                     (void *)address);
    if (last > (uint32_t)strata_job.pe_count)
        strata_fatal(
            routine,
            "the lock at %p holds other data; set it to 0 on every PE before its first use",
            (void *)address);
    tell(&lock, (int)last - 1, own_name());
    await_turn(&lock, (int)last - 1);
}

bool strata_lock_try(const char *routine, long *address)
{
    const struct lock lock = open_lock(routine, address);
    bool is_flat = lock.place.region->is_flat;
    uint32_t last =
        is_flat ? 0 : update(&lock, TAIL, lock.home, STRATA_COMPARE_SWAP, own_name(), 0);
    if (is_flat ? strata_flat_lock_try(routine, lock.place) : last == 0) {
        strata_polling_succeeded();
        return true;
    }
    unsigned checks = strata_polling_failed();
    if (checks != 0)
        strata_awaited_lock((struct strata_long_wait){checks, true}, lock.place, (int)last - 1);
    return false;
}

void strata_lock_clear(const char *routine, long *address)
{
    const struct lock lock = open_lock(routine, address);
    strata_ctx_complete(&strata_default_ctx);
    if (lock.place.region->is_flat) {
        strata_flat_lock_clear(routine, lock.place);
        return;
    }
    /* A swap takes the line from the successor in one move, where a load and a store take two. */
    uint32_t link = is_cpu_atomic(&lock) ? update(&lock, LINK, strata_job.pe, STRATA_SWAP, 0, 0)
                                         : read_link(&lock);
    uint32_t successor = link & ~GRANTED;
    if (successor == 0) {
        uint32_t last = update(&lock, TAIL, lock.home, STRATA_COMPARE_SWAP, 0, own_name());
        if (last == 0)
            strata_fatal(routine, "the lock at %p is not set; clear it once", (void *)address);
        /* Unless this PE was last, one has joined the queue and is about to say so. */
        struct strata_wait wait = {0};
        while (last != own_name() && (successor = read_link(&lock) & ~GRANTED) == 0) {
            if (!strata_wait_step(&wait, NULL)) continue;
            strata_awaited_successor((struct strata_long_wait){wait.checks, false}, lock.place);
            strata_stall_note(&wait);
        }
    }
    if (strata_place_is_incoherent(lock.place))
        update(&lock, LINK, strata_job.pe, STRATA_SWAP, 0, 0);
    else
        __atomic_store_n(lock.link, 0, __ATOMIC_RELAXED);
    if (successor != 0) tell(&lock, (int)successor - 1, GRANTED);
}
