/* The card times a silent peer; this only looks at what it says. */
#include "transports/fpga/watchdog.h"

#include "base/thread.h"
#include "transports/fpga/card.h"
#include "transports/fpga/failure.h"
#include "transports/fpga/operations.h"

#include <errno.h>

enum { LOOKS_PER_PROBE = 4 };
#define LOOK_NS (250 * STRATA_MILLISECOND)
#define HOLD_NS STRATA_MILLISECOND

enum mood { STOPPED, CALM, HURRIED };

static struct {
    pthread_t thread;
    uint32_t mood;
    bool has_target;
    struct strata_target target;
} watchdog;

static void check_queues(void)
{
    const struct fpga_stream *stream;
    for (size_t i = 0; (stream = strata_fpga_stream_at(i)); i++) {
        const struct strata_nic_status status = strata_fpga_queue_status(&stream->queue);
        if (status.error) strata_fpga_fail(status.error, status.error_channel);
    }
}

/* A sleep that takes no time is the cheapest question that a lost device fails. */
static void check_device(const struct fpga_queue *queue)
{
    struct strata_fpga_device *device = strata_fpga_card.device;
    uint32_t completed = strata_fpga_queue_status(queue).completed;
    if (device->ops->sleep(device, &queue->granted, completed, 0) == ENODEV)
        strata_fpga_fail_for_lost_card();
}

static bool change_mood(uint32_t from, uint32_t to)
{
    return __atomic_load_n(&watchdog.mood, __ATOMIC_RELAXED) == from &&
           __atomic_compare_exchange_n(&watchdog.mood, &from, to, false, __ATOMIC_RELAXED,
                                       __ATOMIC_RELAXED);
}

/* Returns false if a stream was in use, and so may still hold something back. */
static bool ring_all(void)
{
    bool has_rung_all = true;
    struct fpga_stream *stream;
    for (size_t i = 0; (stream = strata_fpga_stream_at(i)); i++) {
        if (strata_fpga_queue_is_held_in_wait(&stream->queue)) continue;
        if (pthread_mutex_trylock(&stream->queue.lock) != 0) {
            has_rung_all = false;
            continue;
        }
        strata_fpga_queue_ring(&stream->queue);
        pthread_mutex_unlock(&stream->queue.lock);
    }
    return has_rung_all;
}

void strata_fpga_watchdog_hurry(void)
{
    if (change_mood(CALM, HURRIED)) strata_futex_wake(&watchdog.mood);
}

/* The mood changes first. A thread that takes a stream's lock after ring_all has had it therefore
 * finds the watchdog calm, and hurries it again. */
void strata_fpga_watchdog_end_batches(void)
{
    if (change_mood(HURRIED, CALM) && !ring_all()) strata_fpga_watchdog_hurry();
}

/* Ends batches until the next look is due. Returns false once it has been stopped. */
static bool pass_time(void)
{
    for (uint64_t now = strata_now_ns(), due = now + LOOK_NS; now < due; now = strata_now_ns()) {
        strata_futex_wait(&watchdog.mood, CALM, due - now);
        strata_futex_wait(&watchdog.mood, HURRIED, HOLD_NS);
        if (__atomic_load_n(&watchdog.mood, __ATOMIC_RELAXED) == STOPPED) return false;
        strata_fpga_watchdog_end_batches();
    }
    return true;
}

static void *keep_watch(void *unused)
{
    struct fpga_stream *first = strata_fpga_stream_at(0);
    for (unsigned looks = 1; pass_time(); looks++) {
        check_queues();
        if (looks % LOOKS_PER_PROBE != 0) continue;
        check_device(&first->queue);
        /* Pairs with the store in strata_fpga_watchdog_offer. */
        if (__atomic_load_n(&watchdog.has_target, __ATOMIC_ACQUIRE))
            strata_fpga_probe(first, &watchdog.target);
    }
    return unused;
}

void strata_fpga_watchdog_start(void)
{
    watchdog.mood = CALM;
    watchdog.has_target = false;
    watchdog.thread = strata_thread_start("strata-watchdog", keep_watch, NULL);
}

void strata_fpga_watchdog_offer(struct strata_target target)
{
    if (watchdog.has_target) return;
    watchdog.target = target;
    __atomic_store_n(&watchdog.has_target, true, __ATOMIC_RELEASE);
}

void strata_fpga_watchdog_stop(void)
{
    if (__atomic_exchange_n(&watchdog.mood, STOPPED, __ATOMIC_RELAXED) == STOPPED) return;
    strata_futex_wake(&watchdog.mood);
    pthread_join(watchdog.thread, NULL);
}
