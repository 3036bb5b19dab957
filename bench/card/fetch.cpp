// A 64-byte fetch in OpenURMA's cost model (arXiv 2605.28717): its fixed delays, for each traversal
// that the simulation shows, plus the RTL's own cycles for the four passes through a card.
#include <cinttypes>
#include <cstdio>
#include <cstring>
#include <set>

#include "bench/card/report.h"
#include "gateware/tb/card/pair.h"
#include "gateware/tb/card/window.h"

namespace strata::tb
{
namespace
{

enum Nanoseconds : unsigned {
    LIBRARY = 50,
    DESCRIPTOR_BUILD = 30,
    DOORBELL = 150,
    PCIE_READ = 500,
    WIRE = 100,
    DRAM = 30,
    DMA_WRITE = 250,
    COMPLETION_POLL = 70,
    LIBRARY_POLL = 30,
    PSN_SERIALISATION = 50,
    CROSSING = 30,
};

constexpr uint8_t RECEIPT = 8;

// What one fetch did. A pass runs from the first beat in to the first beat out, or to the last beat
// of the result.
struct Trace {
    sim::Cycle passes[4], end_to_end;
    uint64_t descriptor_reads, host_reads, card_reads, writes, frames;
};

class Fetch : public Pair
{
  public:
    Fetch(Rig &owner, bool on_card) : Pair(owner, {}), source_(add_source(on_card))
    {
    }

    // The first fills the page cache.
    Trace by_descriptor()
    {
        push();
        return push();
    }

    Trace by_load()
    {
        Window window(rig, near, 0, *queue, STRATA_NIC_BINDING_ON_CHIP);
        uint64_t address = window.on_chip(0, window.aim(0, link.near, source_.at(0)));
        rig.settle();
        Trace before = traversals();
        near.card.axi.load({address},
                           [&](const sim::AxiReadBeat &beat) { check(beat.data.data()); });
        rig.wait("the load", [&] { return !near.card.axi.unanswered(); });
        return since(before, near.card.axi.times().load_entered, near.card.axi.times().data_left);
    }

  private:
    void check(const uint8_t *line)
    {
        EXPECT(std::memcmp(line, source_.model(0), sim::LINE_BYTES) == 0);
    }

    Region &add_source(bool on_card)
    {
        RegionOptions options;
        options.on_card = on_card;
        if (on_card) options.page_order = 0;
        return far.add_region(options);
    }

    Trace traversals() const
    {
        return {{},
                rig.world.now(),
                near.card.bus.counts().reads,
                far.card.bus.counts().reads,
                far.card.memory.counts().reads,
                near.card.bus.counts().writes,
                rig.world.network().counts().frames};
    }

    Trace since(const Trace &before, sim::Cycle entered, sim::Cycle left) const
    {
        const sim::CardTimes &here = near.card.times(), &there = far.card.times();
        Trace now = traversals();
        return {{here.frame_begun - entered, there.read_asked - there.frame_arrived,
                 there.frame_begun - there.read_answered, left - here.frame_arrived},
                now.end_to_end - before.end_to_end,
                now.descriptor_reads - before.descriptor_reads,
                now.host_reads - before.host_reads,
                now.card_reads - before.card_reads,
                now.writes - before.writes,
                now.frames - before.frames};
    }

    Trace push()
    {
        source_.scramble(0, sim::LINE_BYTES);
        rig.settle();
        Trace before = traversals();
        // The queue's status follows close behind the receipt, and is no part of the fetch.
        std::set<sim::Cycle> given;
        uint64_t writes = 0;
        queue->status_access.after_write = [&] {
            if (!writes && queue->receipt(RECEIPT).done)
                writes = near.card.bus.counts().writes + 1 - before.writes;
        };
        queue->push(get_line(link.near, source_.at(0), sim::LINE_BYTES, RECEIPT));
        rig.wait("the line", [&] {
            given.insert(near.card.times().write_given);
            return writes;
        });
        queue->status_access.after_write = nullptr;
        check(queue->line(RECEIPT));
        sim::Cycle entered = near.card.times().push_taken;
        Trace trace = since(before, entered,
                            *std::next(given.upper_bound(entered), static_cast<long>(writes) - 1));
        trace.writes = writes;
        queue->take_receipt(RECEIPT);
        return trace;
    }

