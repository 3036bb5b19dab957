// Adds hosts to a world, joins them by channels, and reports on them.
#include "gateware/tb/card/rig.h"

#include <algorithm>
#include <cinttypes>
#include <cstdio>

namespace strata::tb
{

Rig::Rig(const RigOptions &options) : world(options.world), random(options.seed), log_(options.log)
{
    world.network().filter = [this](auto from, auto &frame) { return watch(from, frame); };
}

void Rig::log(sim::Switch::Port port, const std::string &text) const
{
    std::printf("%8" PRIu64 " port %u: %s\n", world.now(), port, text.c_str());
}

bool Rig::watch(sim::Switch::Port from, const sim::Frame &frame)
{
    auto is_sender = [=](const Host &host) { return host.card.port == from; };
    auto sender = std::find_if(hosts_.begin(), hosts_.end(), is_sender);
    if (sender == hosts_.end()) {
        if (log_) log(from, format("the test sends %zu bytes", frame.bytes.size()));
        return true;
    }
    Packet packet = parse(frame);
    if (log_) log(from, describe(packet));
    EXPECT_EQ(packet.from.mac, sender->address.mac);
    EXPECT_EQ(packet.from.ip, sender->address.ip);
    return !on_packet || on_packet(packet);
}

sim::CardOptions Rig::awkward_card()
{
    sim::CardOptions options;
    options.stall = 0.2;
    options.random_power_on = true;
    options.bus.read_jitter = 100;
    options.bus.linger = 600;
    options.bus.split = 0.3;
    options.memory.jitter = 150;
    return options;
}

Station Rig::new_station()
{
    stations_++;
    return {0x02534e494300ULL + stations_, 0x0a4dfe00 + stations_};
}

Host &Rig::add_host(sim::CardOptions options)
{
    options.seed = random.next();
    Host &host = hosts_.emplace_back(world, new_station(), options);
    if (log_) host.memory.log = [this, &host](const auto &text) { log(host.card.port, text); };
    if (log_)
        host.card_memory.log = [this, &host](const auto &text) {
            log(host.card.port, "card memory: " + text);
        };
    host.start();
    return host;
}

uint32_t Rig::psn_before_wrap()
{
    return PSN_MASK - random.below(20);
}

Connection Rig::open(Host &near, Host &far, uint32_t near_qp, uint32_t far_qp,
                     const ChannelOptions &options)
{
    uint32_t near_psn = psn_before_wrap(), far_psn = near_psn;
    uint8_t flags = options.flags;
    if (&near == &far)
        flags |= STRATA_NIC_CHANNEL_LOOPBACK;
    else
        far_psn = psn_before_wrap();

    near.open_channel({far.address.mac, far.address.ip, far_qp, near_qp, near_psn, far_psn,
                       options.domain, flags, 0});
    if (&near != &far)
        far.open_channel({near.address.mac, near.address.ip, near_qp, far_qp, far_psn, near_psn,
                          options.domain, flags, 0});
    return {near.channel_of(near_qp), far.channel_of(far_qp), near_qp, far_qp};
}

Connection Rig::connect(Host &near, Host &far, const ChannelOptions &options)
{
    uint32_t near_qp = near.unused_qp();
    return open(near, far, near_qp, &near == &far ? near_qp : far.unused_qp(), options);
}

std::array<Connection, 2> Rig::connect_twins(Host &near, Host &far, ChannelOptions options)
{
    options.flags |= STRATA_NIC_CHANNEL_EXTENDED_OPCODES | STRATA_NIC_CHANNEL_TWIN;
    uint32_t near_qp = near.unused_twin_qps(), far_qp = far.unused_twin_qps();
    return {open(near, far, near_qp, far_qp, options),
            open(near, far, near_qp ^ 1, far_qp ^ 1, options)};
}

Connection Rig::reconnect(Host &near, Host &far, const Connection &old)
{
    near.close_channel(old.near);
    far.close_channel(old.far);
    return open(near, far, near.next_qp(old.near_qp), far.next_qp(old.far_qp), {});
}

void Rig::mistreat_frames(sim::Faults faults)
{
    faults.seed = random.next();
    world.network().set_faults(faults);
}

void Rig::wait(const char *for_what, const std::function<bool()> &done)
{
    if (!world.run_until(done, PATIENCE)) throw Failure(format("waited in vain for %s", for_what));
}

void Rig::pause(sim::Cycle cycles)
{
    world.run_to(world.now() + cycles);
}

void Rig::settle()
{
    if (!world.run(PATIENCE)) throw Failure("the cards never become idle");
}

void Rig::check_memory() const
{
    for (const Host &host : hosts_)
        host.check_memory();
}

void Rig::forget_callbacks()
{
    on_packet = nullptr;
    for (Host &host : hosts_)
        host.forget_callbacks();
}

void Rig::print_counters()
{
    for (Host &host : hosts_) {
        std::string text = "counters:";
#define APPEND(which, name, meaning) \
    if (uint64_t count = host.counter(which)) text += format(" %s=%" PRIu64, name, count);
        STRATA_NIC_EACH_COUNTER(APPEND)
#undef APPEND
        log(host.card.port, text);
    }
}

} // namespace strata::tb
