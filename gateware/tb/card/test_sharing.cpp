// Queues and channels share one card fairly, and none can hold the others up.
#include <algorithm>

#include "gateware/tb/card/pair.h"

namespace strata::tb
{
namespace
{

constexpr QueueOptions DEEP{12};

// Fills the queues alike, with several turns' worth, and checks how far the slowest has come when
// the fastest is done.
void race(Pair &pair, bool share_a_channel, unsigned operations, uint32_t length)
{
    std::vector<Queue *> queues;
    for (int i = 0; i < 6; i++) {
        Queue &queue = *queues.emplace_back(&pair.near.add_queue(DEEP));
        if (!share_a_channel) pair.link = pair.rig.connect(pair.near, pair.far);
        for (unsigned count = 0; count < operations; count++)
            queue.write(pair.put(i * 10'000, i * 10'000, length));
    }
    for (Queue *queue : queues)
        queue->ring();
    pair.rig.wait("a queue to finish", [&] {
        return std::any_of(queues.begin(), queues.end(), [](Queue *each) { return each->quiet(); });
    });
    for (Queue *queue : queues)
        if (queue->status().completed < operations * 2 / 3)
            throw Failure(format("one queue has completed %u when another has completed %u",
                                 queue->status().completed, operations));
    for (Queue *queue : queues)
        queue->finish();
}

// Leaves each channel as full as it can be, with more waiting behind it.
std::vector<Queue *> jam(Pair &pair, Host &dead, unsigned channels)
{
    Region &unreached = dead.add_region();
    std::vector<Queue *> queues;
    pair.rig.on_packet = [&dead](const Packet &packet) { return packet.to.ip != dead.address.ip; };
    for (unsigned i = 0; i < channels; i++) {
        uint16_t channel = pair.rig.connect(pair.near, dead).near;
        Queue &queue = *queues.emplace_back(&pair.near.add_queue(DEEP));
        for (int count = 0; count < 300; count++)
            queue.write(put(channel, unreached.at(0), pair.local.at(0), 8));
        queue.ring();
    }
    pair.rig.settle();
    return queues;
}

// The card gives up on the dead channels only after a live one has done all its work.
void outlive_dead_channels(Rig &rig, unsigned channels)
{
    Pair pair(rig, {});
    pair.near.write(STRATA_NIC_REG_GIVE_UP_TICKS, 0);
    std::vector<Queue *> stuck = jam(pair, rig.add_host({}), channels);
    EXPECT(pair.near.counter(STRATA_NIC_COUNTER_PARKINGS) > 0);

    for (int i = 0; i < 200; i++)
        pair.queue->write(pair.put_word(i * 8));
    pair.prove_working();
    for (Queue *queue : stuck)
        EXPECT(queue->status().completed == 0 && !queue->status().error);
    pair.near.write(STRATA_NIC_REG_GIVE_UP_TICKS, 60);
    for (Queue *queue : stuck)
        EXPECT_EQ(queue->wait_for_error(), STRATA_NIC_ERROR_TIMEOUT);
    pair.prove_working();
}

} // namespace

CARD_TEST(is_fair_to_queues_on_their_own_channels)
{
    Pair pair(rig, {});
    race(pair, false, 1500, 8);
    race(pair, false, 200, 2000);
}

CARD_TEST(is_fair_to_queues_on_one_channel)
{
    Pair pair(rig, {});
    race(pair, true, 1500, 8);
    race(pair, true, 200, 2000);
}

CARD_TEST(lets_a_short_put_pass_a_long_one)
{
    constexpr uint32_t BYTES = 2 << 20;
    Pair pair(rig, {});
    Region &from = pair.near.add_region({BYTES}), &to = pair.far.add_region({BYTES});
    Queue &bulk = pair.near.add_queue();
    to.expect_copy(0, from.model(0), BYTES);
    bulk.post(put(pair.link.near, to.at(0), from.at(0), BYTES));
    sim::Cycle began = rig.world.now();
    rig.pause(2000);
    pair.queue->post(pair.put_word(0));
    pair.queue->finish();
    sim::Cycle passed = rig.world.now();
    bulk.finish();
    EXPECT(passed - began < (rig.world.now() - began) / 2);
}

// Its gets wait about a round trip for the channel's credits.
CARD_TEST(parks_no_queue_that_is_in_nobodys_way)
{
    Pair pair(rig, {});
    for (int i = 0; i < 400; i++)
        pair.queue->write(pair.get(i * 8, i * 8, 8));
    pair.queue->finish();
    EXPECT_EQ(pair.near.counter(STRATA_NIC_COUNTER_PARKINGS), 0);
}

CARD_TEST(outlives_a_dead_channel)
{
    outlive_dead_channels(rig, 1);
}

// More than the card could give a whole window each.
CARD_TEST(outlives_many_dead_channels)
{
    outlive_dead_channels(rig, 8);
}

CARD_TEST(times_out_on_a_cut_link)
{
    Pair pair(rig);
    pair.near.write(STRATA_NIC_REG_GIVE_UP_TICKS, 20);
    rig.world.network().set_faults(sim::parse_faults("cut=2"));
    pair.queue->post(pair.put_word(0));
    pair.queue->finish();
    pair.queue->post(put(pair.link.near, pair.remote.at(8), pair.local.at(0), 8));
    EXPECT_EQ(pair.queue->wait_for_error(), STRATA_NIC_ERROR_TIMEOUT);
    EXPECT_EQ(pair.queue->status().error_channel, pair.link.near);
}

// Neither card may wait for its own requests before it serves the other's.
CARD_TEST(serves_while_its_own_requests_are_stuck)
{
    constexpr uint32_t BYTES = 300'000;
    Pair pair(rig);
    std::vector<Queue *> queues;
    for (int i = 0; i < 8; i++) {
        Host &near = i % 2 ? pair.near : pair.far, &other = i % 2 ? pair.far : pair.near;
        Host &far = i < 6 ? other : near;
        Region &local = near.add_region({BYTES}), &remote = far.add_region({BYTES});
        uint16_t channel = rig.connect(near, far).near;
        Queue &queue = *queues.emplace_back(&near.add_queue());
        if (i % 4 < 2) {
            local.expect_copy(0, remote.model(0), BYTES);
            queue.write(get(channel, local.at(0), remote.at(0), BYTES));
        } else {
            remote.expect_copy(0, local.model(0), BYTES);
            queue.write(put(channel, remote.at(0), local.at(0), BYTES));
        }
    }
    for (Queue *queue : queues)
        queue->ring();
    for (Queue *queue : queues)
        queue->finish();
}

} // namespace strata::tb
