/* A batch is a ring under a spin lock. A thread sweeps the rings, for a PE that computes or spins
 * with updates still held. It starts with the first session, and sleeps while nothing is held. */
#include "core/batch.h"

#include "base/thread.h"
#include "base/wait.h"
#include "core/job.h"
#include "transports/shm/access.h"

#include <sched.h>

/* A prefetch waits for its page walk, and only those in the CPU's window of instructions overlap
 * theirs. So a tight loop takes a group of updates, prefetches each, and makes the one that came
 * LAG before it. */
enum { GROUP = 32, LAG = 32, DEPTH = 64 };
_Static_assert(GROUP + LAG <= DEPTH, "the ring must hold what is under way");
#define SWEEP_NS STRATA_MILLISECOND

struct update {
    void *word;
    uint64_t operand;
    enum strata_atomic_op op;
    unsigned width;
};

struct strata_batch {
    char apart[STRATA_CACHE_LINE]; /* from what another thread allocated before it */
    uint32_t lock;
    bool is_open;
    unsigned given;
    unsigned fetched;
    unsigned made;
    struct update ring[DEPTH];

    bool *holds_some;
    pthread_t opener;
    bool is_claimed;
    struct strata_batch *next;
};

/* Batches only ever join the list, so walking it needs no lock. */
static struct strata_batch *batches;
static pthread_mutex_t batches_lock = PTHREAD_MUTEX_INITIALIZER;

static struct {
    pthread_t thread;
    bool is_running;
    uint32_t is_parked;
} sweeper;

/* Pairs with the store in strata_batch_claim. */
static struct strata_batch *first_batch(void)
{
    return __atomic_load_n(&batches, __ATOMIC_SEQ_CST);
}

STRATA_INLINE bool try_lock(struct strata_batch *batch)
{
    return __atomic_exchange_n(&batch->lock, 1, __ATOMIC_ACQUIRE) == 0;
}

/* The holder may be the sweeper, which shares this PE's core. */
STRATA_INLINE void lock(struct strata_batch *batch)
{
    while (strata_unlikely(!try_lock(batch)))
        sched_yield();
}

STRATA_INLINE void unlock(struct strata_batch *batch)
{
    __atomic_store_n(&batch->lock, 0, __ATOMIC_RELEASE);
}

STRATA_INLINE void make(const struct update *update)
{
    /* The commonest by far need not jump through a table. */
    if (strata_likely(update->op == STRATA_ADD && update->width == 8))
        __atomic_fetch_add((uint64_t *)update->word, update->operand, __ATOMIC_SEQ_CST);
    else
        strata_shm_atomic(update->word,
                          (struct strata_atomic){update->op, update->width, update->operand, 0},
                          false);
}

/* Prefetches all that is new. */
STRATA_INLINE void advance(struct strata_batch *batch)
{
    unsigned made = batch->made, given = batch->given;
    for (unsigned i = batch->fetched; i != given; i++) {
        __builtin_prefetch(batch->ring[i % DEPTH].word, 1);
        if (strata_likely(i - made == LAG)) make(&batch->ring[made++ % DEPTH]);
    }
    batch->fetched = given;
    batch->made = made;
}

static void make_all(struct strata_batch *batch)
{
    if (batch->made == batch->given) return;
    advance(batch);
    while (batch->made != batch->given)
        make(&batch->ring[batch->made++ % DEPTH]);
    /* Pairs with the load in strata_ctx_holds_updates. */
    __atomic_store_n(batch->holds_some, false, __ATOMIC_RELEASE);
}

/* Pairs with the store in sweep(), through the batch's lock: either the sweeper finds the update,
 * or this finds the sweeper parked. */
static void rouse_sweeper(void)
{
    if (__atomic_load_n(&sweeper.is_parked, __ATOMIC_SEQ_CST) &&
        __atomic_exchange_n(&sweeper.is_parked, 0, __ATOMIC_RELAXED))
        strata_futex_wake(&sweeper.is_parked);
}

static __attribute__((noinline)) void advance_and_unlock(struct strata_batch *batch)
{
    advance(batch);
    unlock(batch);
}

STRATA_INLINE void append_and_unlock(struct strata_batch *batch, struct update update)
{
    batch->ring[batch->given++ % DEPTH] = update;
    if (batch->given - batch->fetched == GROUP)
        advance_and_unlock(batch);
    else
        unlock(batch);
}

