// Loads and stores by a user on the card's chip, through the AXI port.
#include <cstring>

#include "gateware/tb/card/pair.h"
#include "gateware/tb/card/window.h"

namespace strata::tb
{
namespace
{

using sim::AxiBurst;
using sim::AxiResponse;

constexpr unsigned LINE = STRATA_NIC_LINE_BYTES, PANE = 3;

// The address of each beat, as AXI defines it.
std::vector<uint64_t> addresses_of(const AxiBurst &burst)
{
    uint64_t bytes = 1U << burst.size, span = bytes * burst.beats;
    std::vector<uint64_t> all{burst.address};
    for (uint64_t i = 1; i < burst.beats; i++) {
        uint64_t next = burst.address / bytes * bytes + i * bytes;
        if (burst.kind == AxiBurst::WRAP) next = burst.address / span * span + next % span;
        all.push_back(burst.kind == AxiBurst::FIXED ? burst.address : next);
    }
    return all;
}

unsigned bytes_of_beat(const AxiBurst &burst, uint64_t address)
{
    return (1U << burst.size) - address % (1U << burst.size);
}

// A pane that is aimed at the start of a region. The bursts given to it address that region.
struct User : Pair {
    User(Rig &owner, const sim::CardOptions &options, const RegionOptions &layout = {})
        : Pair(owner, options), axi(near.card.axi), region(far.add_region(layout)),
          window(rig, near, 33, *queue, STRATA_NIC_BINDING_ON_CHIP)
    {
        window.aim(PANE, link.near, {region.config.key, 0});
        rig.settle();
    }

    AxiBurst placed(AxiBurst burst) const
    {
        burst.address = window.on_chip(PANE, burst.address);
        return burst;
    }

    void load(const AxiBurst &burst)
    {
        std::deque<sim::Line> expected;
        for (uint64_t address : addresses_of(burst)) {
            std::memcpy(&expected.emplace_back(sim::Line{})[address % LINE],
                        region.model(address - region.config.start), bytes_of_beat(burst, address));
        }
        auto left = std::make_shared<std::deque<sim::Line>>(expected);
        axi.load(placed(burst), [left](const sim::AxiReadBeat &beat) {
            EXPECT(beat.response == AxiResponse::OKAY);
            EXPECT(beat.data == left->front());
            left->pop_front();
        });
    }

    // The response must come only once the data can be seen, if nothing else writes there.
    void store(const AxiBurst &burst, const std::function<uint64_t()> &strobes, bool is_alone)
    {
        std::vector<sim::AxiWriteBeat> beats;
        for (uint64_t address : addresses_of(burst)) {
            sim::AxiWriteBeat &beat = beats.emplace_back();
            fill_randomly(rig.random, beat.data.data(), LINE);
            beat.strobes = strobes() & UINT64_MAX >> (LINE - bytes_of_beat(burst, address))
                                                         << address % LINE;
            for (unsigned lane = 0; lane < LINE; lane++)
                if (beat.strobes >> lane & 1)
                    *region.model(address / LINE * LINE + lane - region.config.start) =
                        beat.data[lane];
        }
        axi.store(placed(burst), beats, [this, is_alone](AxiResponse response) {
            EXPECT(response == AxiResponse::OKAY);
            if (is_alone) region.check_all();
        });
    }

    // Makes a load and a store of two beats, which must fail alike and show no data.
    void expect_failure(uint64_t address, AxiResponse wanted)
    {
        axi.load({address, 2}, [=](const sim::AxiReadBeat &beat) {
            EXPECT_EQ(static_cast<unsigned>(beat.response), static_cast<unsigned>(wanted));
            EXPECT(beat.data == sim::Line{});
        });
        axi.store({address, 2}, {{0xf0f, {}}, {1, {}}}, [=](AxiResponse response) {
            EXPECT_EQ(static_cast<unsigned>(response), static_cast<unsigned>(wanted));
        });
        finish();
    }

    void prove_port()
    {
        store(
            {4096, 2}, [] { return UINT64_MAX; }, true);
        finish();
        load({4096, 2});
        finish();
    }

    void finish()
    {
        rig.wait("the AXI port", [&] { return !axi.unanswered(); });
    }

