// A store through a window against the pushed descriptor that it replaces, and the AXI port.
#include <cstdio>
#include <cstring>

#include "bench/card/report.h"
#include "gateware/tb/card/window.h"

namespace strata::tb
{
namespace
{

constexpr uint64_t PANE = STRATA_NIC_WINDOW_PANE_BYTES, BYTES = 16 * PANE;
constexpr unsigned ROUNDS = 20, STORES = 4000, LINE = STRATA_NIC_LINE_BYTES;

struct Bench {
    Bench()
        : rig({}), near(rig.add_host({})), far(rig.add_host({})),
          remote(far.add_region({BYTES, 0, 21})), queue(near.add_queue({12})),
          channel(rig.connect(near, far).near),
          window(rig, near, 0, queue, STRATA_NIC_BINDING_HOST | STRATA_NIC_BINDING_ON_CHIP)
    {
        window.aim(0, channel, remote.at(0));
        // Fills the cache of page-table entries.
        window.scribble(0, remote, 0);
        finish();
    }

    // As the library does: only a quiet queue is pushed to.
    void put(uint64_t offset)
    {
        uint64_t word = rig.random.next();
        remote.expect_copy(offset, &word, sizeof word);
        Descriptor descriptor = put_inline(channel, remote.at(offset), &word, sizeof word);
        if (queue.quiet())
            queue.push(descriptor);
        else
            queue.post(descriptor);
    }

    void store(uint64_t offset, bool aims)
    {
        if (aims) window.aim(1, channel, remote.at(offset));
        window.scribble(aims, remote, offset);
    }

    void finish()
    {
        window.finish();
        queue.finish();
    }

    double nanoseconds_for(const std::function<void()> &work)
    {
        rig.settle();
        sim::Cycle began = rig.world.now();
        work();
        return static_cast<double>((rig.world.now() - began) * sim::NANOSECONDS_PER_CYCLE);
    }

    // The mean time until the last of `burst` words, written one after another, is at the target.
    double latency(unsigned burst, const std::function<void(uint64_t)> &write)
    {
        double total = 0;
        for (unsigned round = 0; round < ROUNDS; round++) {
            total += nanoseconds_for([&] {
                for (uint64_t i = 0; i < burst; i++)
                    write(8 * i);
                rig.wait("the words", [&] {
                    return !std::memcmp(remote.actual(0), remote.model(0), 8 * burst);
                });
            });
            finish();
        }
        return total / ROUNDS;
    }

    void report_rate(const std::string &what, uint64_t span,
                     const std::function<void(uint64_t)> &write)
    {
        uint64_t carried = near.card.bus.bytes_to_card();
        double nanoseconds = nanoseconds_for([&] {
            for (unsigned i = 0; i < STORES; i++)
                write(rig.random.below(span / 8) * 8);
            finish();
        });
        rig.check_memory();
        carried = near.card.bus.bytes_to_card() - carried;
        report(what, STORES / nanoseconds * 1000, 1, "M/s", std::nullopt,
               format("%.0f bytes each to the card", static_cast<double>(carried) / STORES));
    }

    Rig rig;
    Host &near, &far;
    Region &remote;
    Queue &queue;
    uint16_t channel;
    Window window;
};

void measure_host(Bench &bench)
{
    auto put = [&](uint64_t offset) { bench.put(offset); };
    auto store = [&](uint64_t offset) { bench.store(offset, false); };
    auto aim_and_store = [&](uint64_t offset) { bench.store(offset, true); };
    std::puts("8-byte puts by descriptor and by window, until they are at the target (modelled)");
    for (unsigned burst : {1, 2, 16, 64}) {
        report(format("%u by descriptor", burst), bench.latency(burst, put), 0, "ns");
        report(format("%u by window", burst), bench.latency(burst, store), 0, "ns");
    }
    report("1 by window, with a new aim", bench.latency(1, aim_and_store), 0, "ns");
    bench.report_rate("a stream by descriptor", BYTES, put);
    bench.report_rate("a stream by window", PANE, store);
    bench.report_rate("a stream by window, each with a new aim", BYTES, aim_and_store);
}

void measure_on_chip(Bench &bench)
{
    constexpr unsigned BURSTS = 16, BEATS = 64;
    constexpr double BITS = BURSTS * BEATS * LINE * 8;
    sim::AxiMaster &axi = bench.near.card.axi;
    auto stream = [&](const std::function<void(uint64_t, const sim::AxiBurst &)> &begin) {
        return BITS / bench.nanoseconds_for([&] {
            for (uint64_t at = 0; at < BURSTS * BEATS * LINE; at += BEATS * LINE)
                begin(at, {bench.window.on_chip(0, at), BEATS});
            bench.rig.wait("the AXI port", [&] { return !axi.unanswered(); });
        });
    };
    std::puts(
        "The AXI port, to a peer's host memory (simulated; the bus and the wire are modelled)");
    report("4 KiB loads", stream([&](uint64_t at, const sim::AxiBurst &burst) {
               axi.load(burst, [&, next = std::make_shared<uint64_t>(at)](const auto &beat) {
                   EXPECT(!std::memcmp(beat.data.data(), bench.remote.model(*next), LINE));
                   *next += LINE;
               });
           }),
           1, "Gb/s");
    report("4 KiB stores", stream([&](uint64_t at, const sim::AxiBurst &burst) {
               std::vector<sim::AxiWriteBeat> beats(BEATS, {UINT64_MAX, {}});
               std::memset(bench.remote.model(at), 0, size_t{BEATS} * LINE);
               axi.store(burst, beats, [](sim::AxiResponse) {});
           }),
           1, "Gb/s");
    bench.rig.check_memory();
}

} // namespace

BENCH_SECTION(windows)
{
    Bench bench;
    measure_host(bench);
    measure_on_chip(bench);
}

} // namespace strata::tb
