// Sets a card's queues, regions and channels up by its commands.
#include "gateware/tb/card/host.h"

#include <algorithm>
#include <cstring>
#include <numeric>

#include "gateware/tb/card/expect.h"

namespace strata::tb
{
namespace
{

constexpr uint32_t QP_NUMBERS = 1 << 24;
constexpr unsigned CARD_MEMORY_BITS = 39;

std::vector<uint32_t> all_below(uint32_t count)
{
    std::vector<uint32_t> numbers(count);
    std::iota(numbers.begin(), numbers.end(), 0);
    return numbers;
}

} // namespace

Host::Host(sim::World &world, Station station, const sim::CardOptions &options)
    : address(station), memory(options.seed + 1), card_memory(options.seed + 3, CARD_MEMORY_BITS),
      card(world.add_card(memory, options)), world_(world), random_(options.seed + 2)
{
    world.network().assign(address.mac, card.port);
    card.memory.options.bytes = 1ULL << CARD_MEMORY_BITS;
    card.memory.options.cells = &card_memory;
}

void Host::start()
{
    wait_until_ready();
    EXPECT_EQ(read(STRATA_NIC_REG_IDENTITY),
              STRATA_NIC_MAGIC | static_cast<uint64_t>(STRATA_NIC_ABI_VERSION) << 32);
    unused_queues_ = all_below(queues = read(STRATA_NIC_REG_QUEUES));
    unused_channels_ = all_below(channels = read(STRATA_NIC_REG_CHANNELS));
    unused_regions_ = all_below(regions = read(STRATA_NIC_REG_REGIONS));
    write(STRATA_NIC_REG_MAC, address.mac);
    write(STRATA_NIC_REG_IP, address.ip);
}

uint64_t Host::read(uint32_t offset)
{
    return world_.read(card, offset);
}

void Host::write(uint32_t offset, uint64_t value)
{
    card.bus.write(offset, value);
}

uint64_t Host::counter(unsigned which)
{
    return read(STRATA_NIC_REG_COUNTERS + 8 * which);
}

void Host::wait_until_ready()
{
    for (sim::Cycle end = world_.now() + PATIENCE; read(STRATA_NIC_REG_COMMAND);)
        if (world_.now() > end) throw Failure("the card stays busy with a command");
}

void Host::command(unsigned command, uint32_t index)
{
    write(STRATA_NIC_REG_COMMAND, command | static_cast<uint64_t>(index) << 32);
    wait_until_ready();
}

template <typename Record> void Host::write_record(const Record &record)
{
    uint64_t words[sizeof record / 8];
    std::memcpy(words, &record, sizeof record);
    for (size_t i = 0; i < std::size(words); i++)
        write(STRATA_NIC_REG_RECORD + 8 * i, words[i]);
}

template <typename Record> Record Host::read_record()
{
    Record record;
    uint64_t words[sizeof record / 8];
    for (size_t i = 0; i < std::size(words); i++)
        words[i] = read(STRATA_NIC_REG_RECORD + 8 * i);
    std::memcpy(&record, words, sizeof record);
    return record;
}

uint32_t Host::draw(std::vector<uint32_t> &unused)
{
    EXPECT(!unused.empty());
    std::swap(unused[random_.below(unused.size())], unused.back());
    uint32_t number = unused.back();
    unused.pop_back();
    return number;
}

void Host::set_region(uint32_t key, const strata_nic_region_config &config)
{
    write_record(config);
    command(STRATA_NIC_COMMAND_SET_REGION, key % regions);
}

Region &Host::open_region(uint32_t key, const RegionOptions &options)
{
    Region &region = regions_.emplace_back(memory, card_memory, random_, key, options);
    set_region(key, region.config);
    return region;
}

uint32_t Host::unused_key()
{
    uint32_t index = draw(unused_regions_);
    return index + regions * static_cast<uint32_t>(random_.next());
}

Region &Host::add_region(const RegionOptions &options)
{
    return open_region(unused_key(), options);
}

Region &Host::replace_region(const Region &old, const RegionOptions &options)
{
    return open_region(old.config.key + regions, options);
}

Queue &Host::open_queue(uint16_t index, uint8_t epoch, const QueueOptions &options)
{
    Queue &queue = queues_.emplace_back(world_, card, memory, index, epoch, options);
    write_record(queue.config);
    command(STRATA_NIC_COMMAND_SET_QUEUE, index);
    return queue;
}

Queue &Host::add_queue(const QueueOptions &options)
{
    uint32_t index = draw(unused_queues_);
    return open_queue(index, random_.between(1, UINT8_MAX), options);
}

Queue &Host::reopen_queue(const Queue &old, const QueueOptions &options)
{
    return open_queue(old.index, old.config.epoch + 1, options);
}

void Host::close_queue(const Queue &queue)
{
    write_record(strata_nic_queue_config{});
    command(STRATA_NIC_COMMAND_SET_QUEUE, queue.index);
}

strata_nic_queue_report Host::inspect(const Queue &queue)
{
    command(STRATA_NIC_COMMAND_INSPECT_QUEUE, queue.index);
    return read_record<strata_nic_queue_report>();
}

// The lowest and highest numbers mean other things to InfiniBand, and so to Wireshark.
uint32_t Host::unused_qp()
{
    uint32_t index = draw(unused_channels_);
    return index + channels * random_.between(1, QP_NUMBERS / channels / 2);
}

uint32_t Host::unused_twin_qps()
{
    for (;;) {
        uint32_t qp = unused_qp();
        auto twin = std::find(unused_channels_.begin(), unused_channels_.end(), channel_of(qp ^ 1));
        if (twin == unused_channels_.end()) continue;
        unused_channels_.erase(twin);
        return qp;
    }
}

uint32_t Host::next_qp(uint32_t old) const
{
    return old + channels;
}

uint16_t Host::channel_of(uint32_t qp) const
{
    return qp % channels;
}

uint16_t Host::open_channel(const strata_nic_channel_config &config)
{
    write_record(config);
    command(STRATA_NIC_COMMAND_OPEN_CHANNEL, channel_of(config.local_qp));
    return channel_of(config.local_qp);
}

void Host::close_channel(uint16_t channel)
{
    command(STRATA_NIC_COMMAND_CLOSE_CHANNEL, channel);
    command(STRATA_NIC_COMMAND_DRAIN);
    for (sim::Cycle end = world_.now() + PATIENCE;;) {
        strata_nic_channel_report report = inspect_channel(channel);
        if (report.oldest_psn == report.send_psn) return;
        if (world_.now() > end) throw Failure("a closed channel keeps requests outstanding");
    }
}

strata_nic_channel_report Host::inspect_channel(uint16_t channel)
{
    command(STRATA_NIC_COMMAND_INSPECT_CHANNEL, channel);
    return read_record<strata_nic_channel_report>();
}

void Host::check_memory() const
{
    for (const Region &region : regions_)
        region.check_all();
}

void Host::forget_callbacks()
{
    card.bus.on_interrupt = nullptr;
    for (Region &region : regions_)
        region.pages_access.after_write = nullptr;
    for (Queue &queue : queues_)
        queue.status_access.after_write = nullptr;
}

} // namespace strata::tb
