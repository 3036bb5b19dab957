// Descriptors, doorbells and pushes that break the rules, or only just keep them.
#include <cstring>

#include "gateware/tb/card/pair.h"

namespace strata::tb
{
namespace
{

struct Malformation {
    std::string name;
    Descriptor descriptor;
};

template <typename Change> Descriptor changed(Descriptor descriptor, Change change)
{
    change(descriptor);
    return descriptor;
}

std::vector<Malformation> malformations(const Pair &pair, uint16_t other_channel)
{
    uint16_t channel = pair.link.near;
    Place remote = pair.remote.at(800), local = pair.local.at(800);
    const uint8_t data[STRATA_NIC_INLINE_BYTES] = {1};
    auto add_at = [&](uint64_t offset, unsigned width) {
        return atomic(channel, pair.remote.at(offset), width, STRATA_NIC_ATOMIC_ADD, 1);
    };
    auto with_length = [](const Descriptor &descriptor, uint8_t length) {
        return changed(descriptor, [=](Descriptor &each) { each.head.detail = length; });
    };
    Descriptor signal = add_at(1600, 8), fetched_put = put(channel, remote, local, 8);
    Descriptor long_inline = put_inline(channel, remote, data, sizeof data);
    Descriptor inline_signal = put_inline(channel, remote, data, 8).then(signal);

    std::vector<Malformation> all = {
        {"an empty put", put(channel, remote, local, 0)},
        {"an empty get", get(channel, local, remote, 0)},
        {"an empty inline put", with_length(long_inline, 0)},
        {"a long inline put", with_length(long_inline, STRATA_NIC_INLINE_BYTES + 1)},
        {"the longest inline put", with_length(long_inline, UINT8_MAX)},
        {"an empty small get", get_small(channel, remote, 0, 1)},
        {"a long small get", get_small(channel, remote, STRATA_NIC_SMALL_GET_BYTES + 1, 1)},
        {"a small get of 2^16 + 8", get_small(channel, remote, 0x10008, 1)},
        {"a small get with no receipt", get_small(channel, remote, 8, 0)},
        {"an empty line", get_line(channel, remote, 0, 8)},
        {"a long line", get_line(channel, remote, STRATA_NIC_LINE_BYTES + 1, 8)},
        {"a line with no receipt", get_line(channel, remote, 8, 0)},
        {"a line over the status", get_line(channel, remote, 8, 4)},
        {"a line that is not whole", get_line(channel, remote, 8, 9)},
        {"a line that needs two writes", get_line(channel, remote, 8, 32)},
        {"no blocks", fetched_put.strided(0, 8, 8)},
        {"too many blocks", fetched_put.strided(STRATA_NIC_STRIDED_BLOCKS + 1, 0, 0)},
        {"empty blocks", put(channel, remote, local, 0).strided(2, 8, 8)},
        {"a signal with a tag", fetched_put.then(signal.tagged(STRATA_NIC_ORDER_RELAXED))},
        {"an unaligned atomic", add_at(804, 8)},
        {"an unaligned 32-bit atomic", add_at(802, 4)},
        {"an empty put with signal", put(channel, remote, local, 0).then(signal)},
        {"an empty inline put with signal", with_length(inline_signal, 0)},
        {"a long inline put with signal",
         with_length(inline_signal, STRATA_NIC_SIGNAL_INLINE_BYTES + 1)},
        {"a receipt on a signal's put", fetched_put.with_receipt(1).then(signal)},
        {"a signal that is no atomic", fetched_put.then(fetched_put)},
        {"a signal that has a signal", fetched_put.then(fetched_put.then(signal))},
        {"an unaligned signal", fetched_put.then(add_at(1601, 8))},
        {"a signal on another channel",
         fetched_put.then(changed(signal, [=](auto &each) { each.head.channel = other_channel; }))},
    };
    for (uint8_t op : {10, 15, 23, 31, 0x61, 0x8a, 0xff})
        all.push_back({format("op %u", op),
                       changed(fetched_put, [=](Descriptor &each) { each.head.op = op; })});
    return all;
}

void stop_at_each_malformation(Rig &rig, bool pushed)
{
    Pair pair(rig);
    for (const Malformation &each : malformations(pair, rig.connect(pair.near, pair.far).near)) {
        rig.step = each.name;
        pair.expect_stop(each.descriptor, STRATA_NIC_ERROR_MALFORMED, pushed);
    }
}

} // namespace

CARD_TEST(stops_at_malformed_descriptors)
{
    stop_at_each_malformation(rig, false);
}

CARD_TEST(stops_at_malformed_pushes)
{
    stop_at_each_malformation(rig, true);
}

CARD_TEST(stops_at_a_descriptor_that_crosses_a_line)
{
    Pair pair(rig);
    for (int i = 0; i < 3; i++)
        pair.queue->write(nop());
    Descriptor head = put(pair.link.near, pair.remote.at(0), pair.local.at(0), 8), body = nop();
    head.granules = 1;
    std::memcpy(&body.head, &head.transfer, sizeof head.transfer);
    pair.queue->write(head);
    pair.queue->write(body);
    EXPECT_EQ(pair.queue->wait_for_error(), STRATA_NIC_ERROR_MALFORMED);
    EXPECT_EQ(pair.near.counter(STRATA_NIC_COUNTER_BAD_DESCRIPTORS), 1);
    pair.recover();
}

CARD_TEST(stops_at_a_tail_inside_a_descriptor)
{
    Pair pair(rig);
    pair.queue->write(put(pair.link.near, pair.remote.at(0), pair.local.at(0), 8));
    pair.queue->write_doorbell(STRATA_NIC_DOORBELL_TAIL, 1);
    rig.settle();
    EXPECT_EQ(pair.queue->status().error, STRATA_NIC_ERROR_MALFORMED);
    EXPECT_EQ(pair.near.counter(STRATA_NIC_COUNTER_BAD_DESCRIPTORS), 1);
    pair.recover();
}

// Whatever a process writes in its ring, it reaches only what its job may reach.
CARD_TEST(survives_rings_of_random_bytes)
{
    Pair pair(rig);
    Queue *queue = &pair.near.add_queue({8, OTHER_DOMAIN});
    uint16_t channel = rig.connect(pair.near, pair.far, {OTHER_DOMAIN}).near;
    for (int round = 0; round < 30; round++) {
        for (int i = 0; i < 8; i++) {
            Descriptor junk;
            fill_randomly(rig.random, &junk, STRATA_NIC_LINE_BYTES);
            junk.granules = 4;
            junk.head.op %= 32;
            junk.head.channel = rig.random.chance(0.5) ? channel : pair.link.near;
            junk.head.key = pair.remote.config.key;
            junk.head.address %= pair.remote.size();
            i ? queue->write(junk) : queue->push(junk);
        }
        EXPECT(queue->wait_for_error());
        rig.settle();
        queue = &pair.near.reopen_queue(*queue, {8, OTHER_DOMAIN});
    }
    pair.prove_working();
}

CARD_TEST(needs_vendor_opcodes_for_most_atomics)
{
    Pair pair(rig);
    uint16_t plain = rig.connect(pair.near, pair.far, {OUR_DOMAIN, 0}).near;
    Place place = pair.remote.at(800);
    for (const Descriptor &descriptor :
         {atomic(plain, place, 8, STRATA_NIC_ATOMIC_ADD, 1),
          atomic(plain, place, 4, STRATA_NIC_ATOMIC_ADD, 1).with_receipt(1),
          atomic(plain, place, 8, STRATA_NIC_ATOMIC_SWAP, 1).with_receipt(1)})
        pair.expect_stop(descriptor, STRATA_NIC_ERROR_UNSUPPORTED);

    uint64_t old = pair.remote.word(800);
    pair.remote.expect_atomic(800, 8, STRATA_NIC_ATOMIC_COMPARE_SWAP, 5, old);
    pair.queue->post(
        atomic(plain, place, 8, STRATA_NIC_ATOMIC_COMPARE_SWAP, 5, old).with_receipt(1));
    EXPECT_EQ(pair.queue->take_receipt(1).value, old);
    pair.prove_working(*pair.queue, plain);
}

CARD_TEST(ignores_bad_doorbells)
{
    Pair pair(rig);
    Queue &closed = pair.near.add_queue();
    pair.near.close_queue(closed);
    closed.ring_access.taken_back = closed.status_access.taken_back = true;
    closed.write(put(pair.link.near, pair.remote.at(0), pair.local.at(0), 8));
    closed.ring();
    pair.queue->write_doorbell(STRATA_NIC_DOORBELL_TAIL, (1 << pair.queue->config.ring_order) + 1);
    pair.queue->write_doorbell(STRATA_NIC_DOORBELL_TAIL, UINT16_MAX);
    rig.settle();
    EXPECT_EQ(pair.near.counter(STRATA_NIC_COUNTER_BAD_DOORBELLS), 3);

    closed.push_only(put(pair.link.near, pair.remote.at(0), pair.local.at(0), 8), 2);
    closed.write_doorbell(STRATA_NIC_DOORBELL_ARM, 77);
    pair.queue->write_doorbell(STRATA_NIC_DOORBELL_TAIL, 0);
    pair.queue->write_doorbell(0x400, 2);
    rig.settle();
    EXPECT_EQ(pair.near.counter(STRATA_NIC_COUNTER_FETCHES), 0);
    EXPECT_EQ(pair.near.counter(STRATA_NIC_COUNTER_REQUESTS_SENT), 0);
    pair.prove_working();
}

// A CPU may break a write-combined store up, or deliver it after the tail.
CARD_TEST(takes_a_push_only_as_a_hint)
{
    Pair pair(rig);
    auto increment = [&] {
        pair.remote.expect_atomic(0, 8, STRATA_NIC_ATOMIC_ADD, 1);
        return atomic(pair.link.near, pair.remote.at(0), 8, STRATA_NIC_ATOMIC_ADD, 1);
    };
    Queue &queue = *pair.queue;

    rig.step = "a push in pieces";
    Descriptor descriptor = increment();
    queue.write(descriptor);
    uint64_t words[STRATA_NIC_LINE_BYTES / 8];
    std::memcpy(words, &descriptor, sizeof words);
    for (size_t i = 0; i < std::size(words); i++)
        queue.write_doorbell(
            STRATA_NIC_DOORBELL_PUSH + queue.tail() * STRATA_NIC_LINE_BYTES + 8 * i, words[i]);
    queue.finish();

    for (sim::Cycle lateness : {0, 100, 5000}) {
        rig.step = "a push after its tail";
        queue.post(descriptor = increment());
        rig.pause(lateness);
        queue.push_only(descriptor, queue.tail());
        queue.finish();
    }
    rig.settle();
    EXPECT_EQ(pair.near.counter(STRATA_NIC_COUNTER_PUSHES), 0);

    rig.step = "a push that comes twice";
    queue.write(descriptor = increment());
    queue.push_only(descriptor, queue.tail());
    queue.push_only(descriptor, queue.tail());
    queue.finish();
    EXPECT_EQ(pair.near.counter(STRATA_NIC_COUNTER_PUSHES), 1);

    rig.step = "a push to a busy queue";
    queue.post(pair.put(100, 100, 60'000));
    for (int i = 0; i < 40; i++)
        queue.push(increment());
    queue.finish();
}

CARD_TEST(carries_every_short_length_at_every_lane)
{
    constexpr uint32_t STRIDE = 320;
    Pair pair(rig, {});
    for (bool gets : {false, true})
        for (uint32_t first_length = 1; first_length <= 136; first_length += 4) {
            for (uint32_t i = 0; i < 4 * 64; i++) {
                uint64_t to = i * STRIDE + i % 64, from = rig.random.below(80'000);
                uint32_t length = first_length + i / 64;
                pair.queue->write(gets ? pair.get(to, from, length) : pair.put(to, from, length));
            }
            pair.queue->finish();
            rig.check_memory();
        }
}

CARD_TEST(carries_a_transfer_longer_than_every_window)
{
    constexpr uint32_t BYTES = (2 << 20) + 1234;
    Pair pair(rig, {});
    Region &local = pair.near.add_region({2 * BYTES, 7});
    Region &remote = pair.far.add_region({BYTES, 4000});
    remote.expect_copy(0, local.model(0), BYTES);
    local.expect_copy(BYTES, local.model(0), BYTES);
    pair.queue->write(put(pair.link.near, remote.at(0), local.at(0), BYTES));
    pair.queue->write(get(pair.link.near, local.at(BYTES), remote.at(0), BYTES));
    pair.queue->finish();
    rig.check_memory();
}

} // namespace strata::tb
