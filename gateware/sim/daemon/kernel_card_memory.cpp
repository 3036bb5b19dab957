// What the kernel hands out of the card's own memory: blocks, each of which is a linear region.
#include "gateware/sim/daemon/kernel.h"

#include <cerrno>
#include <unistd.h>

namespace strata::sim
{

strata_fpga_memory_use Kernel::survey_memory()
{
    refuse_unless(has(STRATA_NIC_OPTION_CARD_MEMORY), EOPNOTSUPP);
    uint64_t bytes = registers_.read(STRATA_NIC_MEMORY_BYTES);
    return {bytes, bytes - blocks_.bytes_taken(), registers_.read(STRATA_NIC_MEMORY_FAILED_READS),
            registers_.read(STRATA_NIC_MEMORY_LOST_WRITES)};
}

strata_fpga_memory Kernel::allocate_memory(const User &user, uint64_t size, unsigned rights)
{
    refuse_unless(has(STRATA_NIC_OPTION_CARD_MEMORY), EOPNOTSUPP);
    refuse_unless(user.domain && size > 0 && size % sysconf(_SC_PAGESIZE) == 0, EINVAL);
    uint32_t index = free_region();
    strata_nic_region_config config{};
    config.page_table = ON_CARD + blocks_.take(size, registers_.read(STRATA_NIC_MEMORY_BYTES));
    config.limit = size;
    config.rights = rights;
    regions_[index].address = config.page_table;
    regions_[index].page_table = 0;
    return open_region(user, index, config);
}

File Kernel::memory_file(const User &user, uint32_t key)
{
    const Region &region = regions_[key % info_.regions];
    refuse_unless(region.owner && region.owner->domain == user.domain && region.key == key &&
                      region.address >= ON_CARD,
                  EINVAL);
    File copy(dup(blocks_.file_of(region.address - ON_CARD).number()));
    if (!copy) throw Refusal{errno};
    return copy;
}

} // namespace strata::sim
