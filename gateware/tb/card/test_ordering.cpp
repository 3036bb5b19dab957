// Graded ordering. Each test loses one channel's packets for a while, and sees what passes them.
// ordering_rules.toml names, for each rule, the test that fails without it.
#include <cstring>

#include "gateware/tb/card/pair.h"

namespace strata::tb
{
namespace
{

constexpr unsigned STRICT = STRATA_NIC_ORDER_STRICT, RELAXED = STRATA_NIC_ORDER_RELAXED,
                   UNORDERED = STRATA_NIC_ORDER_UNORDERED, FENCE = STRATA_NIC_ORDER_FENCE;
constexpr sim::Cycle TICK = 1000, A_WHILE = 5000;
constexpr uint64_t FIRST = 0, SECOND = 20'000, THIRD = 40'000;
constexpr ChannelOptions PACKING{OUR_DOMAIN,
                                 STRATA_NIC_CHANNEL_VENDOR_OPCODES | STRATA_NIC_CHANNEL_PACKS};

Descriptor on(const Connection &link, Descriptor descriptor)
{
    descriptor.head.channel = link.near;
    return descriptor;
}

// A queue and twin channels, of which `slow` loses every request until it is released.
struct Paths : Pair {
    Paths(Rig &owner, uint8_t flags, const ChannelOptions &options = {})
        : Pair(owner), twins(rig.connect_twins(near, far, options)), slow(twins[0]), fast(twins[1])
    {
        queue = &near.add_queue({10, OUR_DOMAIN, flags});
        near.write(STRATA_NIC_REG_TICK_CYCLES, TICK);
        rig.on_packet = [this](const Packet &packet) {
            bool is_request = packet.to.ip == far.address.ip;
            sent_fast += is_request && packet.qp == fast.far_qp && packet.opcode != ORDER_MARK;
            return !(is_held && is_request && packet.qp == slow.far_qp);
        };
    }

    Paths(const Paths &) = delete;
    Paths &operator=(const Paths &) = delete;

    ~Paths()
    {
        rig.forget_callbacks();
    }

    void run_a_while()
    {
        queue->ring();
        rig.pause(A_WHILE);
    }

    bool has_landed(uint64_t offset)
    {
        return std::memcmp(remote.actual(offset), remote.model(offset), 8) == 0;
    }

    void release()
    {
        is_held = false;
        queue->finish();
        rig.check_memory();
    }

    // Fails at the instant when the word at `later` shows without the bytes at `earlier`.
    void demand_order(uint64_t earlier, size_t length, uint64_t later)
    {
        remote.pages_access.after_write = [=] {
            if (has_landed(later)) remote.check(earlier, length);
        };
    }

    Descriptor fetch_add(uint64_t offset)
    {
        remote.expect_atomic(offset, 8, STRATA_NIC_ATOMIC_ADD, 1);
        return atomic(0, remote.at(offset), 8, STRATA_NIC_ATOMIC_ADD, 1).with_receipt(1);
    }

    Descriptor signal(uint64_t offset)
    {
        uint64_t value = rig.random.next();
        remote.expect_atomic(offset, 8, STRATA_NIC_ATOMIC_SWAP, value);
        return atomic(fast.near, remote.at(offset), 8, STRATA_NIC_ATOMIC_SWAP, value);
    }

    // Whether a put with these tags takes effect while `earlier` is held.
    bool passes(const Descriptor &earlier, unsigned tags)
    {
        is_held = true;
        queue->write(on(slow, earlier));
        queue->write(on(fast, put_word(SECOND)).tagged(tags));
        sent_fast = 0;
        run_a_while();
        bool passed = has_landed(SECOND);
        was_sent = sent_fast != 0;
        release();
        return passed;
    }

