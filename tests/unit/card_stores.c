/* The CPU's stores to card memory are posted, which neither the simulator nor QEMU shows. So a mock
 * card counts how often the driver waits for them. */
#include "collectives/collectives.h"
#include "collectives/kernels.h"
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
    strata_fpga_await_stores(channel);
    ck_assert_int_eq(waits, 3);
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

static void start_job(void (*quiet)(struct strata_channel *channel))
{
    static struct strata_transport network;
    static struct fpga_stream stream;
    network.quiet = network.await_stores = quiet;
    strata_job = (struct strata_job){
        .state = STRATA_RUNNING, .pe_count = 1, .node_count = 1, .network = &network};
    strata_default_ctx.group.size = 1;
    strata_default_ctx.channel = (struct strata_channel *)&stream;
}

START_TEST(a_signal_by_the_cpu_waits_for_data_in_card_memory)
{
    start_job(quiet_between_data_and_flag);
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

static struct shmem_team team;
static unsigned awaited_barriers; /* a bit for each */

static void quiet_before_a_barrier(struct strata_channel *channel)
{
    (void)channel;
    awaited_barriers |= 1U << team.tree_rounds;
}

/* The first barrier lets others read the source, and the second gives them their results. */
static void expect_awaited(unsigned barriers)
{
    ck_assert_uint_eq(team.tree_rounds, 2);
    ck_assert_uint_eq(awaited_barriers, barriers);
    awaited_barriers = team.tree_rounds = team.local_blocks[0]->junctions[0].arrivals = 0;
}

START_TEST(collectives_wait_for_stores_to_operands_in_card_memory)
{
    enum { COUNT = 1024, WIDTH = sizeof(size_t), SIZE = COUNT * WIDTH };
    static struct strata_team_block block, *blocks[] = {&block};
    static int ranks[] = {0};
    start_job(quiet_before_a_barrier);
    team = (struct shmem_team){.group = {.size = 1},
                               .local_count = 1,
                               .local_ranks = ranks,
                               .local_blocks = blocks,
                               .node_count = 1,
                               .leader_ranks = ranks};
    for (int on_card = 0; on_card < 4; on_card++) {
        void *dest = add_slice(on_card & 1), *source = add_slice(on_card & 2);
        unsigned both = on_card ? 3 : 0;
        strata_fcollect(&team, dest, source, SIZE);
        expect_awaited(both);
        strata_alltoall(&team, dest, source, 1, 1, COUNT, WIDTH);
        expect_awaited(both);
        strata_reduce(&team, dest, source, COUNT, WIDTH, strata_combine_size_sum);
        expect_awaited(both);
        strata_scan(&team, dest, source, COUNT, WIDTH, strata_combine_size_sum, STRATA_INCLUSIVE);
        expect_awaited(both);
        /* Each member stores its own result. */
        strata_broadcast(&team, dest, source, SIZE, 0, STRATA_ROOT_RECEIVES);
        expect_awaited(both & 1);
    }
    strata_sync(&team);
    strata_sync(&team);
    expect_awaited(3);
}
END_TEST

void add_card_stores_tests(TCase *tests)
{
    tcase_add_test(tests, fence_and_quiet_wait_for_stores_once_card_memory_is_mapped);
    tcase_add_test(tests, a_signal_by_the_cpu_waits_for_data_in_card_memory);
    tcase_add_test(tests, collectives_wait_for_stores_to_operands_in_card_memory);
}
