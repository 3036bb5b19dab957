// Gather and scatter, each transfer in one descriptor.
#include "gateware/tb/card/pair.h"

namespace strata::tb
{
namespace
{

struct Shape {
    uint32_t bytes, blocks;
    int64_t local_stride, remote_stride;
};

uint64_t first_offset(const Shape &shape, int64_t stride)
{
    return 3 + (stride < 0 ? -stride * (shape.blocks - 1) : 0);
}

Descriptor transfer(Pair &pair, const Shape &shape, bool gets)
{
    uint64_t local = first_offset(shape, shape.local_stride),
             remote = first_offset(shape, shape.remote_stride);
    Descriptor first{};
    for (int64_t i = 0; i < shape.blocks; i++) {
        uint64_t here = local + i * shape.local_stride, there = remote + i * shape.remote_stride;
        Descriptor block =
            gets ? pair.get(here, there, shape.bytes) : pair.put(there, here, shape.bytes);
        if (i == 0) first = block;
    }
    return first.strided(shape.blocks, shape.local_stride, shape.remote_stride);
}

// The last two outlast a turn: by their number of blocks, and inside a block.
constexpr Shape SHAPES[] = {{8, 1, 0, 0},         {1, 7, 3, 5},     {8, 256, 8, -64},
                            {100, 30, -700, 129}, {4, 900, 4, -44}, {9000, 10, 9001, -9003}};

void move_every_shape(Pair &pair)
{
    for (const Shape &shape : SHAPES)
        for (bool gets : {false, true}) {
            pair.rig.step = format("%s %u blocks of %u", gets ? "getting" : "putting", shape.blocks,
                                   shape.bytes);
            (gets ? pair.remote : pair.local).scramble(0, pair.local.size());
            Descriptor descriptor = transfer(pair, shape, gets).with_receipt(1);
            pair.queue->write(descriptor);
            pair.queue->write(pair.put_word(99'000));
            pair.queue->take_receipt(1);
            (gets ? pair.local : pair.remote).check(0, 99'000);
            pair.queue->finish();
            pair.rig.check_memory();
        }
    EXPECT_EQ(pair.near.counter(STRATA_NIC_COUNTER_COMPLETIONS), pair.queue->posted());
}

} // namespace

CARD_TEST(strides_of_every_shape)
{
    Pair pair(rig);
    move_every_shape(pair);
}

// A small MTU fills the window, so queues park in the middle of blocks.
CARD_TEST(strides_under_faults)
{
    Pair pair(rig);
    for (Host *host : {&pair.near, &pair.far}) {
        host->write(STRATA_NIC_REG_MTU_ORDER, 8);
        host->write(STRATA_NIC_REG_TICK_CYCLES, 1000);
    }
    rig.mistreat_frames({0.003, 0.003, 0.003, 0.003});
    move_every_shape(pair);
    EXPECT(pair.near.counter(STRATA_NIC_COUNTER_PARKINGS) > 0);
}

CARD_TEST(strides_beyond_a_turn_of_bytes)
{
    Pair pair(rig, {});
    pair.queue->write(transfer(pair, {50'000, 7, 7000, 0}, false));
    pair.queue->finish();
    EXPECT(pair.near.counter(STRATA_NIC_COUNTER_FETCHES) > 2);
}

CARD_TEST(strides_are_fetched_even_if_pushed)
{
    Pair pair(rig, {});
    pair.queue->push(transfer(pair, SHAPES[1], false));
    pair.queue->finish();
    EXPECT_EQ(pair.near.counter(STRATA_NIC_COUNTER_PUSHES), 0);
}

CARD_TEST(strides_stop_at_the_block_that_leaves_its_region)
{
    Pair pair(rig);
    Descriptor descriptor = transfer(pair, {8, 3, 40'000, 8}, false);
    descriptor.blocks.strides.blocks = STRATA_NIC_STRIDED_BLOCKS;
    pair.queue->write(descriptor);
    EXPECT_EQ(pair.queue->wait_for_error(), STRATA_NIC_ERROR_LOCAL_ACCESS);
    rig.settle();
    EXPECT_EQ(pair.queue->status().completed, 0);
    pair.recover();
}

} // namespace strata::tb
