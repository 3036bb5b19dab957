/* Keeps count of the window's credits, and remembers where its panes lead. */
#include "transports/fpga/stores.h"

#include "transports/fpga/card.h"

#include <string.h>

/* A wait between the paths costs a round trip, and a program that needed one will need more. */
enum { REFUSALS_AFTER_WAIT = 1024 };
#define FIRST_NAP_NS (100 * STRATA_MICROSECOND)

void strata_fpga_stores_open(struct fpga_stores *stores)
{
    struct strata_fpga_device *device = strata_fpga_card.device;
    if (!strata_fpga_card_has(STRATA_NIC_OPTION_LOAD_STORE)) return;
    int error = device->ops->open_store_window(device, &stores->queue->granted);
    stores->is_open = error == 0;
    if (error != 0)
        strata_debug("queue %u gets no store window (%s), and uses descriptors alone",
                     stores->queue->granted.index, strerror(error));
}

uint16_t strata_fpga_stores_outstanding(const struct fpga_stores *stores)
{
    const struct strata_nic_status *status = (const void *)stores->queue->granted.memory;
    /* Pairs with the bus, as for the rest of the status. */
    return (uint16_t)(stores->made - __atomic_load_n(&status->stored, __ATOMIC_ACQUIRE));
}

static void store(const struct fpga_stores *stores, uint32_t offset, uint64_t value, size_t size)
{
    struct strata_fpga_device *device = strata_fpga_card.device;
    device->ops->store(device, &stores->queue->granted, offset, value, size);
}

static unsigned pane_for(struct fpga_stores *stores, struct strata_nic_head head)
{
    const struct strata_nic_aim record = {
        .channel = head.channel,
        .base = (uint16_t)(head.address / STRATA_NIC_WINDOW_PANE_BYTES),
        .key = head.key};
    uint64_t aim;
    memcpy(&aim, &record, sizeof aim);
    for (unsigned pane = 0; pane < stores->aimed; pane++)
        if (stores->aims[pane] == aim) return pane;

    unsigned pane = stores->next_pane;
    stores->next_pane = (pane + 1) % STRATA_NIC_WINDOW_PANES;
    if (stores->aimed < STRATA_NIC_WINDOW_PANES) stores->aimed++;
    stores->aims[pane] = aim;
    store(stores, STRATA_NIC_WINDOW_AIMS + pane * (uint32_t)sizeof aim, aim, sizeof aim);
    return pane;
}

static bool is_one_store(uint64_t address, size_t size)
{
    return size <= sizeof(uint64_t) && (size & (size - 1)) == 0 && address % size == 0 &&
           address / STRATA_NIC_WINDOW_PANE_BYTES <= UINT16_MAX;
}

/* A batch does better as descriptors, which share frames. So does the rest of a run that has used
 * up the credits. */
static bool is_worth_it(struct fpga_stores *stores, bool is_idle, uint16_t taken)
{
    if (stores->queue->is_batching) return false;
    if (stores->refusals > 0) {
        stores->refusals--;
        return false;
    }
    stores->has_run_dry = taken >= STRATA_NIC_WINDOW_CREDITS || (stores->has_run_dry && !is_idle);
    return !stores->has_run_dry;
}

bool strata_fpga_stores_try(struct fpga_stores *stores, struct strata_nic_head head,
                            const void *source, size_t size)
{
    const struct fpga_queue *queue = stores->queue;
    if (!stores->is_open || !is_one_store(head.address, size)) return false;
    const struct strata_nic_status status = strata_fpga_queue_status(queue);
    uint64_t era = strata_fpga_queue_era(queue);
    uint16_t taken = strata_fpga_stores_outstanding(stores);
    bool is_idle = status.completed == queue->posted;
    if (!is_worth_it(stores, is_idle, taken) || status.error ||
        !(is_idle || queue->busy_era == era))
        return false;

    uint64_t value = 0;
    memcpy(&value, source, size);
    store(stores,
          pane_for(stores, head) * STRATA_NIC_WINDOW_PANE_BYTES +
              (uint32_t)(head.address % STRATA_NIC_WINDOW_PANE_BYTES),
          value, size);
    stores->made++;
    if (taken == 0) stores->oldest_era = era;
    return true;
}

void strata_fpga_stores_honour_fences(struct fpga_stores *stores)
{
    if (stores->oldest_era == 0 || stores->oldest_era == strata_fpga_queue_era(stores->queue))
        return;
    if (strata_fpga_stores_outstanding(stores) != 0) stores->refusals = REFUSALS_AFTER_WAIT;
    strata_fpga_stores_drain(stores);
}

/* A store that failed is counted too, in the write that brings its error. */
void strata_fpga_stores_drain(struct fpga_stores *stores)
{
    if (stores->oldest_era == 0) return;
    struct fpga_wait wait = strata_fpga_wait_begin(stores->queue);
    wait.nap_ns = FIRST_NAP_NS;
    while ((strata_fpga_stores_outstanding(stores) != 0 ||
            strata_fpga_queue_status(stores->queue).error) &&
           strata_fpga_wait_step(&wait))
        continue;
    stores->oldest_era = 0;
}
