// Stores by the host through the BAR of windows.
#include "gateware/tb/card/pair.h"
#include "gateware/tb/card/window.h"

namespace strata::tb
{
namespace
{

constexpr unsigned CREDITS = STRATA_NIC_WINDOW_CREDITS;
constexpr uint64_t MEBIBYTE = STRATA_NIC_WINDOW_PANE_BYTES;
constexpr sim::Cycle ROUND_TRIPS = 1000;

// A third host gets no packet until the release, and another queue's puts fill the channel to it.
struct Jam : Pair {
    explicit Jam(Rig &owner)
        : Pair(owner, {}), dead(rig.add_host({})), region(dead.add_region()),
          channel(rig.connect(near, dead).near), ahead(near.add_queue({12}))
    {
        near.write(STRATA_NIC_REG_GIVE_UP_TICKS, 0);
        rig.on_packet = [ip = dead.address.ip](const Packet &packet) { return packet.to.ip != ip; };
        for (int i = 0; i < 200; i++)
            ahead.write(put_inline(channel, region.at(0), region.model(0), 8));
        ahead.ring();
        rig.settle();
    }

    void release()
    {
        rig.on_packet = nullptr;
        ahead.finish();
    }

    Host &dead;
    Region &region;
    const uint16_t channel;
    Queue &ahead;
};

// Several windows store to a few words of several regions, and keep aiming their panes elsewhere.
void scatter(Rig &rig, unsigned stores)
{
    constexpr unsigned WINDOWS = 3;
    Pair pair(rig);
    Host &third = rig.add_host(rig.awkward_card());
    struct Remote {
        Region &region;
        uint16_t channel;
    } remotes[] = {
        {pair.far.add_region({3 * MEBIBYTE, 0, 21}), pair.link.near},
        {third.add_region({3 * MEBIBYTE, 0, 21}), rig.connect(pair.near, third).near},
        {pair.near.add_region({3 * MEBIBYTE, 0, 21}), rig.connect(pair.near, pair.near).near}};
    std::vector<Window> windows;
    for (uint8_t index : {0, 37, 63})
        windows.emplace_back(rig, pair.near, index, pair.near.add_queue());

    for (unsigned made = 0; made < stores;) {
        unsigned which = rig.random.below(WINDOWS),
                 pane = rig.random.below(STRATA_NIC_WINDOW_PANES);
        Remote &remote = remotes[rig.random.below(std::size(remotes))];
        uint64_t base = rig.random.below(3) * MEBIBYTE + (which + 1) * (MEBIBYTE / WINDOWS / 8 * 8);
        windows[which].aim(pane, remote.channel, remote.region.at(base - 8));
        for (unsigned run = rig.random.between(1, 20); run--; made++) {
            unsigned lane = rig.random.below(8), length = rig.random.between(1, 8 - lane);
            windows[which].scribble(pane, remote.region, base - 8 * rig.random.between(1, 6) + lane,
                                    length);
        }
    }
    for (Window &window : windows)
        window.finish();
    rig.check_memory();
    EXPECT_EQ(pair.near.counter(STRATA_NIC_COUNTER_WINDOW_DROPS), 0);
    EXPECT_EQ(pair.near.counter(STRATA_NIC_COUNTER_COMPLETIONS), 0);
}

} // namespace

CARD_TEST(window_stores_any_part_of_a_word)
{
    Pair pair(rig, {});
    Window window(rig, pair.near, 5, *pair.queue);
    window.aim(14, pair.link.near, pair.remote.at(0));
    unsigned stores = 0;
    for (unsigned lane = 0; lane < 8; lane++)
        for (unsigned length = 1; lane + length <= 8; length++, stores++) {
            window.scribble(14, pair.remote, 8 * stores + lane, length);
            window.finish();
            rig.check_memory();
        }
    EXPECT_EQ(pair.near.counter(STRATA_NIC_COUNTER_WINDOW_STORES), stores);
    EXPECT_EQ(pair.near.card.bus.counts().reads, 0);
    pair.prove_working();
}

CARD_TEST(window_stores_keep_their_order)
{
    scatter(rig, 1500);
}

// The stores come faster than they leave, so each aim arrives while earlier ones wait.
CARD_TEST(window_aim_affects_only_later_stores)
{
    Pair pair(rig, {});
    Region &region = pair.far.add_region({3 * MEBIBYTE, 0, 21});
    Window window(rig, pair.near, 4, *pair.queue);
    for (uint64_t i = 0; i < 20; i++) {
        uint64_t offset = i % 3 * MEBIBYTE + 8 * i;
        window.aim(0, pair.link.near, region.at(offset));
        window.scribble(0, region, offset);
    }
    window.finish();
}

// Neither a store to another peer nor the report of a break passes, but another window's store
// does.
CARD_TEST(window_keeps_its_order_behind_a_full_channel)
{
    Jam jam(rig);
    Window window(rig, jam.near, 10, jam.near.add_queue()), other(rig, jam.near, 11, *jam.queue);
    window.aim(0, jam.channel, jam.region.at(0));
    window.aim(1, jam.link.near, jam.remote.at(0));
    other.aim(0, jam.link.near, jam.remote.at(0));
    window.scribble(0, jam.region, 8);
    window.scribble(1, jam.remote, 0);
    jam.near.card.bus.window_store_lanes(window.in_bar(0, 0), 0, 0x05);
    rig.pause(ROUND_TRIPS / 10);
    other.scribble(0, jam.remote, 8);
    rig.pause(ROUND_TRIPS);
    EXPECT_EQ(other.outstanding(), 0);
    EXPECT_EQ(jam.far.counter(STRATA_NIC_COUNTER_WRITES_SERVED), 1);
    EXPECT_EQ(window.queue.status().error, STRATA_NIC_ERROR_NONE);
    jam.release();
    EXPECT_EQ(window.queue.wait_for_error(), STRATA_NIC_ERROR_MALFORMED);
}

CARD_TEST(window_stores_survive_a_bad_switch)
{
    rig.world.network().set_faults(
        sim::parse_faults("drop=.03:duplicate=.03:reorder=.03:corrupt=.02"));
    scatter(rig, 1000);
    EXPECT(rig.world.network().counts().dropped > 0);
}

CARD_TEST(window_load_answers_at_once)
{
    Pair pair(rig, {});
    Window window(rig, pair.near, 1, *pair.queue);
    window.aim(0, pair.link.near, pair.remote.at(0));
    std::vector<uint64_t> answers;
    auto keep = [&](uint64_t answer) { answers.push_back(answer); };
    sim::Cycle began = rig.world.now();
    pair.near.card.bus.read(STRATA_NIC_WINDOW_REPORT, keep);
    pair.near.card.bus.window_load(window.in_bar(0, 1000), keep);
    pair.near.card.bus.window_load(STRATA_NIC_WINDOW_BAR_BYTES - 8, keep);
    rig.wait("the loads", [&] { return answers.size() == 3; });
    EXPECT((answers == std::vector<uint64_t>{2, UINT64_MAX, UINT64_MAX}));
    const sim::BusOptions &bus = pair.near.card.bus.options;
    EXPECT(rig.world.now() - began < bus.mmio_delay + bus.write_delay + 12);
    EXPECT_EQ(pair.near.counter(STRATA_NIC_COUNTER_FRAMES_SENT), 0);
}

CARD_TEST(window_that_is_not_the_hosts_drops_stores)
{
    Pair pair(rig);
    Window closed(rig, pair.near, 2, *pair.queue);
    Window on_chip(rig, pair.near, 3, *pair.queue, STRATA_NIC_BINDING_ON_CHIP);
    closed.close();
    uint64_t word = 1;
    for (Window *window : {&closed, &on_chip})
        window->store(0, window->aim(0, pair.link.near, pair.remote.at(0)), &word, sizeof word);
    pair.near.card.bus.window_store(40 * STRATA_NIC_WINDOW_BYTES, &word, sizeof word);
    rig.settle();
    EXPECT_EQ(pair.near.counter(STRATA_NIC_COUNTER_WINDOW_DROPS), 3);
    EXPECT_EQ(pair.near.counter(STRATA_NIC_COUNTER_FRAMES_SENT), 0);
}

CARD_TEST(window_reaches_only_its_domain)
{
    Pair pair(rig);
    Window stranger(rig, pair.near, 9, pair.near.add_queue({8, OTHER_DOMAIN}));
    uint64_t word = 1;
    stranger.store(0, stranger.aim(0, pair.link.near, pair.remote.at(0)), &word, sizeof word);
    EXPECT_EQ(stranger.queue.wait_for_error(), STRATA_NIC_ERROR_NO_CHANNEL);
    EXPECT_EQ(stranger.outstanding(), 0);
    EXPECT_EQ(pair.near.counter(STRATA_NIC_COUNTER_FRAMES_SENT), 0);
    pair.prove_working();

    // Its own channel does not take it to another domain's memory either.
    Window again(rig, pair.near, 9, pair.near.add_queue({8, OTHER_DOMAIN}));
    uint16_t own = rig.connect(pair.near, pair.far, {OTHER_DOMAIN}).near;
    again.store(0, again.aim(0, own, pair.remote.at(0)), &word, sizeof word);
    EXPECT_EQ(again.queue.wait_for_error(), STRATA_NIC_ERROR_REMOTE_ACCESS);
    EXPECT_EQ(again.queue.status().error_channel, own);
    pair.prove_working();
}

CARD_TEST(window_breaks_at_a_store_that_makes_no_sense)
{
    Pair pair(rig);
    struct Nonsense {
        uint32_t offset;
        uint8_t strobes;
    };
    for (Nonsense bad : {Nonsense{1000, 0x0b}, Nonsense{STRATA_NIC_WINDOW_AIMS, 0x0f},
                         Nonsense{STRATA_NIC_WINDOW_AIMS + 128, 0xff}}) {
        Window window(rig, pair.near, 20, pair.near.add_queue());
        uint32_t offset = window.aim(0, pair.link.near, pair.remote.at(0));
        window.scribble(0, pair.remote, 8);
        pair.near.card.bus.window_store_lanes(window.in_bar(0, bad.offset), 0, bad.strobes);
        window.store(0, offset, "too late", 8);
        EXPECT_EQ(window.queue.wait_for_error(), STRATA_NIC_ERROR_MALFORMED);
        rig.settle();
        EXPECT_EQ(window.queue.status().stored, 2);
        rig.check_memory();
    }
}

// Its stores are queued behind a dead peer, so none can leave before the buffer is full.
CARD_TEST(window_that_ignores_its_credits_hurts_nobody)
{
    constexpr unsigned FLOOD = 1000;
    Jam jam(rig);
    Window greedy(rig, jam.near, 10, jam.near.add_queue());
    Window modest(rig, jam.near, 11, jam.near.add_queue());

    greedy.aim(0, jam.channel, jam.region.at(0));
    sim::Cycle began = rig.world.now();
    for (uint64_t i = 1; i <= FLOOD; i++) {
        if (i <= CREDITS) jam.region.expect_copy(8 * i, &i, sizeof i);
        greedy.store_regardless(0, 8 * i, &i, sizeof i);
    }
    rig.wait("the bus", [&] { return !jam.near.card.bus.accesses_waiting(); });
    EXPECT(rig.world.now() - began < FLOOD + jam.near.card.bus.options.mmio_delay + 10);
    EXPECT_EQ(jam.near.counter(STRATA_NIC_COUNTER_WINDOW_DROPS), FLOOD - CREDITS);

    modest.aim(0, jam.link.near, jam.remote.at(0));
    began = rig.world.now();
    for (unsigned i = 0; i < 500; i++)
        modest.scribble(0, jam.remote, 8 * i);
    modest.finish();
    EXPECT(rig.world.now() - began < 500 * 10);
    jam.queue->post(jam.put_word(8000));
    jam.queue->finish();
    EXPECT_EQ(greedy.queue.status().stored, 0);

    jam.release();
    EXPECT_EQ(greedy.queue.wait_for_error(), STRATA_NIC_ERROR_MALFORMED);
    rig.settle();
    EXPECT_EQ(greedy.queue.status().stored, CREDITS + 1);
}

CARD_TEST(window_counts_its_stores_to_a_dead_peer_as_failed)
{
    Pair pair(rig);
    Host &dead = rig.add_host({});
    Region &region = dead.add_region();
    uint16_t channel = rig.connect(pair.near, dead).near;
    Window window(rig, pair.near, 12, pair.near.add_queue());
    pair.near.write(STRATA_NIC_REG_GIVE_UP_TICKS, 4);
    rig.on_packet = [&](const Packet &packet) { return packet.to.ip != dead.address.ip; };
    window.aim(0, channel, region.at(0));
    for (uint64_t i = 0; i < CREDITS; i++)
        window.store(0, 0, &i, sizeof i);
    EXPECT_EQ(window.queue.wait_for_error(), STRATA_NIC_ERROR_TIMEOUT);
    EXPECT_EQ(window.queue.status().error_channel, channel);
    rig.wait("every credit", [&] { return !window.outstanding(); });
    pair.prove_working();
}

// The old stores name a channel and a key that are good for the next owner too.
CARD_TEST(window_forgets_its_stores_when_it_is_set)
{
    Jam jam(rig);
    Queue &counter = jam.near.add_queue();
    for (unsigned delay = 0; delay < 45; delay++) {
        Window old(rig, jam.near, 30, *jam.queue);
        old.aim(0, jam.channel, jam.region.at(0));
        for (uint64_t i = 1; i <= 5; i++)
            old.store(0, 8 * i, &i, sizeof i);
        rig.pause(delay);
        Window next(rig, jam.near, 30, counter);
        next.aim(0, jam.link.near, jam.remote.at(0));
        next.scribble(0, jam.remote, 8 * delay);
        rig.pause(ROUND_TRIPS);
        EXPECT_EQ(next.outstanding(), 0);
    }
    jam.release();
    rig.settle();
    EXPECT_EQ(counter.status().stored, 45);
    EXPECT_EQ(jam.queue->status().stored, 0);
}

CARD_TEST(window_is_undisturbed_by_the_setting_of_others)
{
    Pair pair(rig, {});
    Window window(rig, pair.near, 7, *pair.queue);
    window.aim(0, pair.link.near, pair.remote.at(0));
    for (unsigned i = 0; i < 1000; i++) {
        window.scribble(0, pair.remote, 8 * i);
        for (unsigned sets = rig.random.below(3); sets--;)
            pair.near.write(STRATA_NIC_WINDOW_SET, binding_of(8, i % 2, *pair.queue));
        rig.pause(rig.random.below(8));
    }
    window.finish();
    EXPECT_EQ(pair.far.counter(STRATA_NIC_COUNTER_WRITES_SERVED), 1000);
}

} // namespace strata::tb
