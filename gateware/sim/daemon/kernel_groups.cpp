// The groups of the collectives application. Each belongs to a queue, and has a region for its
// boxes.
#include "gateware/sim/daemon/kernel.h"

#include <algorithm>
#include <cerrno>
#include <cstring>

namespace strata::sim
{
namespace
{

constexpr uint32_t PAGE = STRATA_NIC_PAGE_BYTES, LINE = STRATA_NIC_LINE_BYTES;

uint32_t page_of(uint32_t group)
{
    return STRATA_NIC_GROUP_PAGES + group * PAGE;
}

} // namespace

void Kernel::bind_group(uint32_t index, strata_nic_binding binding)
{
    binding.index = index;
    uint64_t word;
    std::memcpy(&word, &binding, sizeof word);
    registers_.write(STRATA_NIC_GROUP_SET, word);
    while (registers_.read(STRATA_NIC_GROUP_SET)) {
    }
}

strata_sim_group Kernel::open_group(const User &user, uint32_t queue, uint32_t line)
{
    refuse_unless(has(STRATA_NIC_OPTION_APPLICATION) &&
                      registers_.read(STRATA_NIC_APPLICATION_IDENTITY) ==
                          STRATA_NIC_APPLICATION_COLLECTIVES,
                  EOPNOTSUPP);
    refuse_unless(queue < queues_.size() && queues_[queue].owner == &user && line > 0 &&
                      line < PAGE / LINE,
                  EINVAL);
    auto group = std::find(groups_.begin(), groups_.end(), std::nullopt);
    refuse_unless(group != groups_.end(), ENOSPC);
    auto index = static_cast<uint32_t>(group - groups_.begin());
    uint32_t region = free_region();

    strata_nic_region_config config{};
    config.page_table =
        (uint64_t{1} << STRATA_NIC_APPLICATION_BIT) + uint64_t{index} * STRATA_NIC_GROUP_BOX_BYTES;
    config.limit = STRATA_NIC_GROUP_BOX_BYTES;
    config.rights = STRATA_NIC_RIGHT_REMOTE_WRITE;

    registers_.write(STRATA_NIC_GROUP_RESULT, queues_[queue].address + uint64_t{line} * LINE);
    bind_group(index, {0, STRATA_NIC_BINDING_HOST, user.domain->number,
                       static_cast<uint16_t>(queue), queues_[queue].epoch, 0});
    uint32_t key = open_region(user, region, config).key;
    regions_[region].owner = &group_owner_;
    *group = {queue, key};
    return {index, key};
}

bool Kernel::owns_group(const User &user, uint32_t index) const
{
    return index < groups_.size() && groups_[index] &&
           queues_[groups_[index]->queue].owner == &user;
}

// The drain keeps a late message for this owner out of the next one's boxes.
void Kernel::revoke_group(uint32_t index)
{
    uint32_t region = groups_[index]->key % info_.regions;
    bind_group(index, {});
    registers_.set(STRATA_NIC_COMMAND_SET_REGION, region, strata_nic_region_config{});
    registers_.command(STRATA_NIC_COMMAND_DRAIN, 0);
    regions_[region].owner = nullptr;
    groups_[index].reset();
}

void Kernel::revoke_groups_of(uint32_t queue)
{
    for (uint32_t index = 0; index < groups_.size(); index++)
        if (groups_[index] && groups_[index]->queue == queue) revoke_group(index);
}

void Kernel::close_group(const User &user, uint32_t index)
{
    refuse_unless(owns_group(user, index), EINVAL);
    revoke_group(index);
}

strata_nic_group_report Kernel::report_group(const User &user, uint32_t index)
{
    refuse_unless(owns_group(user, index), EINVAL);
    strata_nic_group_report report;
    registers_.read(page_of(index) + STRATA_NIC_GROUP_REPORT, &report, sizeof report);
    return report;
}

void Kernel::write_group(const User &user, const strata_sim_write &write)
{
    uint64_t value;
    uint32_t index = (write.offset - STRATA_NIC_GROUP_PAGES) / PAGE;
    if (!owns_group(user, index) || write.size != sizeof value || write.offset % sizeof value)
        return;
    std::memcpy(&value, write.data, sizeof value);
    card_.bus.write(write.offset, value);
}

} // namespace strata::sim