    sim::AxiMaster &axi;
    Region &region;
    Window window;
};

AxiBurst any_burst(sim::Random &random, uint64_t first_page, uint64_t pages)
{
    AxiBurst burst{};
    burst.id = random.next();
    burst.size = random.chance(0.4) ? 6 : random.below(7);
    burst.kind = static_cast<AxiBurst::Kind>(random.below(3));
    burst.beats = burst.kind == AxiBurst::WRAP ? 2U << random.below(4) : random.between(1, 6);
    uint64_t bytes = 1U << burst.size;
    burst.address = (first_page + random.below(pages)) * 4096 +
                    random.below(4096 / bytes - burst.beats + 1) * bytes;
    if (burst.kind != AxiBurst::WRAP && random.chance(0.5)) burst.address += random.below(bytes);
    return burst;
}

uint64_t any_strobes(sim::Random &random)
{
    switch (random.below(5)) {
    case 0:
        return random.chance(0.3) ? 0 : random.next();
    case 1:
        return UINT64_MAX << random.below(LINE) >> random.below(LINE);
    case 2:
        return ~(1ULL << random.below(LINE));
    default:
        return UINT64_MAX;
    }
}

// Loads take one half of the region and stores the other, and then they change places.
void mix(Rig &rig, unsigned phases)
{
    User user(rig, rig.awkward_card());
    for (unsigned phase = 0; phase < phases; phase++) {
        for (unsigned i = 0; i < 25; i++) {
            user.load(any_burst(rig.random, phase % 2 * 2, 2));
            user.store(
                any_burst(rig.random, 2 - phase % 2 * 2, 2),
                [&] { return any_strobes(rig.random); }, false);
            user.queue->post(user.put_word(8 * i));
        }
        user.finish();
        user.region.check_all();
    }
    user.queue->finish();
    EXPECT_EQ(user.queue->status().stored, 0);
}

} // namespace

CARD_TEST(axi_loads_and_stores_a_line)
{
    User user(rig, {});
    user.prove_port();
    EXPECT_EQ(user.near.card.bus.counts().reads + user.near.card.bus.counts().writes, 0);
    EXPECT_EQ(user.far.counter(STRATA_NIC_COUNTER_READS_SERVED), 2);
}

CARD_TEST(axi_takes_any_burst)
{
    mix(rig, 6);
}

CARD_TEST(axi_survives_a_bad_switch)
{
    rig.world.network().set_faults(
        sim::parse_faults("drop=.02:duplicate=.02:reorder=.02:corrupt=.01"));
    mix(rig, 3);
    EXPECT(rig.world.network().counts().dropped > 0);
}

CARD_TEST(axi_answers_a_store_once_it_is_visible)
{
    User user(rig, rig.awkward_card());
    for (unsigned i = 0; i < 30; i++) {
        user.store(
            any_burst(rig.random, 0, 16), [&] { return any_strobes(rig.random); }, true);
        user.finish();
    }
}

CARD_TEST(axi_waits_for_a_master_that_takes_no_answers)
{
    User user(rig, rig.awkward_card());
    user.axi.takes_answers = false;
    user.load({0, 256, 4});
    for (uint64_t i = 0; i < 100; i++)
        user.store(
            {8192 + 8 * i, 1, 3}, [] { return UINT64_MAX; }, false);
    rig.pause(5000);
    user.queue->post(user.put_word(0));
    user.queue->finish();
    EXPECT_EQ(user.axi.unanswered(), 101);
    user.axi.takes_answers = true;
    user.finish();
}

CARD_TEST(axi_reaches_far_beyond_a_pane_and_no_byte_outside_its_region)
{
    constexpr uint32_t START = (700U << 20) + 5;
    User user(rig, rig.awkward_card(), {LINE * 2 - 5, START, 30});
    user.store(
        {START, 2}, [] { return UINT64_MAX; }, true);
    user.finish();
    user.load({START, 2});
    user.finish();

    // The aim's base is added to the offset.
    user.window.aim(0, user.link.near, {user.region.config.key, 300U << 20});
    rig.settle();
    user.axi.load({user.window.on_chip(0, (400U << 20) + LINE)}, [&](const sim::AxiReadBeat &beat) {
        EXPECT(!std::memcmp(beat.data.data(), user.region.model(LINE - 5), LINE));
    });
    user.finish();
}

// One peer's answers are held back, so the other's come first.
CARD_TEST(axi_answers_in_order_whichever_peer_is_first)
{
    User user(rig, {});
    Host &slow = rig.add_host({});
    slow.card.bus.options.read_delay = 1000;
    Region &other = slow.add_region();
    user.window.aim(0, rig.connect(user.near, slow).near, other.at(0));
    rig.settle();
    for (uint64_t at = 0; at < 40 * LINE; at += LINE) {
        user.axi.load({user.window.on_chip(0, at), 1, 6, AxiBurst::INCR, 1},
                      [&other, at](const sim::AxiReadBeat &beat) {
                          EXPECT(!std::memcmp(beat.data.data(), other.model(at), LINE));
                      });
        user.load({at, 1, 6, AxiBurst::INCR, 2});
    }
    user.finish();
}

CARD_TEST(axi_reports_errors_as_responses)
{
    User user(rig, rig.awkward_card());
    // Leave data in every place of the buffer.
    user.load({0, 64});
    user.finish();

    Window hosts(rig, user.near, 1, *user.queue);
    Window stranger(rig, user.near, 2, user.near.add_queue({8, OTHER_DOMAIN}),
                    STRATA_NIC_BINDING_ON_CHIP);
    for (Window *window : {&hosts, &stranger})
        window->aim(0, user.link.near, user.region.at(0));
    rig.settle();
    user.expect_failure(sim::AxiMaster::address_of(50, 0, 0), AxiResponse::DECERR);
    user.expect_failure(hosts.on_chip(0, 0), AxiResponse::DECERR);
    user.expect_failure(user.window.on_chip(STRATA_NIC_WINDOW_PANES, 0), AxiResponse::DECERR);
    user.expect_failure(stranger.on_chip(0, 0), AxiResponse::SLVERR);
    user.prove_port();

    user.expect_failure(user.window.on_chip(PANE, user.region.size()), AxiResponse::SLVERR);
    user.recover();
    user.prove_port();

    user.near.write(STRATA_NIC_REG_GIVE_UP_TICKS, 3);
    rig.on_packet = [](const Packet &) { return false; };
    user.expect_failure(user.window.on_chip(PANE, 0), AxiResponse::SLVERR);
    rig.on_packet = nullptr;
    user.recover();
    user.prove_port();
}

CARD_TEST(axi_burst_ends_with_its_windows_binding)
{
    User user(rig, {});
    Queue &others = user.near.add_queue({8, OTHER_DOMAIN});
    std::vector<AxiResponse> responses;
    user.axi.load(user.placed({0, 256, 2}),
                  [&](const sim::AxiReadBeat &beat) { responses.push_back(beat.response); });
    Window next(rig, user.near, user.window.index, others, STRATA_NIC_BINDING_ON_CHIP);
    user.finish();
    EXPECT(responses.front() == AxiResponse::OKAY && responses.back() == AxiResponse::DECERR);
    EXPECT(user.far.counter(STRATA_NIC_COUNTER_READS_SERVED) < 30);
}

} // namespace strata::tb
