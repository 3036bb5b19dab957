// The two ports, and congestion control.
#include <cinttypes>
#include <cstdio>

#include "bench/card/report.h"
#include "gateware/tb/card/flow.h"

namespace strata::tb
{
namespace
{

double microseconds(sim::Cycle cycles)
{
    return static_cast<double>(cycles * sim::NANOSECONDS_PER_CYCLE) / 1000;
}

void measure_stripes(bool gets)
{
    Rig rig({});
    Host &near = rig.add_host({}), &far = rig.add_host({});
    Flow flow(rig, near, far, {4 << 20, gets, {PREFERS_PORT[0], PREFERS_PORT[1]}, 32 << 10});
    flow.start();
    report(format("%s in stripes of 32 KiB", gets ? "gets" : "puts"), flow.finish(), 1, "Gb/s",
           {{100, false}});
}

// The longest time between two completions of a stream of puts, in which the link breaks.
void measure_failover(const char *what, sim::Breakage how)
{
    Rig rig({});
    Host &near = rig.add_host({}), &far = rig.add_host({});
    Flow flow(rig, near, far, {1 << 20, false, {PREFERS_PORT[0]}, 4096});
    flow.start();
    rig.wait("a steady stream", [&] { return flow.completed_bytes() >= 128 << 10; });
    rig.world.network().set_breakage(near.card.port, 0, how);
    sim::Cycle longest = 0;
    while (!flow.done()) {
        sim::Cycle began = rig.world.now();
        rig.wait("progress",
                 [&, before = flow.completed_bytes()] { return flow.completed_bytes() != before; });
        longest = std::max(longest, rig.world.now() - began);
    }
    flow.finish();
    report(what, microseconds(longest), 1, "us");
}

void measure_independence(const char *state, Obstacle obstacle)
{
    Rig rig({});
    Bystander port = measure_bystander(rig, obstacle);
    report(format("512 KiB put by port 1, with port 0 %s", state), port.put_rate, 1, "Gb/s",
           std::nullopt,
           format("reads served at %.1f; longest 8-byte get %.1f us", port.serve_rate,
                  microseconds(port.longest_get)));
}

void measure_incast(const char *what, uint8_t network, const sim::Buffers &buffers,
                    bool gets = false)
{
    Rig rig({});
    Incast incast(rig, network, buffers, gets);
    incast.run();
    sim::SwitchCounts counts = rig.world.network().counts();
    auto target = [&](double least) {
        return network ? std::optional<Target>({least, false}) : std::nullopt;
    };
    report(format("%s: goodput", what), 100 * incast.goodput, 1, "%", target(85),
           format("%" PRIu64 " frames lost, %" PRIu64 " pauses, longest queue %" PRIu64 " KiB",
                  counts.overflowed, counts.pauses_sent, counts.longest_queue >> 10));
    report("  the slowest flow, of a seventh of the link", 100 * incast.least_share, 1, "%",
           target(50));
}

} // namespace

BENCH_SECTION(ports)
{
    std::puts("Two ports (simulated; the bus and the wire are modelled)");
    measure_stripes(false);
    measure_stripes(true);
    measure_failover("stall when the own link goes down", sim::Breakage::UNPLUGGED);
    measure_failover("stall when the peer falls silent", sim::Breakage::SILENT);
    measure_independence("idle", Obstacle::NONE);
    measure_independence("paused", Obstacle::PAUSED);
    measure_independence("at 10G", Obstacle::SLOW);
    measure_independence("silent", Obstacle::SILENT);
    measure_independence("down", Obstacle::UNPLUGGED);
}

BENCH_SECTION(congestion)
{
    std::puts(
        "Seven senders to one link, with a buffer of 1 MiB (simulated; the switch is modelled)");
    measure_incast("puts, no congestion control", 0, Incast::LOSSY);
    measure_incast("puts, ECN", STRATA_NIC_NETWORK_ECN, Incast::LOSSY);
    measure_incast("puts, ECN and pauses", ECN_AND_PAUSES, Incast::LOSSLESS);
    measure_incast("gets, ECN", STRATA_NIC_NETWORK_ECN, Incast::LOSSY, true);
}

} // namespace strata::tb
