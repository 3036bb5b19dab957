// Card memory: copies between any two memories, the order of its accesses, its BAR and its errors.
#include <cstring>

#include "gateware/tb/card/pair.h"

namespace strata::tb
{
namespace
{

constexpr uint64_t BYTES = 40'000;
constexpr sim::Cycle SLOW = 3000; // for a memory that anything else would overtake

struct Layout {
    const char *name;
    uint8_t page_order;
    bool on_card, table_on_card;

    RegionOptions options(uint64_t bytes = BYTES) const
    {
        RegionOptions result{bytes, 1000, page_order};
        result.on_card = on_card;
        result.table_on_card = table_on_card;
        return result;
    }
};

constexpr Layout HOST{"host memory", 12, false, false};
constexpr Layout PAGED{"paged card memory", 12, true, false};
constexpr Layout TABLE_TOO{"card memory with its page table", 12, true, true};
constexpr Layout LINEAR{"linear card memory", 0, true, false};

Descriptor copy(bool by_get, uint16_t channel, Region &to, uint64_t at, Region &from,
                uint64_t offset, uint32_t length)
{
    to.expect_copy(at, from.model(offset), length);
    return (by_get ? get : put)(channel, to.at(at), from.at(offset), length);
}

uint64_t bar_offset(const Region &region, uint64_t offset)
{
    return region.bus_address(offset) - ON_CARD;
}

// The first offset in a region that starts a line.
uint64_t first_line(const Region &region)
{
    return -region.bus_address(0) % sim::LINE_BYTES;
}

void store(Rig &rig, Host &host, Region &region, uint64_t offset, unsigned length)
{
    fill_randomly(rig.random, region.model(offset), length);
    host.card.bus.store_memory(bar_offset(region, offset), region.model(offset), length);
}

sim::MemoryAnswer load(Rig &rig, Host &host, uint64_t offset)
{
    auto answer = std::make_shared<std::optional<sim::MemoryAnswer>>();
    host.card.bus.load_memory(offset, 8, [answer](const auto &given) { *answer = given; });
    rig.wait("a load through the BAR", [&] { return answer->has_value(); });
    return **answer;
}

// Each copy must be whole at the moment that its completion is.
void copy_every_way(Rig &rig, Host &near, Host &far)
{
    Queue &queue = near.add_queue();
    uint16_t channel = rig.connect(near, far).near;
    for (const Layout &here : {HOST, PAGED, TABLE_TOO, LINEAR})
        for (const Layout &there : {HOST, PAGED, TABLE_TOO, LINEAR}) {
            rig.step = format("%s here and %s there", here.name, there.name);
            Region &local = near.add_region(here.options());
            Region &remote = far.add_region(there.options());
            queue.status_access.after_write = [&] {
                if (queue.status().completed != queue.posted()) return;
                local.check_all();
                remote.check_all();
            };
            for (uint32_t most : {64, 600, 12'000})
                for (bool by_get : {false, true}) {
                    uint32_t length = rig.random.between(1, most);
                    queue.post(copy(by_get, channel, by_get ? local : remote,
                                    rig.random.below(BYTES - length), by_get ? remote : local,
                                    rig.random.below(BYTES - length), length));
                    queue.finish();
                }
            rig.settle();
            queue.status_access.after_write = nullptr;
        }
}

} // namespace

CARD_TEST(memory_registers)
{
    Pair pair(rig, {});
    EXPECT(pair.far.read(STRATA_NIC_REG_OPTIONS) & STRATA_NIC_OPTION_CARD_MEMORY);
    EXPECT_EQ(pair.far.read(STRATA_NIC_MEMORY_BYTES), pair.far.card.memory.options.bytes);
    EXPECT_EQ(pair.far.read(STRATA_NIC_PAGE_BYTES + STRATA_NIC_MEMORY_BYTES), 0);

    Region &remote = pair.far.add_region(PAGED.options());
    uint64_t at = first_line(remote);
    pair.queue->post(copy(false, pair.link.near, remote, at + 63, pair.local, 0, 66));
    pair.queue->post(copy(true, pair.link.near, pair.local, 100, remote, at, 65));
    pair.queue->finish();
    EXPECT_EQ(pair.far.read(STRATA_NIC_MEMORY_LINES_WRITTEN), 3);
    EXPECT_EQ(pair.far.read(STRATA_NIC_MEMORY_LINES_READ), 2);
    EXPECT_EQ(pair.far.read(STRATA_NIC_MEMORY_FAILED_READS), 0);
    EXPECT_EQ(pair.far.read(STRATA_NIC_MEMORY_LOST_WRITES), 0);
    EXPECT_EQ(pair.far.read(STRATA_NIC_REG_MAC), pair.far.address.mac);
}

CARD_TEST(memory_copies_inside_a_node)
{
    Host &host = rig.add_host(rig.awkward_card());
    copy_every_way(rig, host, host);
    EXPECT_EQ(rig.world.network().counts().frames, 0);
}

CARD_TEST(memory_copies_between_nodes)
{
    Host &near = rig.add_host(rig.awkward_card());
    copy_every_way(rig, near, rig.add_host(rig.awkward_card()));
}

CARD_TEST(memory_keeps_off_the_targets_bus)
{
    Pair pair(rig);
    for (const Layout &layout : {LINEAR, TABLE_TOO}) {
        rig.step = layout.name;
        Region &remote = pair.far.add_region(layout.options());
        const sim::Bus &bus = pair.far.card.bus;
        rig.settle();
        uint64_t before = bus.bytes_to_host() + bus.bytes_to_card();

        uint16_t channel = pair.link.near;
        Descriptor signal = atomic(channel, remote.at(0), 8, STRATA_NIC_ATOMIC_SWAP, 7);
        remote.expect_atomic(0, 8, STRATA_NIC_ATOMIC_SWAP, 7);
        pair.queue->post(copy(false, channel, remote, 101, pair.local, 0, 20'000).then(signal));
        pair.queue->post(copy(true, channel, pair.local, 30'000, remote, 50, 30'000));
        pair.queue->post(get_small(channel, remote.at(200), 8, 1));
        uint64_t fetched = pair.queue->take_receipt(1).value;
        EXPECT_EQ(fetched, remote.word(200));
        for (unsigned width : {4, 8})
            for (unsigned operation = 0; operation <= STRATA_NIC_ATOMIC_XOR; operation++) {
                uint64_t operand = rig.random.next(), now = remote.word(35'000, width);
                uint64_t old = remote.expect_atomic(35'000, width, operation, operand, now);
                pair.queue->post(atomic(channel, remote.at(35'000), width, operation, operand, now)
                                     .with_receipt(1));
                EXPECT_EQ(pair.queue->take_receipt(1).value, old);
            }
        pair.queue->finish();
        rig.settle();
        EXPECT_EQ(bus.bytes_to_host() + bus.bytes_to_card(), before);
    }
}

CARD_TEST(memory_completion_follows_a_gets_data)
{
    Pair pair(rig, {});
    pair.near.card.memory.options.delay = SLOW;
    Region &local = pair.near.add_region(PAGED.options());
    pair.queue->post(copy(true, pair.link.near, local, 3, pair.remote, 0, 500).with_receipt(1));
    pair.queue->take_receipt(1);
    local.check_all();
    pair.queue->post(copy(true, pair.link.near, local, 3, pair.remote, 0, 30'000));
    pair.queue->finish();
    local.check_all();
}

CARD_TEST(memory_acknowledges_only_what_has_landed)
{
    Pair pair(rig, {});
    pair.far.card.memory.options.delay = SLOW;
    Region &remote = pair.far.add_region(PAGED.options());
    pair.queue->post(copy(false, pair.link.near, remote, 3, pair.local, 0, 500));
    pair.queue->finish();
    remote.check_all();
}

CARD_TEST(memory_reads_follow_writes)
{
    Pair pair(rig, {});
    pair.far.card.memory.options.delay = SLOW / 10;
    Region &remote = pair.far.add_region(PAGED.options());
    pair.queue->write(copy(false, pair.link.near, remote, 3, pair.local, 0, 500));
    pair.queue->write(copy(true, pair.link.near, pair.local, 1000, remote, 0, 600));
    for (unsigned i = 0; i < 5; i++) {
        remote.expect_atomic(800, 8, STRATA_NIC_ATOMIC_ADD, 3);
        pair.queue->write(atomic(pair.link.near, remote.at(800), 8, STRATA_NIC_ATOMIC_ADD, 3));
    }
    pair.queue->finish();
}

// A flush would hold the atomic's read back too, but flushes rest after the first put's.
CARD_TEST(memory_atomic_sees_a_put_that_no_flush_follows)
{
    Pair pair(rig, {});
    pair.far.card.memory.options.delay = SLOW / 10;
    Region &remote = pair.far.add_region(LINEAR.options());
    for (unsigned puts = 1; puts <= 8; puts++) {
        for (uint64_t left = puts; left > 0; left--) {
            const uint64_t at = 8 * (left - 1), word = rig.random.next();
            remote.expect_copy(at, &word, sizeof word);
            pair.queue->write(put_inline(pair.link.near, remote.at(at), &word, sizeof word));
        }
        remote.expect_atomic(0, 8, STRATA_NIC_ATOMIC_ADD, 3);
        pair.queue->write(atomic(pair.link.near, remote.at(0), 8, STRATA_NIC_ATOMIC_ADD, 3));
        pair.queue->finish();
        rig.check_memory();
    }
}

CARD_TEST(memory_drain_waits_for_writes)
{
    Pair pair(rig, {});
    pair.near.card.memory.options.delay = SLOW;
    Region &local = pair.near.add_region(PAGED.options());
    pair.queue->post(copy(true, pair.link.near, local, 3, pair.remote, 0, 500));
    rig.wait("the write to begin", [&] { return pair.near.card.memory.busy(); });
    pair.near.command(STRATA_NIC_COMMAND_DRAIN);
    local.check_all();
    EXPECT_EQ(pair.queue->status().completed, 1);
}

// Two slow writes are always under way, so the memory is never settled.
CARD_TEST(memory_that_stays_busy_holds_nothing_up)
{
    Pair pair(rig, {});
    Region &region = pair.near.add_region(PAGED.options());
    pair.near.card.memory.options.delay = SLOW / 10;
    uint64_t at = first_line(region);
    unsigned stores = 0;
    auto store_again = [&] {
        EXPECT(++stores < 60);
        pair.near.card.bus.store_memory(bar_offset(region, at), "x", 1);
    };
    region.store(at, "x", 1);
    region.pages_access.after_write = store_again;
    store_again();
    rig.pause(SLOW / 20);
    store_again();

    pair.prove_working();
    pair.near.command(STRATA_NIC_COMMAND_DRAIN);
    EXPECT_EQ(load(rig, pair.near, bar_offset(region, at)).data[0], 'x');
    region.pages_access.after_write = nullptr;
}

CARD_TEST(memory_bar_stores_any_bytes)
{
    Host &host = rig.add_host(rig.awkward_card());
    Region &region = host.add_region(PAGED.options());
    for (unsigned lane = 0; lane < sim::LINE_BYTES; lane++) {
        uint64_t line = first_line(region) + sim::LINE_BYTES * rig.random.below(600);
        for (uint64_t length : {uint64_t{1}, rig.random.between(1, sim::LINE_BYTES - lane)})
            store(rig, host, region, line + lane, length);
        if (lane % 16 == 0) store(rig, host, region, line + sim::LINE_BYTES, sim::LINE_BYTES);
        sim::MemoryAnswer answer = load(rig, host, bar_offset(region, line));
        EXPECT(!answer.error);
        EXPECT(!std::memcmp(answer.data.data(), region.model(line), sim::LINE_BYTES));
    }
}

CARD_TEST(memory_bar_stores_precede_a_doorbell)
{
    Pair pair(rig, {});
    Region &local = pair.near.add_region(PAGED.options());
    uint64_t at = first_line(local);
    for (bool pushed : {false, true}) {
        pair.near.card.memory.options.delay = SLOW;
        for (unsigned i = 0; i < 4; i++)
            store(rig, pair.near, local, at + 64 * i + i, 40);
        Descriptor descriptor = copy(false, pair.link.near, pair.remote, 0, local, at, 256);
        pushed ? pair.queue->push(descriptor) : pair.queue->post(descriptor);
        pair.queue->finish();
        rig.check_memory();
    }
}

CARD_TEST(memory_bar_shares_with_dma)
{
    Pair pair(rig);
    Region &busy = pair.far.add_region(PAGED.options()),
           &own = pair.far.add_region(PAGED.options());
    for (unsigned i = 0; i < 6; i++) {
        pair.queue->post(copy(false, pair.link.near, busy, 0, pair.local, i, BYTES / 2));
        pair.queue->post(copy(true, pair.link.near, pair.local, BYTES, busy, BYTES / 2, BYTES / 2));
    }
    unsigned asked = 0, answered = 0;
    for (; pair.queue->status().completed != pair.queue->posted(); rig.pause(150)) {
        if (asked - answered > 3) continue;
        uint64_t at = first_line(own) + sim::LINE_BYTES * (asked++ % 600);
        store(rig, pair.far, own, at + 5, 20);
        pair.far.card.bus.load_memory(bar_offset(own, at), 8, [&, at](const auto &answer) {
            EXPECT(!std::memcmp(answer.data.data(), own.model(at), sim::LINE_BYTES));
            answered++;
        });
    }
    rig.settle();
    EXPECT(answered == asked && asked > 10);
}

CARD_TEST(memory_ends_at_its_size)
{
    Pair pair(rig);
    RegionOptions one_page = PAGED.options(4096);
    one_page.start = 0;
    Region &remote = pair.far.add_region(one_page);
    uint64_t end = bar_offset(remote, 0) + 4096, &size = pair.far.card.memory.options.bytes;

    size = end;
    store(rig, pair.far, remote, 4095, 1);
    pair.queue->post(copy(false, pair.link.near, remote, 0, pair.local, 0, 4000));
    pair.queue->finish();
    EXPECT_EQ(load(rig, pair.far, end - 8).data[63], *remote.model(4095));
    pair.far.card.bus.store_memory(end, "x", 1);
    EXPECT(load(rig, pair.far, end).error);
    EXPECT_EQ(pair.far.read(STRATA_NIC_MEMORY_LOST_WRITES), 1);
    EXPECT_EQ(pair.far.read(STRATA_NIC_MEMORY_FAILED_READS), 1);

    // The model refuses any burst outside it, and the region must stay as it is.
    for (uint64_t smaller : {end - 4096, uint64_t{0}}) {
        size = smaller;
        uint64_t lost = pair.far.read(STRATA_NIC_MEMORY_LOST_WRITES);
        pair.queue->post(put(pair.link.near, remote.at(0), pair.local.at(7), 512));
        pair.queue->post(get_small(pair.link.near, remote.at(0), 8, 1));
        EXPECT_EQ(pair.queue->wait_for_error(), STRATA_NIC_ERROR_REMOTE_OPERATION);
        EXPECT(pair.far.read(STRATA_NIC_MEMORY_LOST_WRITES) >= lost + 2);
        pair.recover();
    }
}

// No bit of an address is ignored, which would make it another name for memory that exists.
CARD_TEST(memory_has_no_aliases)
{
    Pair pair(rig, {});
    for (unsigned bit : {39, 40, 51, +STRATA_NIC_APPLICATION_BIT}) {
        rig.step = format("bit %u", bit);
        Region &remote = pair.far.add_region(PAGED.options(8));
        remote.page_table[0] |= 1ULL << bit;
        pair.queue->post(put(pair.link.near, remote.at(0), pair.local.at(0), 8));
        pair.queue->post(atomic(pair.link.near, remote.at(0), 8, STRATA_NIC_ATOMIC_ADD, 1));
        EXPECT_EQ(pair.queue->wait_for_error(), STRATA_NIC_ERROR_REMOTE_OPERATION);
        pair.recover();
    }
    EXPECT_EQ(pair.far.card.memory.counts().reads + pair.far.card.memory.counts().writes, 0);
}

CARD_TEST(memory_errors_are_reported)
{
    Pair pair(rig);
    Region &local = pair.near.add_region(PAGED.options());
    Region &remote = pair.far.add_region(PAGED.options());
    local.pages_access.reads_fail = remote.pages_access.reads_fail = true;

    EXPECT(load(rig, pair.far, bar_offset(remote, 0)).error);
    pair.queue->post(atomic(pair.link.near, remote.at(0), 8, STRATA_NIC_ATOMIC_ADD, 1));
    EXPECT_EQ(pair.queue->wait_for_error(), STRATA_NIC_ERROR_REMOTE_OPERATION);
    EXPECT_EQ(pair.far.read(STRATA_NIC_MEMORY_FAILED_READS), 2);
    pair.recover();

    pair.queue->post(put(pair.link.near, pair.remote.at(0), local.at(0), 2000));
    EXPECT_EQ(pair.queue->wait_for_error(), STRATA_NIC_ERROR_LOCAL_ACCESS);
    pair.recover();

    remote.pages_access.writes_fail = true;
    pair.queue->post(put(pair.link.near, remote.at(0), pair.local.at(0), 8));
    pair.queue->finish();
    EXPECT_EQ(pair.far.read(STRATA_NIC_MEMORY_LOST_WRITES), 1);
}

// One bad line fails its whole read, even if good ones follow it in the burst.
CARD_TEST(memory_error_inside_a_burst)
{
    Pair pair(rig);
    RegionOptions aligned = PAGED.options(4096);
    aligned.start = 0;
    Region &remote = pair.far.add_region(aligned);
    Access bad;
    bad.reads_fail = true;
    pair.far.card_memory.map(bar_offset(remote, 64), remote.actual(64), 64, bad);
    pair.far.card_memory.map(bar_offset(remote, 128), remote.actual(128), 384, remote.pages_access);
    pair.queue->post(get(pair.link.near, pair.local.at(0), remote.at(0), 512));
    EXPECT_EQ(pair.queue->wait_for_error(), STRATA_NIC_ERROR_REMOTE_OPERATION);
    pair.recover();
}

} // namespace strata::tb
