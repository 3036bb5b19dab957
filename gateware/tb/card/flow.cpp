// Posts flows, and measures them.
#include "gateware/tb/card/flow.h"

#include <algorithm>

namespace strata::tb
{
namespace
{

constexpr uint8_t HUGE_PAGES = 21;
constexpr double LINK_GIGABITS = 100;

} // namespace

double gigabits(uint64_t bytes, sim::Cycle cycles)
{
    return static_cast<double>(bytes * 8) /
           static_cast<double>(cycles * sim::NANOSECONDS_PER_CYCLE);
}

Flow::Flow(Rig &rig, Host &near, Host &far, const FlowOptions &options)
    : queue(near.add_queue({12})), rig_(rig), options_(options),
      to_((options.gets ? near : far).add_region({options.bytes, 0, HUGE_PAGES})),
      from_((options.gets ? far : near).add_region({options.bytes, 0, HUGE_PAGES}))
{
    for (uint8_t flags : options.channels)
        links.push_back(rig.connect(near, far, {OUR_DOMAIN, flags}));
}

void Flow::start()
{
    began_ = rig_.world.now();
    to_.expect_copy(0, from_.model(0), options_.bytes);
    for (uint64_t at = 0; at < options_.bytes; at += options_.piece) {
        uint16_t channel = links[at / options_.piece % links.size()].near;
        queue.write((options_.gets ? get : put)(channel, to_.at(at), from_.at(at), options_.piece));
    }
    queue.ring();
}

uint64_t Flow::completed_bytes() const
{
    return uint64_t{queue.status().completed} * options_.piece;
}

bool Flow::done() const
{
    return queue.quiet();
}

double Flow::finish()
{
    queue.finish();
    to_.check_all();
    return gigabits(options_.bytes, rig_.world.now() - began_);
}

Incast::Incast(Rig &owner, uint8_t network, const sim::Buffers &buffers, bool gets) : rig(owner)
{
    rig.world.network().set_buffers(buffers);
    for (unsigned i = 0; i <= SENDERS; i++) {
        Host &host = *hosts.emplace_back(&rig.add_host({}));
        host.write(STRATA_NIC_REG_NETWORK, network);
        // Half as much again as a channel's window.
        FlowOptions options{768 << 10, gets};
        if (i > 0)
            flows.emplace_back(rig, gets ? *hosts[0] : host, gets ? host : *hosts[0], options);
    }
}

void Incast::run()
{
    constexpr sim::Cycle LONGEST = 120'000;
    sim::Cycle began = rig.world.now();
    for (Flow &flow : flows)
        flow.start();
    rig.world.run_until(
        [&] { return std::any_of(flows.begin(), flows.end(), std::mem_fn(&Flow::done)); }, LONGEST);
    least_share = SENDERS;
    for (const Flow &flow : flows) {
        double part = gigabits(flow.completed_bytes(), rig.world.now() - began) / LINK_GIGABITS;
        goodput += part;
        least_share = std::min(least_share, part * SENDERS);
    }
}

uint64_t Incast::total(unsigned counter)
{
    uint64_t sum = 0;
    for (Host *host : hosts)
        sum += host->counter(counter);
    return sum;
}

Bystander measure_bystander(Rig &rig, Obstacle obstacle)
{
    constexpr uint64_t BYTES = 512 << 10;
    sim::Switch &network = rig.world.network();
    Host &card = rig.add_host({}), &peer = rig.add_host({});
    card.write(STRATA_NIC_REG_NETWORK, PAUSES);
    // Several readers ask for more than the port's queue holds.
    std::deque<Flow> blocked;
    blocked.emplace_back(rig, card, peer, FlowOptions{BYTES});
    blocked.emplace_back(rig, peer, card, FlowOptions{BYTES, true, {ON_PORT[0], ON_PORT[0]}});
    Flow puts(rig, card, peer, {BYTES, false, {ON_PORT[1]}});
    Flow served(rig, peer, card, {BYTES, true, {ON_PORT[1]}});
    Region &word = peer.add_region();
    Queue &pings = card.add_queue();

    sim::Switch::Port port = card.card.port;
    if (obstacle == Obstacle::PAUSED) network.send_pause(port, 0, UINT16_MAX);
    if (obstacle == Obstacle::SLOW) network.set_slowdown(port, 0, 10);
    if (obstacle == Obstacle::SILENT) network.set_breakage(port, 0, sim::Breakage::SILENT);
    if (obstacle == Obstacle::UNPLUGGED) network.set_breakage(port, 0, sim::Breakage::UNPLUGGED);
    if (obstacle != Obstacle::NONE)
        for (Flow &flow : blocked)
            flow.start();
    // Until it has sent a window, nothing tells a dead port from one that takes its share of the
    // bus.
    rig.pause(12'000);

    Bystander result{};
    puts.start();
    result.put_rate = puts.finish();
    served.start();
    result.serve_rate = served.finish();
    // For long enough that timers run out, and port 0 has resends to make.
    for (sim::Cycle end = rig.world.now() + 16'000; rig.world.now() < end;) {
        sim::Cycle began = rig.world.now();
        pings.push(get_small(puts.links[0].near, word.at(0), 8, 1));
        EXPECT_EQ(pings.take_receipt(1).value, word.word(0));
        result.longest_get = std::max(result.longest_get, rig.world.now() - began);
    }

    if (obstacle == Obstacle::NONE) return result;
    EXPECT(!blocked[0].done() && !blocked[1].done());
    network.set_breakage(port, 0, sim::Breakage::NONE);
    network.set_slowdown(port, 0, 1);
    network.send_pause(port, 0, 0);
    for (Flow &flow : blocked)
        flow.finish();
    return result;
}

} // namespace strata::tb
