// Two ports: which one a packet takes, moving to the other after a loss, and their independence.
#include "gateware/tb/card/flow.h"
#include "gateware/tb/card/pair.h"
#include "gateware/tb/card/peer.h"
#include "gateware/tb/card/worker.h"

namespace strata::tb
{
namespace
{

using sim::Breakage;

constexpr unsigned SHORT_TICK = 1000;
constexpr sim::Cycle ERA = 1 << 20;

unsigned port_of(Host &host, uint16_t channel)
{
    return (host.inspect_channel(channel).flags & STRATA_NIC_CHANNEL_SECOND_PORT) != 0;
}

void break_link(Rig &rig, const Host &host, unsigned port, Breakage how)
{
    rig.world.network().set_breakage(host.card.port, port, how);
}

// Carries a put, a get and an atomic, every frame of which must be on that rail.
void prove_on(Pair &pair, uint16_t channel, unsigned rail)
{
    pair.rig.settle();
    pair.rig.on_packet = [=](const Packet &packet) {
        EXPECT_EQ(packet.rail, rail);
        return true;
    };
    pair.prove_working(*pair.queue, channel);
    pair.rig.on_packet = nullptr;
}

// Random operations from one queue, in the midst of which a link breaks.
void survive(Pair &pair, Host &broken, unsigned home, Breakage how)
{
    Rig &rig = pair.rig;
    uint16_t channel = rig.connect(pair.near, pair.far, {OUR_DOMAIN, PREFERS_PORT[home]}).near;
    uint64_t served = pair.far.counter(STRATA_NIC_COUNTER_ATOMICS_SERVED);
    Tally tally(pair.far);
    Worker worker(rig.random, pair.near.add_queue(), 60);
    worker.add_stream(pair.near, pair.far, channel, tally, {});

    // The first thing to be lost is the answer to an atomic that has been executed.
    bool is_broken = false;
    rig.on_packet = [&](const Packet &packet) {
        if (is_broken || packet.opcode != ATOMIC_ACK) return true;
        is_broken = true;
        break_link(rig, broken, home, how);
        return false;
    };
    for (sim::Cycle end = rig.world.now() + PATIENCE; !worker.done(); rig.pause(20)) {
        worker.act();
        EXPECT(rig.world.now() < end);
    }
    rig.settle();
    rig.forget_callbacks();
    EXPECT(is_broken);
    EXPECT_EQ(pair.far.counter(STRATA_NIC_COUNTER_ATOMICS_SERVED) - served, worker.atomics());
    EXPECT_EQ(port_of(pair.near, channel), !home);
    rig.check_memory();
    break_link(rig, broken, home, Breakage::NONE);
}

[[maybe_unused]] const bool added = [] {
    for (auto [name, how] : {std::pair{"silent", Breakage::SILENT},
                             {"unplugged", Breakage::UNPLUGGED},
                             {"mute", Breakage::MUTE},
                             {"deaf", Breakage::DEAF}})
        add_test(std::string("ports_repeat_no_atomic_when_") + name, [how = how](Rig &rig) {
            Pair pair(rig);
            pair.near.write(STRATA_NIC_REG_TICK_CYCLES, 3 * SHORT_TICK);
            for (unsigned home : {0, 1})
                for (Host *broken : {&pair.near, &pair.far}) {
                    rig.step = format("port %u of card %u", home, broken->card.port);
                    survive(pair, *broken, home, how);
                }
            EXPECT(pair.far.counter(STRATA_NIC_COUNTER_ATOMIC_REPLAYS) >= 4);
        });

    // Port 1 alone carries 89 Gb/s in so short a flow, and a get takes up to 1.9 us.
    for (auto [name, obstacle] : {std::pair{"paused", Obstacle::PAUSED},
                                  {"slow", Obstacle::SLOW},
                                  {"silent", Obstacle::SILENT},
                                  {"unplugged", Obstacle::UNPLUGGED}})
        add_test(std::string("ports_are_not_held_up_by_one_") + name, [obstacle =
                                                                           obstacle](Rig &rig) {
            Bystander bystander = measure_bystander(rig, obstacle);
            rig.step = format("%.1f and %.1f Gb/s, and %u cycles", bystander.put_rate,
                              bystander.serve_rate, static_cast<unsigned>(bystander.longest_get));
            EXPECT(bystander.put_rate > 70 && bystander.serve_rate > 80);
            EXPECT(bystander.longest_get < sim::cycles_in(5000));
        });
    return true;
}();

} // namespace

CARD_TEST(ports_answer_where_they_were_asked)
{
    Pair pair(rig);
    EXPECT_EQ(pair.near.read(STRATA_NIC_REG_PORTS), STRATA_NIC_PORT_UP * 0x101);
    prove_on(pair, pair.link.near, 0);
    EXPECT_EQ(pair.near.counter(STRATA_NIC_COUNTER_SECOND_PORT_FRAMES), 0);

    uint64_t before = pair.far.counter(STRATA_NIC_COUNTER_FRAMES_SENT);
    uint32_t near_qp = pair.near.unused_qp(), far_qp = pair.far.unused_qp();
    Station near = pair.near.address, far = pair.far.address;
    pair.far.open_channel({near.mac, near.ip, near_qp, far_qp, 0, 0, OUR_DOMAIN, ON_PORT[0], 0});
    uint16_t channel =
        pair.near.open_channel({far.mac, far.ip, far_qp, near_qp, 0, 0, OUR_DOMAIN, ON_PORT[1], 0});
    prove_on(pair, channel, 1);
    EXPECT_EQ(port_of(pair.near, channel), 1);
    EXPECT_EQ(pair.far.counter(STRATA_NIC_COUNTER_SECOND_PORT_FRAMES),
              pair.far.counter(STRATA_NIC_COUNTER_FRAMES_SENT) - before);
}

CARD_TEST(ports_keep_a_channel_that_may_not_move)
{
    Pair pair(rig);
    pair.near.write(STRATA_NIC_REG_TICK_CYCLES, SHORT_TICK);
    pair.near.write(STRATA_NIC_REG_GIVE_UP_TICKS, 5);
    break_link(rig, pair.near, 0, Breakage::UNPLUGGED);
    rig.settle();
    EXPECT_EQ(pair.near.read(STRATA_NIC_REG_PORTS), STRATA_NIC_PORT_UP << 8);
    pair.queue->write(get_small(pair.link.near, pair.remote.at(0), 8, 1));
    EXPECT_EQ(pair.queue->wait_for_error(), STRATA_NIC_ERROR_TIMEOUT);
    EXPECT_EQ(rig.world.network().counts().frames, 0);
    EXPECT_EQ(pair.near.counter(STRATA_NIC_COUNTER_PORT_DROPS), 3);
}

CARD_TEST(ports_follow_the_carrier_without_a_time_out)
{
    Pair pair(rig);
    for (unsigned home : {0, 1}) {
        uint16_t channel = rig.connect(pair.near, pair.far, {OUR_DOMAIN, PREFERS_PORT[home]}).near;
        break_link(rig, pair.near, home, Breakage::UNPLUGGED);
        prove_on(pair, channel, !home);
        break_link(rig, pair.near, home, Breakage::NONE);
        prove_on(pair, channel, home);
    }
    EXPECT_EQ(pair.near.counter(STRATA_NIC_COUNTER_TIMEOUTS), 0);
}

CARD_TEST(ports_try_home_again_after_a_while)
{
    Pair pair(rig);
    uint16_t channel = rig.connect(pair.near, pair.far, {OUR_DOMAIN, PREFERS_PORT[1]}).near;
    break_link(rig, pair.far, 1, Breakage::SILENT);
    pair.prove_working(*pair.queue, channel);
    prove_on(pair, channel, 0);
    EXPECT_EQ(pair.near.counter(STRATA_NIC_COUNTER_PORT_MOVES), 1);

    rig.step = "a home that is still dead";
    rig.pause(2 * ERA);
    for (int i = 0; i < 2; i++)
        pair.prove_working(*pair.queue, channel);
    EXPECT_EQ(pair.near.counter(STRATA_NIC_COUNTER_PORT_MOVES), 2);

    rig.step = "one that has been mended";
    break_link(rig, pair.far, 1, Breakage::NONE);
    prove_on(pair, channel, 0);
    rig.pause(2 * ERA);
    pair.prove_working(*pair.queue, channel);
    prove_on(pair, channel, 1);
}

// Frames that waited at a paused port leave long after their channel has gone on by the other.
CARD_TEST(ports_execute_nothing_that_a_move_left_behind)
{
    Pair pair(rig, {});
    pair.near.write(STRATA_NIC_REG_NETWORK, PAUSES);
    pair.near.write(STRATA_NIC_REG_TICK_CYCLES, SHORT_TICK);
    pair.link = rig.connect(pair.near, pair.far, {OUR_DOMAIN, PREFERS_PORT[0]});
    rig.world.network().send_pause(pair.near.card.port, 0, UINT16_MAX);
    pair.remote.expect_atomic(8, 8, STRATA_NIC_ATOMIC_ADD, 1);
    pair.queue->write(pair.put_word(0));
    pair.queue->write(atomic(pair.link.near, pair.remote.at(8), 8, STRATA_NIC_ATOMIC_ADD, 1));
    pair.queue->finish();
    pair.queue->write(pair.put_word(0));
    pair.queue->finish();
    EXPECT_EQ(pair.far.counter(STRATA_NIC_COUNTER_DUPLICATES), 0);
    rig.world.network().send_pause(pair.near.card.port, 0, 0);
    rig.settle();
    EXPECT_EQ(pair.far.counter(STRATA_NIC_COUNTER_DUPLICATES), 2);
}

CARD_TEST(ports_give_up_one_that_stays_paused)
{
    Pair pair(rig, {});
    pair.near.write(STRATA_NIC_REG_NETWORK, PAUSES);
    // No timer comes to its help.
    pair.near.write(STRATA_NIC_REG_TICK_CYCLES, 4 * ERA);
    uint16_t channel = rig.connect(pair.near, pair.far, {OUR_DOMAIN, PREFERS_PORT[0]}).near;
    for (int i = 0; i < 2; i++) {
        rig.world.network().send_pause(pair.near.card.port, 0, UINT16_MAX);
        rig.pause(1000);
        EXPECT_EQ(pair.near.read(STRATA_NIC_REG_PORTS) & 0xff,
                  STRATA_NIC_PORT_UP | STRATA_NIC_PORT_PAUSED);
        rig.pause(65'000);
    }
    EXPECT(pair.near.read(STRATA_NIC_REG_PORTS) & STRATA_NIC_PORT_STUCK);
    sim::Cycle began = rig.world.now();
    pair.prove_working(*pair.queue, channel);
    EXPECT(rig.world.now() - began < 2000);
    rig.world.network().send_pause(pair.near.card.port, 0, 0);
    prove_on(pair, channel, 0);
    rig.pause(4 * ERA);
}

// No booking holds back the rest of a read that has begun, and another maker's may be of any
// length.
CARD_TEST(ports_shed_a_long_read_that_a_paused_port_cannot_take)
{
    Peer peer(rig);
    Host &other = rig.add_host({});
    peer.host.write(STRATA_NIC_REG_NETWORK, PAUSES);
    Flow flow(rig, other, peer.host, {64 << 10, true, {ON_PORT[1]}});
    rig.world.network().send_pause(peer.host.card.port, 0, UINT16_MAX);
    peer.send(peer.request(READ, 0, 100'000));
    rig.pause(1000);
    flow.start();
    flow.finish();
    EXPECT(peer.host.read(STRATA_NIC_REG_PORTS) & STRATA_NIC_PORT_PAUSED);
    EXPECT(peer.host.counter(STRATA_NIC_COUNTER_PORT_DROPS) > 0);
    rig.world.network().send_pause(peer.host.card.port, 0, 0);
}

CARD_TEST(ports_lose_nothing_of_a_long_read_that_moves)
{
    constexpr uint32_t BYTES = 256 << 10;
    Peer peer(rig);
    peer.host.card.stall = 0;
    rig.world.network().set_slowdown(peer.host.card.port, 0, 2);
    Packet read = peer.request(READ, 0, BYTES);
    read.place = peer.host.add_region({BYTES}).at(0);
    peer.send(read);
    for (uint32_t i = 0; i < BYTES / peer.mtu; i++)
        EXPECT_EQ(peer.receive().psn, (read.psn + i) & PSN_MASK);
}

CARD_TEST(ports_together_carry_more_than_one)
{
    Host &near = rig.add_host({}), &far = rig.add_host({});
    for (bool gets : {false, true}) {
        Flow flow(rig, near, far, {2 << 20, gets, {PREFERS_PORT[0], PREFERS_PORT[1]}});
        flow.start();
        double rate = flow.finish();
        rig.step = format("%s at %.1f Gb/s", gets ? "gets" : "puts", rate);
        EXPECT(rate > 100);
    }
    EXPECT_EQ(near.counter(STRATA_NIC_COUNTER_REQUESTS_RESENT), 0);
}

} // namespace strata::tb