    std::array<Connection, 2> twins;
    const Connection &slow, &fast;
    bool is_held = true, was_sent = false;
    unsigned sent_fast = 0;
};

// Whether a put with the later tag passes one with the earlier, and whether it leaves meanwhile.
struct Case {
    const char *name;
    uint8_t mode;
    unsigned earlier, later;
    bool passes, is_sent;
};

constexpr uint8_t ROL = STRATA_NIC_QUEUE_PACKET_ORDER, ROI = STRATA_NIC_QUEUE_INITIATOR_ORDER,
                  ROT = STRATA_NIC_QUEUE_TARGET_ORDER, UNO = STRATA_NIC_QUEUE_UNRELIABLE;
constexpr Case CASES[] = {
    {"initiator_strict_follows_strict", ROI, STRICT, STRICT, false, false},
    {"initiator_strict_follows_relaxed", ROI, RELAXED, STRICT, false, false},
    {"initiator_strict_passes_unordered", ROI, UNORDERED, STRICT, true, true},
    {"initiator_relaxed_passes_strict", ROI, STRICT, RELAXED, true, true},
    {"initiator_unordered_passes_strict", ROI, STRICT, UNORDERED, true, true},
    {"target_strict_follows_strict", ROT, STRICT, STRICT, false, true},
    {"target_strict_follows_relaxed", ROT, RELAXED, STRICT, false, true},
    {"target_relaxed_passes_strict", ROT, STRICT, RELAXED, true, true},
    {"target_unordered_passes_strict", ROT, STRICT, UNORDERED, true, true},
    {"packet_channels_are_independent", ROL, STRICT, STRICT, true, true},
    {"fence_passes_a_put", ROL, STRICT, FENCE, true, true},
};

[[maybe_unused]] const bool added = [] {
    for (const Case &each : CASES)
        add_test(std::string("order_") + each.name, [&each](Rig &rig) {
            Paths paths(rig, each.mode);
            EXPECT_EQ(paths.passes(paths.put(FIRST, 0, 9000).tagged(each.earlier), each.later),
                      each.passes);
            EXPECT_EQ(paths.was_sent, each.is_sent);
        });
    return true;
}();

void signal_follows_other_channels(Rig &rig, uint8_t mode)
{
    Paths paths(rig, mode);
    paths.queue->write(on(paths.slow, paths.put(FIRST, 0, 9000)).tagged(RELAXED));
    Descriptor data = on(paths.fast, paths.put(SECOND, 0, 9000));
    paths.queue->write(data.then(paths.signal(THIRD)).tagged(RELAXED));
    paths.demand_order(FIRST, SECOND + 9000, THIRD);
    paths.run_a_while();
    EXPECT(paths.has_landed(SECOND) && !paths.has_landed(THIRD));
    paths.release();
}

} // namespace

CARD_TEST(order_fence_follows_a_get)
{
    for (uint8_t mode : {ROL, ROI, ROT}) {
        Paths paths(rig, mode);
        EXPECT(!paths.passes(paths.get(0, FIRST, 9000).tagged(UNORDERED), UNORDERED | FENCE));
        EXPECT(paths.passes(paths.get(0, FIRST, 9000).tagged(UNORDERED), UNORDERED));
    }
}

CARD_TEST(order_fence_follows_a_fetching_atomic)
{
    Paths paths(rig, ROL);
    EXPECT(!paths.passes(paths.fetch_add(FIRST), FENCE));
}

CARD_TEST(order_fence_lets_a_put_forward_what_a_get_fetched)
{
    Pair pair(rig);
    pair.queue->write(pair.get(100, FIRST, 15'000));
    pair.queue->write(pair.put(THIRD, 100, 15'000).tagged(FENCE));
    pair.queue->finish();
}

CARD_TEST(order_initiator_signal_follows_other_channels)
{
    signal_follows_other_channels(rig, ROI);
}

CARD_TEST(order_target_signal_follows_other_channels)
{
    signal_follows_other_channels(rig, ROT);
}

CARD_TEST(order_initiator_spans_nodes)
{
    Paths paths(rig, ROI);
    Host &third = rig.add_host({});
    Region &flag = third.add_region();
    flag.pages_access.after_write = [&] { paths.remote.check_all(); };
    flag.expect_copy(0, paths.local.model(0), 8);
    paths.queue->write(on(paths.slow, paths.put(FIRST, 0, 9000)).tagged(RELAXED));
    paths.queue->write(put(rig.connect(paths.near, third).near, flag.at(0), paths.local.at(0), 8));
    paths.run_a_while();
    paths.release();
}

CARD_TEST(order_waiting_holds_up_its_own_queue)
{
    Paths paths(rig, ROI);
    paths.queue->write(on(paths.slow, paths.put_word(FIRST)));
    paths.queue->write(on(paths.fast, paths.put_word(SECOND)));
    paths.queue->write(on(paths.fast, paths.put_word(THIRD)).tagged(UNORDERED));
    paths.run_a_while();
    EXPECT(!paths.has_landed(THIRD));
    paths.release();
}

CARD_TEST(order_waiting_holds_up_no_other_queue)
{
    Paths paths(rig, ROI);
    paths.queue->write(on(paths.slow, paths.put_word(FIRST)));
    paths.queue->write(on(paths.fast, paths.put_word(SECOND)));
    paths.run_a_while();
    Queue &other = paths.near.add_queue({8, OUR_DOMAIN, ROI});
    for (uint64_t offset : {THIRD, THIRD + 8})
        other.write(on(paths.fast, paths.put_word(offset)));
    other.ring();
    rig.pause(A_WHILE);
    EXPECT_EQ(other.status().completed, 2);
    paths.release();
}

// In each round, one frame could hold two neighbouring puts if it were not for their tags.
CARD_TEST(order_survives_packing)
{
    Paths paths(rig, ROI, PACKING);
    auto last_waits = [&](const Descriptor &first, const Descriptor &second, unsigned tags) {
        paths.is_held = true;
        paths.queue->write(first);
        paths.queue->write(second);
        paths.queue->write(on(paths.fast, paths.put_word(THIRD)).tagged(tags));
        paths.run_a_while();
        bool waited = !paths.has_landed(THIRD);
        paths.release();
        return waited;
    };
    auto put_on = [&](const Connection &link, uint64_t to, unsigned tags) {
        return on(link, paths.put_word(to)).tagged(tags);
    };
    EXPECT(last_waits(put_on(paths.slow, FIRST, RELAXED), put_on(paths.fast, SECOND, RELAXED),
                      STRICT));
    EXPECT(last_waits(on(paths.slow, paths.get(0, FIRST, 8)), put_on(paths.fast, SECOND, RELAXED),
                      RELAXED | FENCE));
    EXPECT(last_waits(put_on(paths.slow, FIRST, UNORDERED), put_on(paths.slow, SECOND, RELAXED),
                      STRICT));
}

CARD_TEST(order_marks_go_only_when_the_twin_is_busy)
{
    Paths paths(rig, ROT);
    paths.is_held = false;
    for (const Connection &link : {paths.slow, paths.fast, paths.link}) {
        for (unsigned i = 0; i < 20; i++)
            paths.queue->write(on(link, paths.put_word(8 * i)));
        paths.queue->finish();
    }
    EXPECT_EQ(paths.near.counter(STRATA_NIC_COUNTER_ORDER_MARKS), 0);
    EXPECT(!paths.passes(paths.put_word(FIRST), STRICT));
    EXPECT_EQ(paths.near.counter(STRATA_NIC_COUNTER_ORDER_MARKS), 1);
    EXPECT(paths.far.counter(STRATA_NIC_COUNTER_EARLY_MARKS) > 0);
}

CARD_TEST(order_a_silent_twin_draws_few_resends)
{
    Paths paths(rig, ROT);
    paths.queue->write(on(paths.slow, paths.put_word(FIRST)));
    paths.queue->write(on(paths.fast, paths.put(SECOND, 0, 9000)));
    for (unsigned i = 0; i < 3; i++)
        paths.run_a_while();
    EXPECT(paths.far.counter(STRATA_NIC_COUNTER_EARLY_MARKS) > 7);
    EXPECT_EQ(paths.near.counter(STRATA_NIC_COUNTER_NAKS_RECEIVED), 7);
    paths.release();
}

CARD_TEST(order_target_stops_at_a_failed_twin)
{
    Paths paths(rig, ROT);
    paths.is_held = false;
    Queue &other = paths.near.add_queue();
    other.write(put(paths.slow.near, paths.remote.at(paths.remote.size()), paths.local.at(0), 8));
    EXPECT_EQ(other.wait_for_error(), STRATA_NIC_ERROR_REMOTE_ACCESS);
    paths.queue->write(put(paths.fast.near, paths.remote.at(0), paths.local.at(0), 8));
    EXPECT_EQ(paths.queue->wait_for_error(), STRATA_NIC_ERROR_REMOTE_ACCESS);
    EXPECT_EQ(paths.queue->status().error_channel, paths.slow.near);
}

// Strict writes of one word, and atomics that fetch it, hop between the twins of a faulty network.
CARD_TEST(order_holds_across_twins_under_faults)
{
    for (uint8_t mode : {ROI, ROT}) {
        Paths paths(rig, mode);
        paths.is_held = false;
        rig.mistreat_frames({0.03, 0.03, 0.1, 0.01});
        std::vector<uint64_t> olds;
        for (unsigned receipt = 1; receipt < 60; receipt++) {
            auto either = [&] { return paths.twins[rig.random.below(2)]; };
            paths.queue->write(on(either(), paths.put(FIRST, 8 * receipt, 8 + 100 * receipt)));
            uint64_t old = paths.remote.expect_atomic(FIRST, 8, STRATA_NIC_ATOMIC_ADD, 1);
            paths.queue->post(
                atomic(either().near, paths.remote.at(FIRST), 8, STRATA_NIC_ATOMIC_ADD, 1)
                    .with_receipt(receipt));
            olds.push_back(old);
        }
        paths.release();
        for (unsigned i = 0; i < olds.size(); i++)
            EXPECT_EQ(paths.queue->take_receipt(i + 1).value, olds[i]);
        rig.settle();
    }
}

CARD_TEST(order_packet_keeps_a_channel_in_order)
{
    Paths paths(rig, ROL);
    paths.queue->write(on(paths.slow, paths.put_word(FIRST)));
    paths.queue->ring();
    rig.pause(TICK);
    paths.is_held = false;
    paths.queue->write(on(paths.slow, paths.put_word(SECOND)));
    paths.demand_order(FIRST, 8, SECOND);
    paths.release();
}

CARD_TEST(order_packet_get_sees_an_earlier_put)
{
    Pair pair(rig);
    for (unsigned i = 0; i < 10; i++) {
        pair.queue->write(pair.put(FIRST, 100 * i, 4000));
        pair.queue->write(pair.get(THIRD, FIRST + 3990, 10));
        pair.queue->finish();
        rig.check_memory();
    }
}

CARD_TEST(order_completion_follows_visibility)
{
    Pair pair(rig, {});
    pair.far.card.bus.options.write_delay = TICK;
    pair.far.card.bus.options.read_delay = 2 * TICK;
    for (unsigned i = 0; i < 10; i++) {
        pair.queue->write(pair.put_word(FIRST));
        pair.queue->finish();
        rig.check_memory();
    }
}

CARD_TEST(order_completions_as_they_finish)
{
    Paths paths(rig, ROL);
    paths.queue->write(on(paths.slow, paths.put_word(FIRST)));
    paths.queue->write(on(paths.fast, paths.put_word(SECOND)));
    paths.run_a_while();
    EXPECT_EQ(paths.queue->status().completed, 1);
    paths.release();
}

CARD_TEST(order_completions_as_they_were_issued)
{
    constexpr unsigned AHEAD = 5, BEHIND = 100;
    Paths paths(rig, ROL | STRATA_NIC_QUEUE_ISSUE_ORDER);
    for (unsigned i = 0; i <= AHEAD + BEHIND; i++)
        paths.queue->write(on(i == AHEAD ? paths.slow : paths.fast,
                              paths.put(5000 * (i % 9), 0, i % 7 ? 8 : 5000)));
    paths.run_a_while();
    EXPECT_EQ(paths.queue->status().completed, AHEAD);
    EXPECT(paths.sent_fast >= AHEAD + STRATA_NIC_ISSUE_ORDER_WINDOW - 1);
    paths.release();
}

CARD_TEST(order_completions_as_issued_count_small_puts)
{
    Paths paths(rig, ROL | STRATA_NIC_QUEUE_ISSUE_ORDER, PACKING);
    for (unsigned i = 0; i < 6; i++)
        paths.queue->write(on(i == 4 ? paths.slow : paths.fast, paths.put_word(8 * i)));
    paths.run_a_while();
    EXPECT_EQ(paths.queue->status().completed, 4);
    paths.release();
}

CARD_TEST(order_unreliable_puts_go_once_and_unanswered)
{
    Paths paths(rig, UNO);
    const uint64_t lost = 0;
    paths.queue->push(put_inline(paths.slow.near, paths.remote.at(FIRST), &lost, sizeof lost));
    paths.queue->finish();
    paths.is_held = false;
    // A lost one leaves no gap for the next, or for reliable traffic.
    paths.queue->write(on(paths.slow, paths.put(SECOND, 3, 9000)));
    paths.queue->write(on(paths.slow, paths.put_word(THIRD)));
    paths.queue->finish();
    rig.pause(A_WHILE);
    rig.check_memory();
    EXPECT_EQ(paths.near.counter(STRATA_NIC_COUNTER_FRAMES_SENT), 5);
    EXPECT_EQ(paths.near.counter(STRATA_NIC_COUNTER_COMPLETIONS), 3);
    EXPECT_EQ(paths.far.counter(STRATA_NIC_COUNTER_FRAMES_SENT), 0);
    paths.prove_working(paths.near.add_queue(), paths.slow.near);
}

CARD_TEST(order_unreliable_puts_complete_when_their_source_is_free)
{
    Paths paths(rig, UNO);
    paths.queue->write(on(paths.fast, paths.put(FIRST, 0, 60'000)));
    paths.queue->finish();
    paths.local.scramble(0, 60'000);
    rig.settle();
}

CARD_TEST(order_unreliable_puts_are_checked_and_fail_no_channel)
{
    Paths paths(rig, UNO);
    Place beyond = paths.remote.at(paths.remote.size() - 4);
    paths.queue->write(put(paths.fast.near, beyond, paths.local.at(0), 8));
    paths.queue->finish();
    rig.settle();
    EXPECT_EQ(paths.far.counter(STRATA_NIC_COUNTER_ACCESS_ERRORS), 1);
    paths.prove_working(paths.near.add_queue(), paths.fast.near);
}

CARD_TEST(order_unreliable_queues_take_only_plain_puts)
{
    Paths paths(rig, UNO);
    uint16_t channel = paths.fast.near;
    Place here = paths.local.at(0), there = paths.remote.at(0);
    Descriptor plain = put(channel, there, here, 8),
               add = atomic(channel, there, 8, STRATA_NIC_ATOMIC_ADD, 1);
    auto error_of = [&](const Descriptor &descriptor) {
        Queue &queue = paths.near.add_queue({8, OUR_DOMAIN, UNO});
        queue.write(descriptor);
        return queue.wait_for_error();
    };
    for (const Descriptor &bad : {get(channel, here, there, 8), get_small(channel, there, 8, 1),
                                  add, plain.then(add), plain.with_receipt(1)})
        EXPECT_EQ(error_of(bad), STRATA_NIC_ERROR_MALFORMED);
    EXPECT_EQ(error_of(on(paths.link, plain)), STRATA_NIC_ERROR_UNSUPPORTED);
}

} // namespace strata::tb
