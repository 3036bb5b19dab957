// Small puts that share frames, and gets whose line comes with their receipt.
#include <cstring>
#include <utility>

#include "gateware/tb/card/pair.h"
#include "gateware/tb/card/peer.h"

namespace strata::tb
{
namespace
{

struct PackingPair : Pair {
    explicit PackingPair(Rig &owner) : Pair(owner)
    {
        link = rig.connect(
            near, far, {OUR_DOMAIN, STRATA_NIC_CHANNEL_VENDOR_OPCODES | STRATA_NIC_CHANNEL_PACKS});
        queue = &near.add_queue({11});
    }

    // The packets that one block of descriptors takes.
    uint64_t packets_for(const std::vector<Descriptor> &descriptors)
    {
        uint64_t before = near.counter(STRATA_NIC_COUNTER_REQUESTS_SENT);
        for (const Descriptor &descriptor : descriptors)
            queue->write(descriptor);
        queue->finish();
        rig.check_memory();
        return near.counter(STRATA_NIC_COUNTER_REQUESTS_SENT) - before;
    }
};

constexpr size_t WORD = 8, FURTHER = 12, PACKED_BYTES = WORD + 3 * FURTHER;

// Each write's data is the same, and `offsets` are those of the writes after the first.
Packet packed(Peer &peer, uint32_t count, const std::vector<uint64_t> &offsets)
{
    Packet packet = peer.request(PACKED_WRITE, 0, count);
    sim::Frame body{std::vector<uint8_t>(PACKED_BYTES, 0x5a)};
    for (size_t i = 0; i < offsets.size(); i++)
        set_field(body, WORD + FURTHER * i, 4, peer.region.at(offsets[i]).address);
    packet.payload = body.bytes;
    return packet;
}

void expect_written(Peer &peer, const std::vector<uint64_t> &offsets)
{
    for (uint64_t offset : offsets)
        peer.region.expect_copy(offset, std::vector<uint8_t>(WORD, 0x5a).data(), WORD);
}

} // namespace

CARD_TEST(packs_up_to_four_puts)
{
    PackingPair pair(rig);
    for (unsigned count = 1; count <= 9; count++) {
        std::vector<Descriptor> puts;
        for (unsigned i = 0; i < count; i++)
            puts.push_back(pair.put_word(WORD * rig.random.below(3) + 4096 * (i % 2)));
        EXPECT_EQ(pair.packets_for(puts), (count + 3) / 4);
    }
    EXPECT_EQ(pair.far.counter(STRATA_NIC_COUNTER_WRITES_SERVED), pair.queue->posted());
    EXPECT_EQ(pair.near.counter(STRATA_NIC_COUNTER_COMPLETIONS), pair.queue->posted());
    EXPECT_EQ(pair.far.counter(STRATA_NIC_COUNTER_ATOMICS_SERVED), 0);
}

CARD_TEST(packs_only_what_belongs_together)
{
    PackingPair pair(rig);
    Region &other = pair.far.add_region();
    uint16_t plain = rig.connect(pair.near, pair.far).near;
    const uint64_t word = rig.random.next();
    auto put_at = [&](uint16_t channel, Region &region, uint64_t offset, uint8_t length) {
        region.expect_copy(offset, &word, length);
        return put_inline(channel, region.at(offset), &word, length);
    };
    uint16_t channel = pair.link.near;
    auto keeps_apart = [&](const Descriptor &odd) {
        return pair.packets_for({pair.put_word(0), odd, pair.put_word(8)}) == 3;
    };
    EXPECT(keeps_apart(put_at(channel, other, 0, WORD)));
    EXPECT(keeps_apart(put_at(channel, pair.remote, 100, WORD)));
    EXPECT(keeps_apart(put_at(channel, pair.remote, 200, 4)));
    EXPECT(keeps_apart(put_at(plain, pair.remote, 400, WORD)));
    EXPECT(keeps_apart(pair.put(800, 0, WORD)));
    EXPECT_EQ(pair.packets_for({put_at(plain, other, 0, WORD), put_at(plain, other, 8, WORD)}), 2);
}

CARD_TEST(packs_no_put_across_4_gib)
{
    PackingPair pair(rig);
    Descriptor beyond =
        put_inline(pair.link.near, pair.remote.at((1ULL << 32) + 8), "intruder", WORD);
    pair.queue->write(pair.put_word(0));
    pair.queue->write(beyond);
    EXPECT_EQ(pair.queue->wait_for_error(), STRATA_NIC_ERROR_REMOTE_ACCESS);
}

CARD_TEST(packed_puts_take_effect_once_and_in_order_under_faults)
{
    PackingPair pair(rig);
    pair.near.write(STRATA_NIC_REG_TICK_CYCLES, 1000);
    rig.mistreat_frames({0.01, 0.05, 0.01, 0.01});
    for (unsigned i = 0; i < 2000; i++) {
        uint64_t offset = WORD * rig.random.below(40);
        if (rig.random.chance(0.1)) {
            pair.remote.expect_atomic(offset, WORD, STRATA_NIC_ATOMIC_ADD, 1);
            pair.queue->write(
                atomic(pair.link.near, pair.remote.at(offset), WORD, STRATA_NIC_ATOMIC_ADD, 1));
        } else {
            pair.queue->write(pair.put_word(offset));
        }
        if (rig.random.chance(0.05)) pair.queue->ring();
    }
    pair.queue->finish();
    rig.settle();
    EXPECT(pair.near.counter(STRATA_NIC_COUNTER_PACKED_PUTS) > 1000);
    EXPECT_EQ(pair.far.counter(STRATA_NIC_COUNTER_WRITES_SERVED) +
                  pair.far.counter(STRATA_NIC_COUNTER_ATOMICS_SERVED),
              2000);
}

CARD_TEST(packed_writes_are_checked_one_by_one)
{
    Peer peer(rig);
    auto refused = [&](const Packet &packet, uint8_t syndrome) {
        peer.send(packet);
        peer.expect_nak(packet.psn, syndrome);
        rig.settle();
        rig.check_memory();
        peer.reconnect();
    };
    for (uint32_t count : {0, 5, 0x102})
        refused(packed(peer, count, {64, 128, 192}), NAK_INVALID);
    expect_written(peer, {0, 64});
    refused(packed(peer, 4, {64, peer.region.size(), 192}), NAK_ACCESS);
    refused(packed(peer, 4, {64, 132, 192}), NAK_INVALID);

    Packet good = packed(peer, 3, {256, 512, 1024});
    expect_written(peer, {256, 512});
    peer.send(good);
    peer.expect_ack(good.psn);
    peer.prove_working();
}

CARD_TEST(lines_come_in_one_write_with_their_receipt)
{
    Pair pair(rig);
    for (uint32_t length = 1; length <= STRATA_NIC_LINE_BYTES; length++) {
        auto receipt =
            static_cast<uint8_t>(16 * rig.random.between(1, 15) + 4 * rig.random.between(1, 3));
        uint64_t offset = rig.random.between(3000, 3200);
        std::array<uint8_t, STRATA_NIC_LINE_BYTES> wanted{};
        std::memcpy(wanted.data(), pair.remote.model(offset), length);
        // Others' payloads lie before and after its own in the receive buffer.
        pair.queue->write(pair.get(0, length, 10 * length));
        pair.queue->write(get_line(pair.link.near, pair.remote.at(offset), length, receipt));
        pair.queue->write(pair.get(1000, length, length));
        pair.queue->receipt(receipt) = {};
        EXPECT_EQ(pair.queue->take_receipt(receipt).error, STRATA_NIC_ERROR_NONE);
        EXPECT(std::memcmp(pair.queue->line(receipt), wanted.data(), wanted.size()) == 0);
        pair.queue->finish();
    }
}

CARD_TEST(lines_follow_each_other_under_faults)
{
    Pair pair(rig);
    pair.near.write(STRATA_NIC_REG_TICK_CYCLES, 1000);
    rig.mistreat_frames({0.03, 0.1, 0.03, 0.03});
    for (unsigned round = 0; round < 8; round++) {
        pair.remote.scramble(0, 1000);
        for (unsigned receipt = 8; receipt < STRATA_NIC_RECEIPTS; receipt += 16)
            pair.queue->write(get_line(pair.link.near, pair.remote.at(receipt), 64, receipt));
        pair.queue->finish();
        for (unsigned receipt = 8; receipt < STRATA_NIC_RECEIPTS; receipt += 16)
            EXPECT(std::memcmp(pair.queue->line(receipt), pair.remote.model(receipt), 64) == 0);
    }
}

CARD_TEST(lines_that_fail_or_are_orphaned_hold_up_no_other)
{
    Pair pair(rig);
    pair.queue->post(get_line(pair.link.near, pair.remote.at(pair.remote.size()), 64, 8));
    EXPECT_EQ(pair.queue->take_receipt(8).error, STRATA_NIC_ERROR_REMOTE_ACCESS);
    pair.recover();

    bool is_sent = false;
    rig.on_packet = [&](const Packet &) { return std::exchange(is_sent, true); };
    pair.queue->post(get_line(pair.link.near, pair.remote.at(0), 64, 8));
    rig.wait("the read", [&] { return is_sent; });
    pair.queue = &pair.near.reopen_queue(*pair.queue);
    pair.queue->post(get_line(pair.link.near, pair.remote.at(64), 64, 8));
    pair.queue->take_receipt(8);
    EXPECT(std::memcmp(pair.queue->line(8), pair.remote.model(64), 64) == 0);
}

} // namespace strata::tb
