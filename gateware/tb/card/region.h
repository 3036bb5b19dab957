// Registered memory on scattered pages, beside a model of what it should hold. Both start as the
// same random bytes, and reach past the region's ends so that an overrun shows.
#ifndef STRATA_TB_REGION_H
#define STRATA_TB_REGION_H

#include <vector>

#include "gateware/abi/strata_nic_abi.h"
#include "gateware/tb/card/memory.h"

namespace strata::tb
{

constexpr uint64_t ON_CARD = 1ULL << STRATA_NIC_CARD_MEMORY_BIT;
constexpr uint16_t OUR_DOMAIN = 0x1234, OTHER_DOMAIN = 0x9234;
constexpr uint8_t ALL_RIGHTS = STRATA_NIC_RIGHT_LOCAL_READ | STRATA_NIC_RIGHT_LOCAL_WRITE |
                               STRATA_NIC_RIGHT_REMOTE_READ | STRATA_NIC_RIGHT_REMOTE_WRITE |
                               STRATA_NIC_RIGHT_REMOTE_ATOMIC;

struct RegionOptions {
    uint64_t bytes = 65536;
    uint32_t start = 0;
    uint8_t page_order = 12; // 0 makes it linear
    uint8_t rights = ALL_RIGHTS;
    uint16_t domain = OUR_DOMAIN;
    bool on_card = false, table_on_card = false;
};

// An address in a region, as a descriptor names it.
struct Place {
    uint32_t key;
    uint64_t address;
};

// Offsets count from the region's first address.
class Region
{
  public:
    Region(Memory &host, Memory &card, sim::Random &random, uint32_t key,
           const RegionOptions &options);
    Region(const Region &) = delete;
    Region &operator=(const Region &) = delete;

    uint64_t size() const;
    Place at(uint64_t offset) const;
    uint64_t bus_address(uint64_t offset) const;
    uint8_t *actual(uint64_t offset);
    uint8_t *model(uint64_t offset);

    // As the CPU does: changes the memory and the model.
    void store(uint64_t offset, const void *data, size_t length);
    void scramble(uint64_t offset, size_t length);
    // These change only the model. An atomic returns the old value.
    void expect_copy(uint64_t offset, const void *data, size_t length);
    uint64_t expect_atomic(uint64_t offset, unsigned width, unsigned operation, uint64_t operand,
                           uint64_t expected = 0);

    uint64_t word(uint64_t offset, unsigned width = 8);
    void check(uint64_t offset, size_t length) const;
    void check_all() const;

    strata_nic_region_config config{};
    std::vector<uint64_t> page_table;
    Access pages_access, table_access;

  private:
    void place_table(Memory &memory, uint64_t space);
    void compare(size_t from, size_t length) const;

    sim::Random &random_;
    uint64_t margin_; // bytes held before the first address
    std::vector<uint8_t> actual_, model_;
};

void fill_randomly(sim::Random &random, void *data, size_t length);

} // namespace strata::tb

#endif
