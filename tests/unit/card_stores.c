/* The CPU's stores to card memory are posted, which neither the simulator nor QEMU shows. So a mock
 * card counts how often the driver waits for them. */
#include "tests/unit/unit.h"
#include "transports/fpga/card.h"
#include "transports/fpga/card_memory.h"
#include "transports/fpga/operations.h"

static int waits;

static int open_queue(struct strata_fpga_device *device, uint32_t ring_order, unsigned flags,
                      struct strata_fpga_queue *queue)
{
    static uint64_t status_page[STRATA_NIC_PAGE_BYTES / sizeof(uint64_t)];
    (void)device, (void)flags;
    *queue = (struct strata_fpga_queue){.ring_order = ring_order, .memory = (char *)status_page};
    return 0;
}

static int map_memory(struct strata_fpga_device *device, uint32_t key, void *address, size_t size)
{
    (void)device, (void)key, (void)address, (void)size;
    return 0;
}

static void await_stores(struct strata_fpga_device *device, const struct strata_fpga_queue *queue)
{
    (void)device, (void)queue;
    waits++;
}

START_TEST(fence_and_quiet_wait_for_stores_once_card_memory_is_mapped)
{
    static const struct strata_fpga_device_ops ops = {
        .open_queue = open_queue, .map_memory = map_memory, .await_stores = await_stores};
    static struct strata_fpga_device device = {.ops = &ops};
    static struct fpga_stream stream = {.ledger.queue = &stream.queue,
                                        .stores.queue = &stream.queue};
    struct strata_channel *channel = (struct strata_channel *)&stream;
    struct strata_reason why;
    strata_fpga_card = (struct strata_fpga_card){.device = &device};
    REQUIRE(strata_fpga_queue_open(&stream.queue, 0, &why));

    strata_fpga_fence(channel);
    strata_fpga_quiet(channel);
    ck_assert_int_eq(waits, 0);

    REQUIRE(strata_fpga_memory_map(1, NULL, 1, &why));
    strata_fpga_fence(channel);
    ck_assert_int_eq(waits, 1);
    strata_fpga_quiet(channel);
    ck_assert_int_eq(waits, 2);
}
END_TEST

void add_card_stores_tests(TCase *tests)
{
    tcase_add_test(tests, fence_and_quiet_wait_for_stores_once_card_memory_is_mapped);
}
