// Card memory: its rates and round trips beside host memory's, and what crosses the target's bus.
#include <cinttypes>
#include <cstdio>

#include "bench/card/report.h"
#include "gateware/tb/card/rig.h"

namespace strata::tb
{
namespace
{

constexpr uint64_t BYTES = 2 << 20;
constexpr uint32_t TRANSFER_BYTES = 1 << 20;

RegionOptions layout(bool on_card)
{
    RegionOptions options{BYTES, 0, static_cast<uint8_t>(on_card ? 0 : 21)};
    options.on_card = on_card;
    return options;
}

// With `is_one_node`, both regions are on one host, whose channel loops back.
struct Path {
    Path(bool local_on_card, bool remote_on_card, bool is_one_node = false)
        : rig({}), near(rig.add_host({})), far(is_one_node ? near : rig.add_host({})),
          local(near.add_region(layout(local_on_card))),
          remote(far.add_region(layout(remote_on_card))), queue(near.add_queue({12})),
          channel(rig.connect(near, far).near)
    {
    }

    double nanoseconds_for(const std::function<void()> &issue)
    {
        rig.settle();
        sim::Cycle began = rig.world.now();
        issue();
        queue.finish();
        rig.check_memory();
        return static_cast<double>((rig.world.now() - began) * sim::NANOSECONDS_PER_CYCLE);
    }

    double gigabits(bool gets)
    {
        Region &to = gets ? local : remote, &from = gets ? remote : local;
        from.scramble(0, BYTES);
        to.expect_copy(0, from.model(0), BYTES);
        return BYTES * 8 / nanoseconds_for([&] {
                   for (uint64_t at = 0; at < BYTES; at += TRANSFER_BYTES)
                       queue.post(
                           (gets ? get : put)(channel, to.at(at), from.at(at), TRANSFER_BYTES));
               });
    }

    Descriptor add(uint64_t offset)
    {
        remote.expect_atomic(offset, 8, STRATA_NIC_ATOMIC_ADD, 1);
        return atomic(channel, remote.at(offset), 8, STRATA_NIC_ATOMIC_ADD, 1);
    }

    double million_adds(unsigned count, uint64_t words)
    {
        return count * 1000 / nanoseconds_for([&] {
                   for (unsigned i = 1; i <= count; i++) {
                       queue.write(add(8 * rig.random.below(words)));
                       if (i % 16 == 0) queue.ring();
                   }
               });
    }

    double fetch_add_nanoseconds()
    {
        rig.settle();
        sim::Cycle began = rig.world.now();
        queue.push(add(0).with_receipt(1));
        queue.take_receipt(1);
        return static_cast<double>((rig.world.now() - began) * sim::NANOSECONDS_PER_CYCLE);
    }

    uint64_t far_bus_bytes()
    {
        rig.settle();
        return far.card.bus.bytes_to_card() + far.card.bus.bytes_to_host();
    }

    Rig rig;
    Host &near, &far;
    Region &local, &remote;
    Queue &queue;
    uint16_t channel;
};

void measure_between_nodes()
{
    constexpr Target LINE_RATE = {95, false};
    Path card(true, true), host(false, false);
    uint64_t before = card.far_bus_bytes();
    report("1 MiB puts, card memory to card memory", card.gigabits(false), 1, "Gb/s", LINE_RATE);
    report("1 MiB gets, card memory to card memory", card.gigabits(true), 1, "Gb/s", LINE_RATE);
    report("atomic adds, scattered", card.million_adds(2000, BYTES / 8), 1, "M/s", std::nullopt,
           format("%.1f in host memory", host.million_adds(2000, BYTES / 8)));
    report("atomic adds, on one word", card.million_adds(400, 1), 1, "M/s", std::nullopt,
           format("%.1f in host memory", host.million_adds(400, 1)));
    report("fetch-add, round trip", card.fetch_add_nanoseconds(), 0, "ns", std::nullopt,
           format("%.0f in host memory", host.fetch_add_nanoseconds()));
    report("on the target's PCIe, in all of these",
           static_cast<double>(card.far_bus_bytes() - before), 0, "bytes", {{0, true}});
}

void measure_copy(const char *what, bool from_card, bool to_card)
{
    Path path(from_card, to_card, true);
    double gigabits = path.gigabits(false);
    report(what, gigabits, 1, "Gb/s", {{95, false}},
           format("%" PRIu64 " frames overflow", path.near.counter(STRATA_NIC_COUNTER_OVERFLOWS)));
}

void measure_inside_a_node()
{
    measure_copy("copy, host memory to card memory", false, true);
    measure_copy("copy, card memory to host memory", true, false);
    measure_copy("copy, inside card memory", true, true);

    Path path(true, true, true);
    bool is_answered = false;
    report("the CPU's load through the BAR", path.nanoseconds_for([&] {
        path.near.card.bus.load_memory(path.local.bus_address(0) - ON_CARD, 8,
                                       [&](const auto &) { is_answered = true; });
        path.rig.wait("a load", [&] { return is_answered; });
    }),
           0, "ns");
}

} // namespace

BENCH_SECTION(memory)
{
    std::puts("Card memory (simulated; the memory, the bus and the wire are modelled)");
    measure_between_nodes();
    measure_inside_a_node();
}

} // namespace strata::tb