    Region &source_;
};

struct Column {
    const char *name;
    Trace trace;
    bool by_host;
    double target;
};

class Table
{
  public:
    explicit Table(std::vector<Column> all) : columns(std::move(all)), sums(columns.size())
    {
        std::printf("  %-42s", "term, in ns");
        for (const Column &column : columns)
            std::printf("%14s", column.name);
        std::puts("");
    }

    void add(const std::string &term, const std::function<uint64_t(const Column &)> &cost)
    {
        std::printf("  %-42s", term.c_str());
        for (size_t i = 0; i < columns.size(); i++) {
            sums[i] += cost(columns[i]);
            std::printf("%14" PRIu64, cost(columns[i]));
        }
        std::puts("");
    }

    void add_for_hosts(const std::string &term, uint64_t cost)
    {
        add(term, [=](const Column &column) { return column.by_host ? cost : 0; });
    }

    void add_pass(unsigned pass, const char *name)
    {
        std::string cycles;
        for (const Column &column : columns)
            cycles += format("%s%" PRIu64, cycles.empty() ? "" : "/", column.trace.passes[pass]);
        add(format("%s (%s cycles)", name, cycles.c_str()), [=](const Column &column) {
            return column.trace.passes[pass] * sim::NANOSECONDS_PER_CYCLE;
        });
    }

    const std::vector<Column> columns;
    std::vector<uint64_t> sums;
};

void add_terms(Table &table)
{
    table.add_for_hosts("library", LIBRARY);
    table.add_for_hosts("descriptor build", DESCRIPTOR_BUILD);
    table.add("doorbell, or on-chip crossing",
              [](auto &each) { return each.by_host ? DOORBELL : CROSSING; });
    table.add("descriptor fetch",
              [](auto &each) { return each.trace.descriptor_reads * PCIE_READ; });
    table.add_pass(0, "request out");
    table.add("PSN serialisation, for RoCE", [](auto &) { return PSN_SERIALISATION; });
    table.add("wire, each way", [](auto &each) { return each.trace.frames * WIRE; });
    table.add_pass(1, "request in");
    table.add("target's PCIe read, or on-chip crossing", [](auto &each) {
        return each.trace.host_reads * PCIE_READ + each.trace.card_reads * CROSSING;
    });
    table.add("DRAM",
              [](auto &each) { return (each.trace.host_reads + each.trace.card_reads) * DRAM; });
    table.add_pass(2, "response out");
    table.add_pass(3, "response in");
    table.add("DMA writes, or on-chip crossing", [](auto &each) {
        return each.trace.writes * DMA_WRITE + (each.by_host ? 0U : CROSSING);
    });
    table.add_for_hosts("completion poll", COMPLETION_POLL);
    table.add_for_hosts("library poll", LIBRARY_POLL);
}

} // namespace

BENCH_SECTION(fetch)
{
    std::puts("A 64-byte fetch in OpenURMA's cost model (modelled; the passes are simulated)");
    Rig rig({});
    Fetch host(rig, false), card(rig, true);
    Table table({{"between hosts", host.by_descriptor(), true, 1600},
                 {"to NIC space", card.by_descriptor(), true, 1150},
                 {"on-chip port", card.by_load(), false, 499}});
    add_terms(table);
    for (size_t i = 0; i < table.columns.size(); i++) {
        const Column &column = table.columns[i];
        report(format("sum, %s", column.name), static_cast<double>(table.sums[i]), 0, "ns",
               {{column.target, true}},
               format("%" PRIu64 " ns on the simulator's own board",
                      column.trace.end_to_end * sim::NANOSECONDS_PER_CYCLE));
    }
}

} // namespace strata::tb
