// The simulator's own parts, without the RTL: every figure and every other test rests on them.
#include <algorithm>
#include <cstring>

#include "gateware/tb/card/test.h"

namespace strata::tb
{
namespace
{

struct LoneBus {
    LoneBus(Rig &rig, const sim::BusOptions &options)
        : memory(1), bus(now, memory, options, rig.random.next())
    {
        memory.map(0, bytes.data(), bytes.size(), access);
    }

    void tick()
    {
        now++;
        bus.advance();
        for (sim::DmaCompletion beat; bus.take_completion(beat);)
            completions.push_back(beat);
    }
    void drain()
    {
        while (bus.next_event() != sim::NEVER)
            tick();
    }
    void read(uint8_t tag, uint16_t length)
    {
        bus.request({false, false, true, tag, length, 0, {}});
    }
    void write(uint16_t length)
    {
        sim::DmaRequest beat{true, false, false, 0, length, 0, {}};
        beat.data.fill(1);
        for (unsigned done = 0; done < length; done += sim::LINE_BYTES) {
            beat.last = done + sim::LINE_BYTES >= length;
            bus.request(beat);
        }
    }

    sim::Cycle now = 0;
    std::array<uint8_t, 512> bytes{};
    Access access;
    Memory memory;
    sim::Bus bus;
    std::vector<sim::DmaCompletion> completions;
};

// Sends numbered frames from one port to another, and returns what arrives.
std::vector<sim::Frame> cross(Rig &rig, const char *faults, unsigned count, size_t bytes)
{
    sim::Switch &network = rig.world.network();
    auto arrived = std::make_shared<std::vector<sim::Frame>>();
    auto from = network.add_port([](const sim::Frame &) {});
    network.assign(2, network.add_port([=](const auto &frame) { arrived->push_back(frame); }));
    network.set_faults(sim::parse_faults(faults));
    for (unsigned i = 0; i < count; i++) {
        sim::Frame frame{std::vector<uint8_t>(bytes)};
        set_field(frame, 0, 6, 2);
        set_field(frame, 14, 4, i);
        network.send(from, frame);
    }
    rig.settle();
    return *arrived;
}

std::string refusal_of(const char *faults)
{
    try {
        sim::parse_faults(faults);
    } catch (const std::invalid_argument &error) {
        return error.what();
    }
    return "";
}

} // namespace

CARD_TEST(board_bus_charges_every_packet)
{
    LoneBus lone(rig, {});
    for (int i = 0; i < 630; i++)
        lone.write(256);
    lone.drain();
    EXPECT_EQ(lone.now, 630 * (256 + 24) / 63 + sim::cycles_in(250));

    uint64_t before = lone.bus.bytes_to_host();
    lone.read(0, 512);
    lone.drain();
    lone.bus.write(0, 0);
    lone.bus.push(0, lone.bytes.data());
    EXPECT_EQ(lone.bus.bytes_to_host() - before, 24);
    EXPECT_EQ(lone.bus.bytes_to_card(), 2 * (256 + 24) + (8 + 24) + (64 + 24));
}

CARD_TEST(board_bus_reads_slowly_out_of_order_with_finite_tags)
{
    sim::BusOptions options;
    options.tags = 20;
    LoneBus lone(rig, options);
    for (uint8_t tag = 0; lone.bus.accepts_dma(); tag++)
        lone.read(tag, 512);
    while (lone.completions.empty())
        lone.tick();
    EXPECT(lone.now * sim::NANOSECONDS_PER_CYCLE >= 500);
    lone.drain();
    EXPECT_EQ(lone.completions.size(), options.tags * 8);

    std::vector<uint8_t> next_line(options.tags), finished;
    for (const sim::DmaCompletion &beat : lone.completions) {
        EXPECT_EQ(beat.line, next_line[beat.tag]++);
        EXPECT_EQ(beat.last, beat.line == 7);
        if (beat.last) finished.push_back(beat.tag);
    }
    EXPECT(!std::is_sorted(finished.begin(), finished.end()));
}

CARD_TEST(board_bus_hides_a_write_until_a_read_follows)
{
    sim::BusOptions options;
    options.linger = 1ULL << 60;
    LoneBus lone(rig, options);
    lone.write(8);
    for (int i = 0; i < 1000; i++)
        lone.tick();
    EXPECT_EQ(lone.bytes[0], 0);
    lone.read(0, 0);
    lone.drain();
    EXPECT(lone.bytes[7] == 1 && lone.bytes[8] == 0);
}

CARD_TEST(board_copies_words_at_any_alignment)
{
    for (size_t offset = 0; offset < 8; offset++)
        for (size_t length = 0; length < 24; length++) {
            alignas(8) uint8_t data[32], shared[32] = {}, wanted[32] = {}, back[32];
            fill_randomly(rig.random, data, sizeof data);
            std::memcpy(wanted + offset, data, length);
            sim::store_in_order(shared + offset, data, length);
            sim::load_in_order(back, shared + offset, length);
            EXPECT(!std::memcmp(shared, wanted, sizeof shared) && !std::memcmp(back, data, length));
        }
}

CARD_TEST(board_wire_runs_at_100_gigabits)
{
    EXPECT_EQ(cross(rig, "", 1000, 76).size(), 1000);
    EXPECT_EQ(rig.world.now() - 1, 1000 * (76 + 24) / 50 + sim::cycles_in(100));
}

CARD_TEST(board_switch_mistreats_frames_as_told)
{
    auto is_about = [](size_t count, size_t mean) {
        return count > mean - 150 && count < mean + 150;
    };
    auto by_bytes = [](const sim::Frame &a, const sim::Frame &b) { return a.bytes < b.bytes; };
    EXPECT_EQ(cross(rig, "cut=30", 100, 60).size(), 30);
    EXPECT(is_about(cross(rig, "drop=10%", 4000, 60).size(), 3600));
    EXPECT(is_about(cross(rig, "duplicate=10%", 4000, 60).size(), 4400));

    std::vector<sim::Frame> clean = cross(rig, "", 4000, 60);
    std::vector<sim::Frame> shuffled = cross(rig, "reorder=10%", 4000, 60);
    EXPECT(std::is_sorted(clean.begin(), clean.end(), by_bytes));
    EXPECT(shuffled.size() == 4000 && !std::is_sorted(shuffled.begin(), shuffled.end(), by_bytes));

    std::vector<sim::Frame> damaged = cross(rig, "corrupt=10%:seed=5", 4000, 60);
    std::vector<sim::Frame> again = cross(rig, "corrupt=10%:seed=5", 4000, 60);
    size_t differing = 0;
    for (size_t i = 0; i < clean.size(); i++) {
        differing += clean[i].bytes != damaged[i].bytes;
        EXPECT(damaged[i].bytes == again[i].bytes);
    }
    EXPECT(is_about(differing, 400));
}

CARD_TEST(board_parses_faults_as_people_type_them)
{
    for (const char *text :
         {"drop=0.02:duplicate=0.5:seed=16", "DROP = 2 %, dup=.5, Seed=0x10",
          " 'seed=16 drop=2e-2 duplicate=50%' ", "drop=2%;duplicate=0.5;seed=16;\n"}) {
        rig.step = text;
        sim::Faults faults = sim::parse_faults(text);
        EXPECT(faults.drop == 0.02 && faults.duplicate == 0.5 && faults.seed == 16);
        EXPECT(faults.reorder == 0 && faults.corrupt == 0 && faults.cut == UINT64_MAX);
    }
    sim::Faults cut = sim::parse_faults("cut=5, port=1, how=Deaf, mark=50%");
    EXPECT(cut.cut == 5 && cut.port == 1 && cut.how == sim::Breakage::DEAF && cut.mark == 0.5);
    for (const char *text : {"", " ", "none", "OFF", "0"})
        EXPECT(sim::parse_faults(text).drop == 0);

    for (auto [text, cause] : {std::pair{"loss=0.1", "no fault 'loss'; write drop=P"},
                               {"0.02", "no fault '0.02'"},
                               {"drop", "drop has no value"},
                               {"drop=:seed=1", "drop has no value"},
                               {"drop=2", "drop is '2', which is not a probability; give"},
                               {"drop=0,02", "drop is '0,02'"},
                               {"corrupt=-0.1", "not a probability"},
                               {"reorder=nan", "not a probability"},
                               {"reorder=%", "not a probability"},
                               {"seed=1.5", "not a whole number"},
                               {"cut=-1", "not a whole number"},
                               {"cut=99999999999999999999", "not a whole number"},
                               {"drop=0.1:drop=0.2", "given twice"},
                               {"link=2", "without cut"},
                               {"port=1", "without cut"},
                               {"cut=1:port=2", "no port 2; give port=0 or port=1"},
                               {"cut=1:how=badly", "give silent, unplugged, mute or deaf"}}) {
        rig.step = text;
        EXPECT(refusal_of(text).find(cause) != std::string::npos);
    }
}

CARD_TEST(board_leaves_an_idle_card_unclocked)
{
    Host &host = rig.add_host({});
    rig.settle();
    uint64_t clocked = host.card.times().cycles_clocked;
    rig.pause(1'000'000'000);
    EXPECT_EQ(host.card.times().cycles_clocked, clocked);
}

} // namespace strata::tb
