// Congestion control: marks, notifications, rates and pauses, and the switch's part in them.
#include <algorithm>

#include "gateware/tb/card/flow.h"
#include "gateware/tb/card/pair.h"
#include "gateware/tb/card/peer.h"

namespace strata::tb
{
namespace
{

Packet marked(Packet packet)
{
    packet.ecn = ECN_MARKED;
    return packet;
}

// What the far end of a flow's channel would send.
struct Notifier {
    Notifier(Rig &owner, Host &near, Host &far, const Flow &flow)
        : rig(owner), port(rig.world.network().add_port([](const sim::Frame &) {}))
    {
        packet.from = {rig.new_station().mac, far.address.ip};
        packet.to = near.address;
        packet.opcode = CONGESTION;
        packet.wants_ack = false;
        packet.backward_congestion = true;
        packet.payload.resize(16);
        packet.qp = flow.links[0].near_qp;
    }

    void send(unsigned count)
    {
        for (unsigned i = 0; i < count; i++)
            rig.world.network().send(port, build(packet));
        rig.pause(200);
    }

    Rig &rig;
    sim::Switch::Port port;
    Packet packet;
};

void expect_fair(Rig &rig, Incast &incast)
{
    incast.run();
    rig.step = format("goodput %.2f, least share %.2f", incast.goodput, incast.least_share);
    EXPECT(incast.goodput >= 0.85 && incast.least_share >= 0.5);
    for (Flow &flow : incast.flows)
        flow.finish();
    EXPECT(incast.total(STRATA_NIC_COUNTER_RATE_CUTS) > 0);
}

// Two cards put to a third by different ports, which is more than its bus takes.
uint64_t overflows_of_two_to_one(Rig &rig, uint8_t network)
{
    Host &target = rig.add_host({});
    target.write(STRATA_NIC_REG_NETWORK, network);
    std::deque<Flow> flows;
    for (uint8_t flags : ON_PORT)
        flows.emplace_back(rig, rig.add_host({}), target, FlowOptions{256 << 10, false, {flags}});
    for (Flow &flow : flows)
        flow.start();
    for (Flow &flow : flows)
        flow.finish();
    EXPECT_EQ(target.counter(STRATA_NIC_COUNTER_PAUSES_SENT) > 0, network != 0);
    return target.counter(STRATA_NIC_COUNTER_OVERFLOWS);
}

} // namespace

CARD_TEST(congestion_marks_draw_notifications)
{
    Peer peer(rig);
    auto write = [&] {
        Packet packet = marked(peer.write(0, 8));
        peer.region.expect_copy(0, packet.payload.data(), 8);
        peer.send(packet);
        return packet;
    };
    rig.step = "a card as it comes out of reset";
    uint32_t psn = write().psn;
    Packet ack = peer.receive();
    EXPECT(ack.opcode == ACK && ack.psn == psn && ack.ecn == 0);
    peer.expect_silence();

    rig.step = "marks close together";
    peer.host.write(STRATA_NIC_REG_NETWORK, STRATA_NIC_NETWORK_ECN);
    EXPECT_EQ(peer.host.read(STRATA_NIC_REG_NETWORK), STRATA_NIC_NETWORK_ECN);
    for (int round = 0; round < 2; round++) {
        for (int i = 0; i < 5; i++)
            psn = write().psn;
        Packet notification = peer.receive();
        EXPECT_EQ(notification.opcode, CONGESTION);
        EXPECT(notification.backward_congestion && !notification.wants_ack);
        EXPECT(notification.psn == 0 && notification.payload == std::vector<uint8_t>(16));
        EXPECT_EQ(notification.ecn, ECN_CAPABLE);
        peer.expect_ack(psn);
        peer.expect_silence();
    }
    EXPECT_EQ(peer.host.counter(STRATA_NIC_COUNTER_CONGESTION_MARKS), 10);
    EXPECT_EQ(peer.host.counter(STRATA_NIC_COUNTER_NOTIFICATIONS_SENT), 2);

    rig.step = "a marked packet of a stranger's";
    Packet stranger = marked(peer.write(0, 8));
    stranger.from.ip++;
    peer.send(stranger);
    peer.expect_silence();
}

CARD_TEST(congestion_notifications_slow_one_channel_for_a_while)
{
    constexpr uint64_t BYTES = 256 << 10;
    Host &near = rig.add_host({}), &far = rig.add_host({});
    near.write(STRATA_NIC_REG_NETWORK, STRATA_NIC_NETWORK_ECN);
    Flow slowed(rig, near, far, {BYTES}), other(rig, near, far, {BYTES});
    Notifier notifier(rig, near, far, slowed);

    rig.step = "a stranger's notification";
    notifier.packet.from.ip++;
    notifier.send(1);
    EXPECT_EQ(near.counter(STRATA_NIC_COUNTER_RATE_CUTS), 0);
    notifier.packet.from.ip--;

    // A half, and then eleven sixteenths off it, leave a quarter.
    notifier.send(12);
    slowed.start();
    other.start();
    double other_rate = other.finish(), rate = slowed.finish();
    rig.step = format("%.1f Gb/s beside %.1f", rate, other_rate);
    EXPECT(rate > 24 && rate < 45 && other_rate > 65);
    EXPECT_EQ(near.counter(STRATA_NIC_COUNTER_NOTIFICATIONS_RECEIVED), 12);
    EXPECT_EQ(near.counter(STRATA_NIC_COUNTER_REQUESTS_RESENT), 0);

    rig.settle();
    slowed.start();
    EXPECT(slowed.finish() > 75);
}

CARD_TEST(congestion_marked_puts_are_slowed)
{
    Host &near = rig.add_host({}), &far = rig.add_host({});
    for (Host *host : {&near, &far})
        host->write(STRATA_NIC_REG_NETWORK, STRATA_NIC_NETWORK_ECN);
    Flow flow(rig, near, far, {128 << 10, false, {ON_PORT[1]}});
    rig.world.network().set_faults(sim::parse_faults("mark=100%"));
    flow.start();
    EXPECT(flow.finish() < 40);
    EXPECT_EQ(far.counter(STRATA_NIC_COUNTER_CONGESTION_MARKS), 32);
    EXPECT_EQ(near.counter(STRATA_NIC_COUNTER_RATE_CUTS),
              far.counter(STRATA_NIC_COUNTER_NOTIFICATIONS_SENT));
    EXPECT_EQ(far.counter(STRATA_NIC_COUNTER_SECOND_PORT_FRAMES),
              far.counter(STRATA_NIC_COUNTER_FRAMES_SENT));
}

CARD_TEST(congestion_marked_responses_slow_gets)
{
    Host &near = rig.add_host({}), &far = rig.add_host({});
    for (Host *host : {&near, &far})
        host->write(STRATA_NIC_REG_NETWORK, STRATA_NIC_NETWORK_ECN);
    Flow flow(rig, near, far, {128 << 10, true});
    rig.world.network().set_faults(sim::parse_faults("mark=100%"));
    flow.start();
    EXPECT(flow.finish() < 40);
    EXPECT(near.counter(STRATA_NIC_COUNTER_RATE_CUTS) > 0);
    for (Host *host : {&near, &far})
        EXPECT_EQ(host->counter(STRATA_NIC_COUNTER_NOTIFICATIONS_SENT), 0);
}

CARD_TEST(congestion_paces_resends_too)
{
    Host &near = rig.add_host({}), &far = rig.add_host({});
    near.write(STRATA_NIC_REG_NETWORK, STRATA_NIC_NETWORK_ECN);
    Flow flow(rig, near, far, {256 << 10});
    Notifier notifier(rig, near, far, flow);
    rig.on_packet = [](const Packet &) { return false; };
    flow.start();
    rig.settle();

    // The timer then sends all 64 packets again, each once.
    sim::Cycle first = 0;
    rig.on_packet = [&](const Packet &) { return (first = first ? first : rig.world.now()) != 0; };
    notifier.send(24);
    flow.finish();
    double rate = gigabits(256 << 10, rig.world.now() - first);
    rig.step = format("%.1f Gb/s", rate);
    EXPECT(rate < 50);
    EXPECT_EQ(near.counter(STRATA_NIC_COUNTER_REQUESTS_RESENT), 64);
    EXPECT(near.counter(STRATA_NIC_COUNTER_DEFERRED_RESENDS) > 0);
}

CARD_TEST(congestion_pauses_are_obeyed)
{
    Pair pair(rig, {});
    auto delay_after = [&](uint16_t quanta, sim::Cycle ended_after = 0) {
        sim::Cycle began = rig.world.now();
        rig.world.network().send_pause(pair.near.card.port, 0, quanta);
        pair.queue->push(pair.put_word(0));
        rig.pause(ended_after);
        if (ended_after) rig.world.network().send_pause(pair.near.card.port, 0, 0);
        pair.queue->finish();
        return pair.near.card.times().frame_begun - began;
    };
    EXPECT(delay_after(1000) < 100);
    pair.near.write(STRATA_NIC_REG_NETWORK, STRATA_NIC_NETWORK_OBEY_PAUSES);
    rig.settle();
    // 1,000 times 512 bits at 100 Gb/s is 1,280 cycles.
    sim::Cycle delay = delay_after(1000);
    EXPECT(delay >= 1280 && delay < 1290);
    delay = delay_after(UINT16_MAX, 500);
    EXPECT(delay >= 500 && delay < 510);
    EXPECT_EQ(pair.near.counter(STRATA_NIC_COUNTER_PAUSES_RECEIVED), 3);
    EXPECT_EQ(pair.near.counter(STRATA_NIC_COUNTER_FOREIGN_FRAMES), 0);
}

CARD_TEST(congestion_pauses_keep_buffers_from_overflowing)
{
    EXPECT_EQ(overflows_of_two_to_one(rig, PAUSES), 0);
    EXPECT(overflows_of_two_to_one(rig, 0) > 0);
}

// The card's requests wait because its own port is paused, and it must not pass that on for ever.
CARD_TEST(congestion_pauses_cannot_form_a_ring)
{
    sim::Switch &network = rig.world.network();
    Host &card = rig.add_host({}), &peer = rig.add_host({});
    card.write(STRATA_NIC_REG_NETWORK, PAUSES);
    Flow gets(rig, peer, card, {64 << 10, true}), puts(rig, peer, card, {128 << 10});
    network.send_pause(card.card.port, 0, UINT16_MAX);
    gets.start();
    rig.pause(1000);
    puts.start();
    rig.pause(4000);
    EXPECT(card.counter(STRATA_NIC_COUNTER_PAUSES_SENT) > 0);
    EXPECT_EQ(card.counter(STRATA_NIC_COUNTER_OVERFLOWS), 0);
    rig.pause(6000);
    EXPECT(card.counter(STRATA_NIC_COUNTER_OVERFLOWS) > 0);
    network.send_pause(card.card.port, 0, 0);
    gets.finish();
    puts.finish();
}

CARD_TEST(congestion_shares_a_link_among_seven)
{
    Incast incast(rig, ECN_AND_PAUSES, Incast::LOSSLESS);
    expect_fair(rig, incast);
    EXPECT(rig.world.network().counts().pauses_sent > 0);
    EXPECT_EQ(incast.total(STRATA_NIC_COUNTER_REQUESTS_RESENT), 0);
}

// The buffer is too small for the first burst.
CARD_TEST(congestion_shares_a_link_that_loses_frames)
{
    Incast incast(rig, STRATA_NIC_NETWORK_ECN, {384 << 10});
    expect_fair(rig, incast);
    EXPECT(rig.world.network().counts().overflowed > 0);
}

// Both ends of this test are played by hand: two stations send to a third as fast as they can.
CARD_TEST(board_switch_marks_drops_and_pauses_as_it_fills)
{
    constexpr unsigned FRAMES = 100, PAYLOAD = 1000;
    sim::Switch &network = rig.world.network();
    auto arrived = std::make_shared<std::vector<Packet>>();
    auto quanta = std::make_shared<std::vector<uint16_t>>();
    auto hear = [=](const sim::Frame &frame) { quanta->push_back(sim::quanta_of(frame).value()); };
    sim::Switch::Port senders[] = {network.add_port(hear), network.add_port(hear)};
    Packet packet;
    packet.to = rig.new_station();
    packet.opcode = WRITE_MIDDLE;
    packet.payload.resize(PAYLOAD);
    network.assign(packet.to.mac,
                   network.add_port([=](const auto &frame) { arrived->push_back(parse(frame)); }));
    auto marks_of = [&](const sim::Buffers &buffers, uint8_t ecn) {
        network.set_buffers(buffers);
        arrived->clear();
        packet.ecn = ecn;
        for (unsigned i = 0; i < 2 * FRAMES; i++)
            network.send(senders[i % 2], build(packet));
        rig.settle();
        return std::count_if(arrived->begin(), arrived->end(),
                             [](const Packet &each) { return each.ecn == ECN_MARKED; });
    };

    // The queue grows to 100 frames and shrinks again, so half of all leave 50 or more behind.
    constexpr uint64_t FIFTY = 50 * (PAYLOAD + 58);
    EXPECT(std::abs(marks_of({1 << 20, FIFTY, FIFTY}, ECN_CAPABLE) - long{FRAMES}) <= 2);
    EXPECT_EQ(marks_of({1 << 20, 0, 0}, 0), 0);
    EXPECT(arrived->size() == 2 * FRAMES && quanta->empty());
    marks_of({FIFTY}, 0);
    EXPECT(std::abs(static_cast<int>(arrived->size()) - 150) <= 2);
    marks_of({1 << 20, 0, 0, FIFTY / 2}, 0);
    EXPECT(quanta->size() >= 4 && quanta->front() != 0 && quanta->back() == 0);
}

} // namespace strata::tb
