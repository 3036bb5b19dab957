// The template application, on a card that is built with it and without load/store.
#include <cstring>

#include "gateware/tb/card/group.h"
#include "gateware/tb/card/pair.h"

namespace strata::tb
{
namespace
{

constexpr unsigned LINE = STRATA_NIC_LINE_BYTES, BUSY = 256;

// gateware/card/application/nic_template.sv
enum Register : uint32_t {
    LOAD = STRATA_NIC_APPLICATION_PAGES + 0x08,
    STORE = STRATA_NIC_APPLICATION_PAGES + 0x10,
    PEER = STRATA_NIC_APPLICATION_PAGES + 0x18,
    FETCH = STRATA_NIC_APPLICATION_PAGES + 0x20,
    SEND = STRATA_NIC_APPLICATION_PAGES + 0x28,
    STATUS = STRATA_NIC_APPLICATION_PAGES + 0x30,
    FRAMES = STRATA_NIC_APPLICATION_PAGES + 0x38,
    HEARD_AT = STRATA_NIC_APPLICATION_PAGES + 0x40,
};

// Returns the operation's error.
uint64_t carry_out(Host &host, Register operation, uint64_t address)
{
    host.write(operation, address);
    uint64_t status;
    for (unsigned polls = 0; (status = host.read(STATUS)) == BUSY; polls++)
        EXPECT(polls < 1000);
    return status;
}

void set_peer(Host &host, uint16_t domain, uint16_t channel, uint32_t key)
{
    host.write(PEER, domain | uint64_t{channel} << 16 | uint64_t{key} << 32);
}

} // namespace

CARD_TEST(template_says_what_it_is)
{
    Pair pair(rig);
    EXPECT_EQ(pair.near.read(STRATA_NIC_APPLICATION_IDENTITY), STRATA_NIC_APPLICATION_TEMPLATE);
    EXPECT_EQ(pair.near.read(STRATA_NIC_REG_OPTIONS) & STRATA_NIC_OPTION_LOAD_STORE, 0);
    pair.near.write(STRATA_NIC_WINDOW_SET, binding_of(0, STRATA_NIC_BINDING_HOST, *pair.queue));
    EXPECT_EQ(pair.near.read(STRATA_NIC_WINDOW_REPORT), 0);
    pair.prove_working();
}

CARD_TEST(template_moves_a_line_between_the_host_and_card_memory)
{
    Host &host = rig.add_host(rig.awkward_card());
    RegionOptions on_card;
    on_card.on_card = true;
    Region &in_host = host.add_region(), &in_card = host.add_region(on_card);
    for (auto [to, from] : {std::pair{&in_card, &in_host}, std::pair{&in_host, &in_card}}) {
        to->expect_copy(2 * LINE, from->model(LINE), LINE);
        EXPECT_EQ(carry_out(host, LOAD, from->bus_address(LINE)), STRATA_NIC_ERROR_NONE);
        EXPECT_EQ(carry_out(host, STORE, to->bus_address(2 * LINE)), STRATA_NIC_ERROR_NONE);
        rig.settle();
        rig.check_memory();
    }
    in_host.pages_access.reads_fail = true;
    EXPECT_EQ(carry_out(host, LOAD, in_host.bus_address(0)), STRATA_NIC_ERROR_LOCAL_ACCESS);
}

CARD_TEST(template_issues_reads_and_writes)
{
    Pair pair(rig);
    set_peer(pair.near, OUR_DOMAIN, pair.link.near, pair.remote.config.key);
    pair.remote.expect_copy(501, pair.remote.model(3), STRATA_NIC_INLINE_BYTES);
    EXPECT_EQ(carry_out(pair.near, FETCH, pair.remote.at(3).address), STRATA_NIC_ERROR_NONE);
    EXPECT_EQ(carry_out(pair.near, SEND, pair.remote.at(501).address), STRATA_NIC_ERROR_NONE);
    rig.check_memory();

    set_peer(pair.near, OTHER_DOMAIN, pair.link.near, pair.remote.config.key);
    EXPECT_EQ(carry_out(pair.near, SEND, pair.remote.at(0).address), STRATA_NIC_ERROR_NO_CHANNEL);
    set_peer(pair.near, OUR_DOMAIN, pair.link.near, pair.remote.config.key);
    EXPECT_EQ(carry_out(pair.near, FETCH, 0), STRATA_NIC_ERROR_REMOTE_ACCESS);
}

CARD_TEST(template_terminates_puts_gets_and_atomics_exactly_once)
{
    Pair pair(rig);
    rig.world.network().set_faults(sim::parse_faults("drop=.05:duplicate=.1:reorder=.1"));
    uint32_t key = add_application_region(pair.far, 0, LINE, ALL_RIGHTS);
    std::array<uint8_t, LINE> line{};
    uint64_t sum = 0;
    for (unsigned i = 1; i <= 40; i++, sum += i - 1) {
        unsigned at = rig.random.between(8, LINE - 1), length = rig.random.between(1, LINE - at);
        std::memcpy(&line[at], pair.local.model(100 * i), length);
        pair.queue->post(put(pair.link.near, {key, at}, pair.local.at(100 * i), length));
        pair.queue->post(atomic(pair.link.near, {key, 0}, 8, STRATA_NIC_ATOMIC_ADD, i));
    }
    std::memcpy(line.data(), &sum, sizeof sum);
    pair.local.expect_copy(0, line.data(), LINE);
    pair.queue->post(get(pair.link.near, pair.local.at(0), {key, 0}, LINE));
    pair.queue->finish();
    rig.check_memory();
    EXPECT_EQ(pair.far.counter(STRATA_NIC_COUNTER_APPLICATION_EVENTS), 80);
    EXPECT_EQ(pair.far.card.bus.counts().writes, 0);
}

CARD_TEST(template_taps_frames_and_reads_the_clock)
{
    Pair pair(rig);
    pair.queue->post(pair.put(0, 0, 10'000));
    pair.queue->finish();
    rig.pause(100'000);
    constexpr uint8_t FLAGS = STRATA_NIC_CHANNEL_VENDOR_OPCODES | STRATA_NIC_CHANNEL_SECOND_PORT;
    pair.link = rig.connect(pair.near, pair.far, {OUR_DOMAIN, FLAGS});
    sim::Cycle before = rig.world.now();
    pair.queue->post(pair.put_word(0));
    pair.queue->finish();
    sim::Cycle after = rig.world.now();
    EXPECT_EQ(pair.far.read(FRAMES), pair.far.counter(STRATA_NIC_COUNTER_FRAMES_SENT) | 4ULL << 32);
    EXPECT(before < pair.far.read(HEARD_AT) && pair.far.read(HEARD_AT) < after);
}

} // namespace strata::tb
