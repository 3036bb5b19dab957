/* The CPU's stores to card memory are posted, which neither the simulator nor QEMU shows. So a mock
 * card counts how often the driver waits for them. */
#include "core/operations.h"
#include "tests/unit/unit.h"
#include "transports/fpga/card.h"
#include "transports/fpga/card_memory.h"
#include "transports/fpga/operations.h"

#include <shmem/signals.h>
#include <sys/mman.h>

static int waits;
static uint64_t *data, *flag;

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

/* The only slice of a region in a job of one PE. */
static uint64_t *add_slice(bool is_on_card)
{
    const size_t size = 64 * STRATA_KIB;
    struct strata_region *region = strata_region_create(size, 0, 0);
    char *slice = region->extent.base = region->slices[0] = strata_lookup_reserve(0, size);
    ck_assert_int_eq(mprotect(slice, size, PROT_READ | PROT_WRITE), 0);
    region->is_on_card = is_on_card;
    strata_lookup_add(&region->extent);
    return (uint64_t *)slice;
}

static void quiet_between_data_and_flag(struct strata_channel *channel)
{
    (void)channel;
    waits += *data == 7 && *flag == 0;
}

START_TEST(a_signal_by_the_cpu_waits_for_data_in_card_memory)
{
    static const struct strata_transport network = {.quiet = quiet_between_data_and_flag};
    strata_job = (struct strata_job){
        .state = STRATA_RUNNING, .pe_count = 1, .node_count = 1, .network = &network};
    strata_default_ctx.group.size = 1;
    for (int is_on_card = 0; is_on_card < 2; is_on_card++) {
        data = add_slice(is_on_card);
        flag = add_slice(false);
        waits = 0;
        strata_put_signal((struct strata_origin){0}, SHMEM_CTX_DEFAULT, data, &(uint64_t){7},
                          sizeof *data, flag, 1, SHMEM_SIGNAL_SET, 0, STRATA_ON_RETURN);
        ck_assert_uint_eq(*flag, 1);
        ck_assert_int_eq(waits, is_on_card);
    }
}
END_TEST

void add_card_stores_tests(TCase *tests)
{
    tcase_add_test(tests, fence_and_quiet_wait_for_stores_once_card_memory_is_mapped);
    tcase_add_test(tests, a_signal_by_the_cpu_waits_for_data_in_card_memory);
}
