/* The only code that rings a doorbell. */
#include "transports/fpga/queue.h"

#include "hangs/notice.h"
#include "transports/fpga/card.h"
#include "transports/fpga/failure.h"

#include <errno.h>
#include <string.h>

enum {
    RING_ORDER = 10,
    RING_GRANULES = 1 << RING_ORDER,
    LINE_GRANULES = STRATA_NIC_LINE_BYTES / STRATA_NIC_GRANULE_BYTES,
    BATCH_GRANULES = 64, /* 32 scalar puts */
    ORDER_BITS = STRATA_NIC_ORDER_RELAXED | STRATA_NIC_ORDER_UNORDERED | STRATA_NIC_ORDER_FENCE,
};

/* Many round trips, and much more than an interrupt costs. */
#define POLL_NS (200 * STRATA_MICROSECOND)

_Static_assert(sizeof(union fpga_descriptor) == STRATA_NIC_LINE_BYTES, "a push is a whole line");

bool strata_fpga_queue_open(struct fpga_queue *queue, unsigned flags, struct strata_reason *why)
{
    struct strata_fpga_device *device = strata_fpga_card.device;
    *queue = (struct fpga_queue){.lock = PTHREAD_MUTEX_INITIALIZER, .era = 1};
    int error = device->ops->open_queue(device, RING_ORDER, flags, &queue->granted);
    return error == 0 ||
           strata_fpga_refuse(why, error, "queues",
                              STRATA_NIC_PAGE_BYTES + RING_GRANULES * STRATA_NIC_GRANULE_BYTES);
}

void strata_fpga_queue_close(struct fpga_queue *queue)
{
    strata_fpga_card.device->ops->close_queue(strata_fpga_card.device, &queue->granted);
    pthread_mutex_destroy(&queue->lock);
}

struct strata_nic_status strata_fpga_queue_status(const struct fpga_queue *queue)
{
    const uint64_t *written = (const uint64_t *)queue->granted.memory;
    /* Pairs with the bus, which keeps the card's writes in order: what is counted has landed. */
    uint64_t words[2] = {0, __atomic_load_n(&written[1], __ATOMIC_ACQUIRE)};
    struct strata_nic_status status;
    memcpy(&status, words, sizeof status);
    if (strata_unlikely(status.error))
        status.error_channel = (uint16_t)__atomic_load_n(&written[0], __ATOMIC_RELAXED);
    return status;
}

static void ring(const struct fpga_queue *queue, uint32_t doorbell, uint64_t value)
{
    strata_fpga_card.device->ops->ring(strata_fpga_card.device, &queue->granted, doorbell, value);
}

void strata_fpga_queue_ring(struct fpga_queue *queue)
{
    if (queue->rung == queue->tail) return;
    ring(queue, STRATA_NIC_DOORBELL_TAIL, queue->tail);
    queue->rung = queue->tail;
    queue->batches++;
}

/* Polling for a simulated card would only take its core away. */
static bool has_polled_enough(const struct strata_wait *polling)
{
    return strata_fpga_card.is_simulated ||
           (polling->began_ns != 0 && strata_now_ns() - polling->began_ns > POLL_NS);
}

static uint64_t next_sleep_ns(struct fpga_wait *wait)
{
    if (wait->nap_ns == 0) return STRATA_WAIT_CHECK_NS;
    return wait->nap_ns = strata_min(wait->nap_ns + wait->nap_ns / 8, STRATA_WAIT_CHECK_NS);
}

static _Thread_local const struct fpga_queue *held_in_wait;

bool strata_fpga_queue_is_held_in_wait(const struct fpga_queue *queue)
{
    return queue == held_in_wait;
}

bool strata_fpga_wait_step(struct fpga_wait *wait)
{
    struct fpga_queue *queue = wait->queue;
    struct strata_fpga_device *device = strata_fpga_card.device;
    if (wait->status.error) {
        strata_fpga_fail(wait->status.error, wait->status.error_channel);
        return false;
    }
    strata_fpga_queue_ring(queue);
    bool sleeps = has_polled_enough(&wait->polling);
    /* The status was read under the lock, so no thread replaces a newer count with an older. */
    if (sleeps) ring(queue, STRATA_NIC_DOORBELL_ARM, wait->status.completed);

    int error = 0;
    if (wait->shares_queue) pthread_mutex_unlock(&queue->lock);
    held_in_wait = wait->shares_queue ? NULL : queue;
    if (sleeps && strata_wait_is_due(&wait->polling)) strata_notice_network();
    if (sleeps)
        error = device->ops->sleep(device, &queue->granted, wait->status.completed,
                                   next_sleep_ns(wait));
    else
        strata_wait_step(&wait->polling, NULL);
    held_in_wait = NULL;
    if (wait->shares_queue) pthread_mutex_lock(&queue->lock);

    if (error == ENODEV) strata_fpga_fail_for_lost_card();
    wait->status = strata_fpga_queue_status(queue);
    return true;
}

void strata_fpga_queue_drain(struct fpga_queue *queue)
{
    struct fpga_wait wait = strata_fpga_wait_begin(queue);
    while ((wait.status.completed != queue->posted || wait.status.error) &&
           strata_fpga_wait_step(&wait))
        continue;
}

static char *ring_at(const struct fpga_queue *queue, unsigned position)
{
    return queue->granted.memory + STRATA_NIC_PAGE_BYTES +
           (size_t)(position % RING_GRANULES) * STRATA_NIC_GRANULE_BYTES;
}

static bool may_be_pushed(const union fpga_descriptor *descriptor)
{
    unsigned op = descriptor->requests[0].head.op & ~ORDER_BITS;
    return op != STRATA_NIC_OP_PUT_STRIDED && op != STRATA_NIC_OP_GET_STRIDED;
}

void strata_fpga_queue_post(struct fpga_queue *queue, const union fpga_descriptor *descriptor,
                            size_t size)
{
    size_t granules = (size + STRATA_NIC_GRANULE_BYTES - 1) / STRATA_NIC_GRANULE_BYTES;
    size_t line_left = LINE_GRANULES - queue->tail % LINE_GRANULES;
    size_t padding = granules > line_left ? line_left : 0;
    uint16_t start = (uint16_t)(queue->tail + padding), tail = (uint16_t)(start + granules);

    struct fpga_wait wait = strata_fpga_wait_begin(queue);
    while ((uint16_t)(tail - wait.status.consumed) > RING_GRANULES || wait.status.error)
        if (!strata_fpga_wait_step(&wait)) return;

    memset(ring_at(queue, queue->tail), STRATA_NIC_OP_NOP, padding * STRATA_NIC_GRANULE_BYTES);
    memcpy(ring_at(queue, start), descriptor, granules * STRATA_NIC_GRANULE_BYTES);
    bool is_idle = wait.status.completed == queue->posted;
    if (is_idle) queue->busy_era = strata_fpga_queue_era(queue);
    /* A busy queue fetches whole blocks, and would ignore the push. */
    if (is_idle && !queue->is_batching && may_be_pushed(descriptor))
        strata_fpga_card.device->ops->push(strata_fpga_card.device, &queue->granted,
                                           STRATA_NIC_DOORBELL_PUSH +
                                               STRATA_NIC_LINE_BYTES *
                                                   (tail % STRATA_NIC_DOORBELL_PUSH_LINES),
                                           descriptor);
    queue->tail = tail;
    queue->posted++;
    if (!queue->is_batching || (uint16_t)(tail - queue->rung) >= BATCH_GRANULES)
        strata_fpga_queue_ring(queue);
}