static __attribute__((noinline)) void hold_slowly(struct strata_batch *batch, void *word,
                                                  uint64_t operand, enum strata_atomic_op op,
                                                  unsigned width, bool is_locked)
{
    const struct update update = {word, operand, op, width};
    if (!is_locked) lock(batch);
    if (batch->is_open) {
        __atomic_store_n(batch->holds_some, true, __ATOMIC_RELAXED);
        append_and_unlock(batch, update);
        rouse_sweeper();
    } else {
        unlock(batch);
        make(&update);
    }
}

void strata_batch_hold(struct strata_batch *batch, void *word, uint64_t operand,
                       enum strata_atomic_op op, unsigned width)
{
    bool is_locked = try_lock(batch);
    /* One that holds something is open, and the sweeper knows of it. */
    if (strata_likely(is_locked && batch->given != batch->made))
        append_and_unlock(batch, (struct update){word, operand, op, width});
    else
        hold_slowly(batch, word, operand, op, width, is_locked);
}

void strata_batch_drain(struct strata_batch *batch)
{
    lock(batch);
    make_all(batch);
    unlock(batch);
}

void strata_batches_drain(void)
{
    for (struct strata_batch *batch = first_batch(); batch; batch = batch->next)
        strata_batch_drain(batch);
}

/* What this thread waits for may well depend on its own updates. */
static void drain_own(void)
{
    pthread_t self = pthread_self();
    for (struct strata_batch *batch = first_batch(); batch; batch = batch->next)
        if (pthread_equal(__atomic_load_n(&batch->opener, __ATOMIC_RELAXED), self))
            strata_batch_drain(batch);
}

/* Returns whether the batch is in use. */
static bool visit(struct strata_batch *batch)
{
    if (!try_lock(batch)) return true;
    bool held_some = batch->made != batch->given;
    make_all(batch);
    unlock(batch);
    return held_some;
}

static void *sweep(void *unused)
{
    for (;;) {
        /* Pairs with the stores in strata_batches_stop. */
        __atomic_store_n(&sweeper.is_parked, 1, __ATOMIC_SEQ_CST);
        if (!__atomic_load_n(&sweeper.is_running, __ATOMIC_SEQ_CST)) return unused;
        bool is_needed = false;
        for (struct strata_batch *batch = first_batch(); batch; batch = batch->next)
            is_needed |= visit(batch);
        if (is_needed) __atomic_store_n(&sweeper.is_parked, 0, __ATOMIC_RELAXED);
        strata_futex_wait(&sweeper.is_parked, !is_needed, is_needed ? SWEEP_NS : STRATA_SECOND);
    }
}

static void start_sweeper(void)
{
    __atomic_store_n(&sweeper.is_running, true, __ATOMIC_RELAXED);
    sweeper.thread = strata_thread_start("strata-batches", sweep, NULL);
    __atomic_add_fetch(&strata_job.library_threads, 1, __ATOMIC_RELAXED);
    strata_wait_set_prelude(drain_own);
}

void strata_batches_stop(void)
{
    if (!__atomic_exchange_n(&sweeper.is_running, false, __ATOMIC_SEQ_CST)) return;
    __atomic_store_n(&sweeper.is_parked, 0, __ATOMIC_SEQ_CST);
    strata_futex_wake(&sweeper.is_parked);
    pthread_join(sweeper.thread, NULL);
    strata_wait_set_prelude(NULL);
}

struct strata_batch *strata_batch_claim(bool *holds_some)
{
    pthread_mutex_lock(&batches_lock);
    if (!sweeper.is_running) start_sweeper();
    struct strata_batch *batch = batches;
    while (batch && batch->is_claimed)
        batch = batch->next;
    if (!batch) {
        batch = strata_allocate(1, sizeof *batch);
        batch->next = batches;
        /* Sequentially consistent, so that a sweeper that misses the batch is seen to be parked. */
        __atomic_store_n(&batches, batch, __ATOMIC_SEQ_CST);
    }
    batch->is_claimed = true;
    batch->holds_some = holds_some;
    pthread_mutex_unlock(&batches_lock);
    return batch;
}

void strata_batch_release(struct strata_batch *batch)
{
    strata_batch_close(batch);
    pthread_mutex_lock(&batches_lock);
    batch->is_claimed = false;
    pthread_mutex_unlock(&batches_lock);
}

static void set_open(struct strata_batch *batch, bool is_open)
{
    lock(batch);
    make_all(batch);
    batch->is_open = is_open;
    __atomic_store_n(&batch->opener, is_open ? pthread_self() : 0, __ATOMIC_RELAXED);
    unlock(batch);
}

void strata_batch_open(struct strata_batch *batch)
{
    set_open(batch, true);
}

void strata_batch_close(struct strata_batch *batch)
{
    set_open(batch, false);
}
