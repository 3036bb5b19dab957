// What the kernel maps for the card: regions with their page tables, and queues. Also the queues'
// doorbells and interrupts.
#include "gateware/sim/daemon/kernel.h"

#include <algorithm>
#include <cerrno>
#include <climits>
#include <cstring>
#include <linux/futex.h>
#include <sys/syscall.h>
#include <unistd.h>

namespace strata::sim
{
namespace
{

constexpr uint64_t PAGE = STRATA_NIC_PAGE_BYTES;
constexpr unsigned SMALLEST_PAGE_ORDER = 12, LARGEST_PAGE_ORDER = 30;
constexpr unsigned SMALLEST_RING_ORDER = 2, LARGEST_RING_ORDER = 15;
constexpr unsigned QUEUE_FLAGS = STRATA_NIC_QUEUE_UNRELIABLE | STRATA_NIC_QUEUE_ISSUE_ORDER;
constexpr uint64_t ENTRIES_PER_LINE = STRATA_NIC_LINE_BYTES / sizeof(uint64_t);
constexpr size_t POSTED_WRITES = 256; // that a bus holds before it stalls the CPU

uint64_t round_up(uint64_t value, uint64_t unit)
{
    return (value + unit - 1) / unit * unit;
}

// Behind an IOMMU a region is contiguous, so its pages can be as large as suits it. A short table
// keeps the registration of gibibytes quick.
unsigned page_order_for(uint64_t size)
{
    constexpr uint64_t MOST_PAGES = 4096;
    unsigned order = SMALLEST_PAGE_ORDER;
    while (order < LARGEST_PAGE_ORDER && size > MOST_PAGES << order)
        order++;
    return order;
}

template <typename Table> uint32_t first_free(const Table &table)
{
    auto entry = std::find_if(table.begin(), table.end(), [](const auto &e) { return !e.owner; });
    refuse_unless(entry != table.end(), ENOSPC);
    return entry - table.begin();
}

} // namespace

uint64_t Kernel::build_page_table(uint64_t address, uint64_t size, unsigned page_order)
{
    uint64_t pages = ((size - 1) >> page_order) + 1;
    auto table = std::make_shared<std::vector<uint64_t>>(round_up(pages, ENTRIES_PER_LINE));
    for (uint64_t page = 0; page < pages; page++)
        (*table)[page] = address + (page << page_order) + STRATA_NIC_PAGE_PRESENT;
    return iommu_.map({table, reinterpret_cast<char *>(table->data())},
                      table->size() * sizeof(uint64_t), PAGE);
}

strata_fpga_memory Kernel::register_memory(const User &user, const File &file,
                                           strata_sim_range range, unsigned rights)
{
    refuse_unless(user.domain && range.size > 0, EINVAL);
    refuse_unless(file && range.size >> (STRATA_NIC_ADDRESS_BITS - 1) == 0, EFAULT);
    uint32_t index = free_region();
    uint64_t start = range.file_offset % PAGE, limit = start + range.size;
    unsigned page_order = page_order_for(limit);

    Region &region = regions_[index];
    region.address = iommu_.map(map_file(file, range.file_offset - start, limit),
                                round_up(limit, PAGE), uint64_t{1} << page_order);
    region.page_table = build_page_table(region.address, limit, page_order);

    strata_nic_region_config config{};
    config.page_table = region.page_table;
    config.limit = limit;
    config.start = start;
    config.page_order = page_order;
    config.rights = rights;
    return open_region(user, index, config);
}

uint32_t Kernel::free_region() const
{
    return first_free(regions_);
}

// Gives it a new key, and the user's domain.
strata_fpga_memory Kernel::open_region(const User &user, uint32_t index,
                                       strata_nic_region_config config)
{
    Region &region = regions_[index];
    region.owner = &user;
    for (uint32_t last = region.key; region.key == last || region.key == index;) {
        fill_randomly(&region.key, sizeof region.key);
        region.key = region.key / info_.regions * info_.regions + index;
    }
    config.key = region.key;
    config.domain = user.domain->number;
    registers_.set(STRATA_NIC_COMMAND_SET_REGION, index, config);
    return {config.start, region.key};
}

void Kernel::revoke_region(uint32_t index)
{
    Region &region = regions_[index];
    registers_.set(STRATA_NIC_COMMAND_SET_REGION, index, strata_nic_region_config{});
    revoked_.insert(revoked_.end(), {region.address, region.page_table});
    region.owner = nullptr;
}

void Kernel::unmap_revoked()
{
    if (revoked_.empty()) return;
    registers_.command(STRATA_NIC_COMMAND_DRAIN, 0);
    for (uint64_t address : std::exchange(revoked_, {}))
        address >= ON_CARD ? blocks_.release(address - ON_CARD) : iommu_.unmap(address);
}

void Kernel::deregister_memory(const User &user, uint32_t key)
{
    uint32_t index = key % info_.regions;
    refuse_unless(regions_[index].owner == &user && regions_[index].key == key, EINVAL);
    revoke_region(index);
    unmap_revoked();
}

uint32_t Kernel::open_queue(const User &user, uint32_t ring_order, unsigned flags, File &memory)
{
    refuse_unless(user.domain && ring_order >= SMALLEST_RING_ORDER &&
                      ring_order <= LARGEST_RING_ORDER,
                  EINVAL);
    refuse_unless((flags & ~(has(STRATA_NIC_OPTION_ORDERING) ? QUEUE_FLAGS : 0)) == 0, EINVAL);
    uint32_t index = first_free(queues_);
    size_t size = round_up(PAGE + (uint64_t{STRATA_NIC_GRANULE_BYTES} << ring_order), PAGE);
    memory = File::anonymous(size);
    std::shared_ptr<char> mapped = map_file(memory, 0, size);

    Queue &queue = queues_[index];
    queue.owner = &user;
    queue.epoch++;
    queue.status = reinterpret_cast<strata_nic_status *>(mapped.get());
    queue.address = iommu_.map(mapped, size, PAGE);

    strata_nic_queue_config config{};
    config.memory = queue.address;
    config.domain = user.domain->number;
    config.ring_order = ring_order;
    config.epoch = queue.epoch;
    config.flags = flags;
    registers_.set(STRATA_NIC_COMMAND_SET_QUEUE, index, config);
    return index;
}

void Kernel::revoke_queue(uint32_t index)
{
    armed_.erase(index);
    close_store_window(queues_[index]);
    revoke_groups_of(index);
    registers_.set(STRATA_NIC_COMMAND_SET_QUEUE, index, strata_nic_queue_config{});
    revoked_.push_back(queues_[index].address);
    queues_[index].owner = nullptr;
}

void Kernel::close_queue(const User &user, uint32_t index)
{
    refuse_unless(index < queues_.size() && queues_[index].owner == &user, EINVAL);
    revoke_queue(index);
    unmap_revoked();
}

void Kernel::write_doorbell(const User &user, const strata_sim_write &write)
{
    if (write.queue == STRATA_SIM_GROUP_PAGES) write_group(user, write);
    if (write.queue >= queues_.size() || queues_[write.queue].owner != &user) return;
    if (write.is_store) {
        store(queues_[write.queue], write);
        return;
    }
    bool is_line = write.size == STRATA_NIC_LINE_BYTES;
    if (write.offset >= PAGE || write.offset % (is_line ? STRATA_NIC_LINE_BYTES : 8) != 0) return;
    uint32_t offset = STRATA_NIC_DOORBELL_PAGES + write.queue * PAGE + write.offset;
    if (is_line) {
        card_.bus.push(offset, write.data);
        return;
    }
    uint64_t value;
    std::memcpy(&value, write.data, sizeof value);
    if (write.offset == STRATA_NIC_DOORBELL_ARM) armed_[write.queue] = value;
    card_.bus.write(offset, value);
}

bool Kernel::is_bus_congested() const
{
    return card_.bus.accesses_waiting() >= POSTED_WRITES;
}

// The interrupt does not say which queue raised it.
void Kernel::wake_sleepers()
{
    for (auto armed = armed_.begin(); armed != armed_.end();) {
        strata_nic_status *status = queues_[armed->first].status;
        if (status->completed == armed->second && !status->error) {
            ++armed;
            continue;
        }
        syscall(SYS_futex, &status->completed, FUTEX_WAKE, INT_MAX, nullptr, nullptr, 0);
        armed = armed_.erase(armed);
    }
}

} // namespace strata::sim
