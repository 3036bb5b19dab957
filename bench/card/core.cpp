// The core between two hosts: its own delay and state, its rates and its round trips.
#include <cinttypes>
#include <cstdio>

#include "bench/card/report.h"
#include "gateware/tb/card/rig.h"

namespace strata::tb
{
namespace
{

constexpr uint8_t SMALL_PAGES = 12, HUGE_PAGES = 21, RING_ORDER = 12;
constexpr uint64_t TABLE_BYTES = 256 << 20;
constexpr uint8_t UNPACKED = STRATA_NIC_CHANNEL_VENDOR_OPCODES;
constexpr uint8_t PACKED = UNPACKED | STRATA_NIC_CHANNEL_PACKS;
constexpr unsigned WRITES = 30'000;
constexpr uint32_t TRANSFER_BYTES = 1 << 20, TRANSFERS = 8;

const char *name_of(uint8_t page_order)
{
    return page_order == SMALL_PAGES ? "4 KiB pages" : "2 MiB pages";
}

struct Bench {
    Bench(uint8_t page_order, uint64_t local_bytes, uint64_t remote_bytes, uint8_t flags = UNPACKED)
        : rig({}), near(rig.add_host({})), far(rig.add_host({})),
          local(near.add_region({local_bytes, 0, page_order})),
          remote(far.add_region({remote_bytes, 0, page_order})),
          queue(near.add_queue({RING_ORDER})),
          channel(rig.connect(near, far, {OUR_DOMAIN, flags}).near)
    {
    }

    Descriptor put_word(uint64_t offset)
    {
        uint64_t word = rig.random.next();
        remote.expect_copy(offset, &word, sizeof word);
        return put_inline(channel, remote.at(offset), &word, sizeof word);
    }

    // From the CPU's first store until it can see that all is complete. Checks all memory then.
    double nanoseconds_for(const std::function<void()> &issue)
    {
        rig.settle();
        sim::Cycle began = rig.world.now();
        issue();
        queue.finish();
        rig.check_memory();
        return static_cast<double>((rig.world.now() - began) * sim::NANOSECONDS_PER_CYCLE);
    }

    std::string page_misses()
    {
        return format("%" PRIu64 " page-table misses",
                      near.counter(STRATA_NIC_COUNTER_PAGE_MISSES) +
                          far.counter(STRATA_NIC_COUNTER_PAGE_MISSES));
    }

