// Bringing a card up, looking at it, and its domains and channels.
#include "gateware/sim/daemon/kernel.h"

#include <algorithm>
#include <cerrno>
#include <cstdio>
#include <cstring>
#include <stdexcept>

namespace strata::sim
{
namespace
{

// Locally administered addresses, and the IPv4 block that is set aside for benchmarks.
constexpr uint64_t FIRST_MAC = 0x02'53'4e'00'00'01;
constexpr uint32_t FIRST_IP = 198U << 24 | 18 << 16 | 1;
constexpr uint32_t QP_LIMIT = 1 << 24;

} // namespace

Kernel::Kernel(World &world, unsigned number, const CardOptions &options)
    : card_(world.add_card(iommu_, options)), registers_(world, card_)
{
    std::snprintf(info_.name, sizeof info_.name, "simulated card %u", number);
    info_.mac = FIRST_MAC + number;
    info_.ip = FIRST_IP + number;
    world.network().assign(info_.mac, card_.port);
    card_.memory.options.cells = &blocks_;
    card_.bus.on_interrupt = [this] { wake_sleepers(); };
}

void Kernel::hide(unsigned options)
{
    hidden_options_ = options;
}

void Kernel::probe(unsigned give_up_ticks)
{
    if (registers_.read(STRATA_NIC_REG_IDENTITY) !=
        (STRATA_NIC_MAGIC | uint64_t{STRATA_NIC_ABI_VERSION} << 32))
        throw std::runtime_error("the simulated card has another ABI; build Strata SHMEM again");
    registers_.wait_until_ready();
    registers_.write(STRATA_NIC_REG_MAC, info_.mac);
    registers_.write(STRATA_NIC_REG_IP, info_.ip);
    registers_.write(STRATA_NIC_REG_GIVE_UP_TICKS, give_up_ticks);
    info_.queues = registers_.read(STRATA_NIC_REG_QUEUES);
    info_.channels = registers_.read(STRATA_NIC_REG_CHANNELS);
    info_.regions = registers_.read(STRATA_NIC_REG_REGIONS);
    info_.state_bytes = registers_.read(STRATA_NIC_REG_STATE_BYTES);
    info_.mtu_order = registers_.read(STRATA_NIC_REG_MTU_ORDER);
    info_.tick_cycles = registers_.read(STRATA_NIC_REG_TICK_CYCLES);
    info_.give_up_ticks = registers_.read(STRATA_NIC_REG_GIVE_UP_TICKS);
    info_.options = registers_.read(STRATA_NIC_REG_OPTIONS) & ~hidden_options_;
    if (has(STRATA_NIC_OPTION_CONGESTION))
        registers_.write(STRATA_NIC_REG_NETWORK, STRATA_NIC_NETWORK_ECN |
                                                     STRATA_NIC_NETWORK_SEND_PAUSES |
                                                     STRATA_NIC_NETWORK_OBEY_PAUSES);
    info_.network = registers_.read(STRATA_NIC_REG_NETWORK);
    queues_.resize(info_.queues);
    regions_.resize(info_.regions);
    channels_.resize(info_.channels);
}

const strata_fpga_card_info &Kernel::info() const
{
    return info_;
}

const strata_fpga_card_info &Kernel::describe()
{
    uint64_t ports = registers_.read(STRATA_NIC_REG_PORTS);
    std::memcpy(info_.ports, &ports, sizeof info_.ports);
    return info_;
}

bool Kernel::has(unsigned option) const
{
    return info_.options & option;
}

// Those that a process may ask for.
unsigned Kernel::channel_flags() const
{
    unsigned flags = STRATA_NIC_CHANNEL_VENDOR_OPCODES;
    if (has(STRATA_NIC_OPTION_ORDERING))
        flags |= STRATA_NIC_CHANNEL_EXTENDED_OPCODES | STRATA_NIC_CHANNEL_TWIN;
    if (has(STRATA_NIC_OPTION_PACKING)) flags |= STRATA_NIC_CHANNEL_PACKS;
    if (has(STRATA_NIC_OPTION_TWO_PORTS))
        flags |= STRATA_NIC_CHANNEL_SECOND_PORT | STRATA_NIC_CHANNEL_FAILOVER;
    return flags;
}

strata_fpga_counters Kernel::read_counters()
{
    strata_fpga_counters counters{registers_.read(STRATA_NIC_REG_TIME), {}};
    registers_.read(STRATA_NIC_REG_COUNTERS, counters.values, sizeof counters.values);
    return counters;
}

strata_nic_queue_report Kernel::inspect_queue(uint32_t index)
{
    refuse_unless(index < queues_.size(), EINVAL);
    if (!queues_[index].owner) return {};
    return registers_.inspect<strata_nic_queue_report>(STRATA_NIC_COMMAND_INSPECT_QUEUE, index);
}

strata_nic_channel_report Kernel::inspect_channel(uint32_t index)
{
    refuse_unless(index < channels_.size(), EINVAL);
    if (channels_[index].state != Channel::OPEN) return {};
    return registers_.inspect<strata_nic_channel_report>(STRATA_NIC_COMMAND_INSPECT_CHANNEL, index);
}

void Kernel::join(User &user, const strata_fpga_secret &secret)
{
    refuse_unless(!user.domain, EBUSY);
    auto domain = std::find_if(domains_.begin(), domains_.end(), [&](const Domain &other) {
        return std::memcmp(&other.secret, &secret, sizeof secret) == 0;
    });
    if (domain == domains_.end()) {
        // The list is in order of number, and the new domain takes the first gap.
        unsigned number = 1;
        for (domain = domains_.begin(); domain != domains_.end() && domain->number == number;
             ++domain)
            number++;
        refuse_unless(number <= UINT16_MAX, ENOSPC);
        domain = domains_.insert(domain, Domain{secret, static_cast<uint16_t>(number), 0});
    }
    domain->members++;
    user.domain = &*domain;
}

void Kernel::leave(User &user)
{
    if (!user.domain) return;
    for (uint32_t index = 0; index < queues_.size(); index++)
        if (queues_[index].owner == &user) revoke_queue(index);
    for (uint32_t index = 0; index < regions_.size(); index++)
        if (regions_[index].owner == &user) revoke_region(index);
    unmap_revoked();
    Domain *domain = std::exchange(user.domain, nullptr);
    if (--domain->members > 0) return;
    release_channels(*domain);
    domains_.remove_if([](const Domain &other) { return other.members == 0; });
}

strata_fpga_channels Kernel::reserve_channels(const User &user, uint32_t count)
{
    refuse_unless(user.domain && count > 0, EINVAL);
    auto block = channels_.begin();
    for (;; ++block) {
        block =
            std::search_n(block, channels_.end(), count, nullptr,
                          [](const Channel &channel, std::nullptr_t) { return !channel.domain; });
        refuse_unless(block != channels_.end(), ENOSPC);
        if (count % 2 != 0 || (block - channels_.begin()) % 2 == 0) break;
    }

    // Never 0, since InfiniBand keeps the first two QPs for management.
    channel_generation_ = channel_generation_ % (QP_LIMIT / info_.channels - 1) + 1;
    auto first = static_cast<uint32_t>(block - channels_.begin());
    uint32_t first_qp = channel_generation_ * info_.channels + first;
    for (uint32_t i = 0; i < count; i++)
        block[i] = {user.domain, first_qp + i, Channel::RESERVED};
    return {first, first_qp};
}

Kernel::Channel &Kernel::channel_of(const User &user, uint32_t index)
{
    refuse_unless(user.domain && index < channels_.size() && channels_[index].domain == user.domain,
                  EINVAL);
    return channels_[index];
}

void Kernel::open_channel(const User &user, uint32_t index, const strata_fpga_peer &peer)
{
    Channel &channel = channel_of(user, index);
    refuse_unless(channel.state == Channel::RESERVED, EBUSY);
    refuse_unless((peer.flags & ~channel_flags()) == 0, EINVAL);
    refuse_unless(!(peer.flags & STRATA_NIC_CHANNEL_TWIN) ||
                      channels_[index ^ 1].domain == user.domain,
                  EINVAL);
    bool loops_back = peer.ip == info_.ip;
    strata_nic_channel_config config{};
    config.peer_mac = loops_back ? info_.mac : peer.mac;
    config.peer_ip = peer.ip;
    config.peer_qp = peer.qp;
    config.local_qp = channel.qp;
    config.send_psn = peer.send_psn;
    config.receive_psn = peer.receive_psn;
    config.domain = user.domain->number;
    config.flags = peer.flags | (loops_back ? STRATA_NIC_CHANNEL_LOOPBACK : 0);
    registers_.set(STRATA_NIC_COMMAND_OPEN_CHANNEL, index, config);
    channel.state = Channel::OPEN;
}

void Kernel::close_channel(const User &user, uint32_t index)
{
    Channel &channel = channel_of(user, index);
    refuse_unless(channel.state == Channel::OPEN, EINVAL);
    registers_.command(STRATA_NIC_COMMAND_CLOSE_CHANNEL, index);
    channel.state = Channel::CLOSED;
}

void Kernel::release_channels(const Domain &domain)
{
    std::vector<uint32_t> used;
    for (uint32_t index = 0; index < channels_.size(); index++) {
        Channel &channel = channels_[index];
        if (channel.domain != &domain) continue;
        if (channel.state == Channel::OPEN)
            registers_.command(STRATA_NIC_COMMAND_CLOSE_CHANNEL, index);
        if (channel.state != Channel::RESERVED) used.push_back(index);
        channel = {};
    }
    registers_.command(STRATA_NIC_COMMAND_DRAIN, 0);
    for (uint32_t index : used) {
        for (;;) {
            auto report = registers_.inspect<strata_nic_channel_report>(
                STRATA_NIC_COMMAND_INSPECT_CHANNEL, index);
            if (report.oldest_psn == report.send_psn) break;
            registers_.let_time_pass(info_.tick_cycles);
        }
    }
}

} // namespace strata::sim