    Rig rig;
    Host &near, &far;
    Region &local, &remote;
    Queue &queue;
    uint16_t channel;
};

void measure_card()
{
    Bench bench(SMALL_PAGES, 4096, 4096);
    std::printf("The card alone, with %u queues, %u channels and an MTU of %u (simulated)\n",
                bench.near.queues, bench.near.channels,
                1U << bench.near.read(STRATA_NIC_REG_MTU_ORDER));
    bench.nanoseconds_for([&] { bench.queue.push(bench.put_word(0)); });
    EXPECT_EQ(bench.near.counter(STRATA_NIC_COUNTER_PUSHES), 1);
    const sim::CardTimes &times = bench.near.card.times();
    report("pushed 8-byte put to its first beat out",
           static_cast<double>(times.frame_begun - times.push_taken), 0, "cycles", {{10, true}});
    report("connection state, atomic replay included",
           static_cast<double>(bench.near.read(STRATA_NIC_REG_STATE_BYTES)) / 1024, 1, "KiB",
           {{512, true}});
}

void measure_writes(uint8_t page_order, unsigned per_doorbell, uint8_t flags,
                    std::optional<Target> target)
{
    Bench bench(page_order, 4096, TABLE_BYTES, flags);
    double nanoseconds = bench.nanoseconds_for([&] {
        for (unsigned i = 1; i <= WRITES; i++) {
            bench.queue.write(bench.put_word(bench.rig.random.below(TABLE_BYTES / 8) * 8));
            if (i % per_doorbell == 0) bench.queue.ring();
        }
    });
    report(format("8-byte %s, %s, %u a doorbell", flags == PACKED ? "packed" : "writes",
                  name_of(page_order), per_doorbell),
           WRITES / nanoseconds * 1000, 1, "M/s", target, bench.page_misses());
}

// Scattered too, on huge pages. Each operation has its own part of the local buffer.
void measure_others()
{
    constexpr uint64_t COUNT = 4000, LONGEST = 256, BYTES = 16 << 20;
    Bench bench(HUGE_PAGES, COUNT * LONGEST, BYTES);
    Region &local = bench.local, &remote = bench.remote;
    auto measure = [&](const std::string &what,
                       const std::function<Descriptor(uint64_t here, uint64_t there)> &make) {
        double nanoseconds = bench.nanoseconds_for([&] {
            for (uint64_t i = 0; i < COUNT; i++) {
                bench.queue.write(
                    make(i * LONGEST, bench.rig.random.below(BYTES / LONGEST) * LONGEST));
                if (i % 16 == 15) bench.queue.ring();
            }
        });
        report(what, COUNT / nanoseconds * 1000, 1, "M/s");
    };

    measure("atomic adds", [&](uint64_t, uint64_t there) {
        remote.expect_atomic(there, 8, STRATA_NIC_ATOMIC_ADD, 1);
        return atomic(bench.channel, remote.at(there), 8, STRATA_NIC_ATOMIC_ADD, 1);
    });
    for (uint32_t length : {uint64_t{8}, LONGEST}) {
        measure(format("%u-byte gets", length), [&](uint64_t here, uint64_t there) {
            local.expect_copy(here, remote.model(there), length);
            return get(bench.channel, local.at(here), remote.at(there), length);
        });
        measure(format("%u-byte puts, not inline", length), [&](uint64_t here, uint64_t there) {
            remote.expect_copy(there, local.model(here), length);
            return put(bench.channel, remote.at(there), local.at(here), length);
        });
    }
}

void measure_transfers(uint8_t page_order, bool gets)
{
    constexpr uint64_t BYTES = uint64_t{TRANSFERS} * TRANSFER_BYTES;
    Bench bench(page_order, BYTES, BYTES);
    Region &to = gets ? bench.local : bench.remote, &from = gets ? bench.remote : bench.local;
    to.expect_copy(0, from.model(0), BYTES);
    double nanoseconds = bench.nanoseconds_for([&] {
        for (uint64_t at = 0; at < BYTES; at += TRANSFER_BYTES)
            bench.queue.post(
                (gets ? get : put)(bench.channel, to.at(at), from.at(at), TRANSFER_BYTES));
    });
    report(format("1 MiB %s, %s", gets ? "gets" : "puts", name_of(page_order)),
           BYTES * 8 / nanoseconds, 1, "Gb/s", {{95, false}}, bench.page_misses());
}

// Each is pushed to an idle card. The first round fills the page caches, and is not counted.
void measure_round_trips()
{
    constexpr unsigned ROUNDS = 20;
    Bench bench(HUGE_PAGES, 4096, 4096);
    auto measure = [&](const char *what, const std::function<void()> &exchange) {
        sim::Cycle cycles = 0;
        for (unsigned round = 0; round <= ROUNDS; round++) {
            bench.remote.scramble(0, 64);
            bench.rig.settle();
            sim::Cycle began = bench.rig.world.now();
            exchange();
            if (round) cycles += bench.rig.world.now() - began;
            bench.rig.check_memory();
        }
        report(what, static_cast<double>(cycles * sim::NANOSECONDS_PER_CYCLE) / ROUNDS, 0, "ns");
    };
    auto fetch = [&](const Descriptor &descriptor) {
        bench.queue.push(descriptor.with_receipt(1));
        return bench.queue.take_receipt(1).value;
    };
    Place place = bench.remote.at(0);

    measure("8-byte get",
            [&] { EXPECT_EQ(fetch(get_small(bench.channel, place, 8, 1)), bench.remote.word(0)); });
    measure("64-byte get", [&] {
        bench.local.expect_copy(0, bench.remote.model(0), 64);
        fetch(get(bench.channel, bench.local.at(0), place, 64));
    });
    measure("fetch-add", [&] {
        uint64_t old = bench.remote.expect_atomic(0, 8, STRATA_NIC_ATOMIC_ADD, 1);
        EXPECT_EQ(fetch(atomic(bench.channel, place, 8, STRATA_NIC_ATOMIC_ADD, 1)), old);
    });
    measure("8-byte put, until it is known to be visible", [&] {
        bench.queue.push(bench.put_word(0));
        bench.queue.finish();
    });
}

} // namespace

BENCH_SECTION(alone)
{
    measure_card();
}

BENCH_SECTION(rates)
{
    std::puts("Rates from one queue, end to end (simulated; the bus and the wire are modelled)");
    constexpr Target WRITE_RATE = {55, false}, PACKED_RATE = {160, false};
    for (uint8_t page_order : {HUGE_PAGES, SMALL_PAGES})
        for (unsigned per_doorbell : {16, 1})
            measure_writes(page_order, per_doorbell, UNPACKED, WRITE_RATE);
    measure_writes(HUGE_PAGES, 16, PACKED, PACKED_RATE);
    measure_writes(SMALL_PAGES, 16, PACKED, std::nullopt);
    measure_others();
    for (bool gets : {false, true})
        for (uint8_t page_order : {HUGE_PAGES, SMALL_PAGES})
            measure_transfers(page_order, gets);
}

BENCH_SECTION(round_trips)
{
    std::puts("Round trips, from the CPU's store until it can see the result (modelled)");
    measure_round_trips();
}

} // namespace strata::tb
