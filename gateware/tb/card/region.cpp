// Lays a region out on the bus, and compares it with its model.
#include "gateware/tb/card/region.h"

#include <algorithm>
#include <cinttypes>
#include <cstring>

#include "gateware/tb/card/expect.h"

namespace strata::tb
{
namespace
{

constexpr uint64_t SMALL_PAGE = 4096, ENTRIES_PER_LINE = 8;

uint64_t round_up(uint64_t number, uint64_t unit)
{
    return (number + unit - 1) / unit * unit;
}

uint64_t result_of(unsigned operation, uint64_t old, uint64_t operand, bool as_expected)
{
    switch (operation) {
    case STRATA_NIC_ATOMIC_SWAP:
        return operand;
    case STRATA_NIC_ATOMIC_COMPARE_SWAP:
        return as_expected ? operand : old;
    case STRATA_NIC_ATOMIC_ADD:
        return old + operand;
    case STRATA_NIC_ATOMIC_AND:
        return old & operand;
    case STRATA_NIC_ATOMIC_OR:
        return old | operand;
    case STRATA_NIC_ATOMIC_XOR:
        return old ^ operand;
    default:
        return old;
    }
}

} // namespace

void fill_randomly(sim::Random &random, void *data, size_t length)
{
    for (size_t done = 0; done < length; done += sizeof(uint64_t)) {
        uint64_t bits = random.next();
        std::memcpy(static_cast<char *>(data) + done, &bits, std::min(sizeof bits, length - done));
    }
}

// Only the 4 KiB pieces that hold part of the region are backed, so a huge page costs nothing.
Region::Region(Memory &host, Memory &card, sim::Random &random, uint32_t key,
               const RegionOptions &options)
    : random_(random), margin_(options.start % SMALL_PAGE)
{
    uint64_t limit = options.start + options.bytes;
    uint64_t first = options.start - margin_, end = round_up(limit, SMALL_PAGE);
    actual_.resize(end - first);
    fill_randomly(random, actual_.data(), actual_.size());
    model_ = actual_;

    // A linear region is laid out as one page of its whole size.
    bool is_linear = options.page_order == 0;
    uint64_t page = is_linear ? end : 1ULL << options.page_order;
    Memory &memory = options.on_card ? card : host;
    uint64_t space = options.on_card ? ON_CARD : 0;
    for (uint64_t base = 0; base < end; base += page) {
        uint64_t bus_page = memory.reserve(page, is_linear ? 12 : options.page_order);
        uint64_t from = std::max(base, first), to = std::min(base + page, end);
        memory.map(bus_page + from - base, &actual_[from - first], to - from, pages_access);
        if (is_linear)
            config.page_table = space + bus_page;
        else
            page_table.push_back(space + bus_page + STRATA_NIC_PAGE_PRESENT);
    }
    if (!is_linear)
        place_table(options.table_on_card ? card : host, options.table_on_card ? ON_CARD : 0);
    config.limit = limit;
    config.start = options.start;
    config.key = key;
    config.domain = options.domain;
    config.page_order = options.page_order;
    config.rights = options.rights;
}

void Region::place_table(Memory &memory, uint64_t space)
{
    page_table.resize(round_up(page_table.size(), ENTRIES_PER_LINE));
    uint64_t table_bytes = page_table.size() * sizeof page_table[0];
    uint64_t address = memory.reserve(SMALL_PAGE + table_bytes) +
                       random_.below(SMALL_PAGE / STRATA_NIC_LINE_BYTES) * STRATA_NIC_LINE_BYTES;
    table_access.writable = false;
    memory.map(address, page_table.data(), table_bytes, table_access);
    config.page_table = space + address;
}

uint64_t Region::bus_address(uint64_t offset) const
{
    uint64_t address = config.start + offset;
    if (config.page_order == 0) return config.page_table + address;
    return page_table.at(address >> config.page_order) - STRATA_NIC_PAGE_PRESENT +
           address % (1ULL << config.page_order);
}

uint64_t Region::size() const
{
    return config.limit - config.start;
}

Place Region::at(uint64_t offset) const
{
    return {config.key, config.start + offset};
}

uint8_t *Region::actual(uint64_t offset)
{
    return &actual_.at(margin_ + offset);
}

uint8_t *Region::model(uint64_t offset)
{
    return &model_.at(margin_ + offset);
}

void Region::store(uint64_t offset, const void *data, size_t length)
{
    std::memcpy(actual(offset), data, length);
    expect_copy(offset, data, length);
}

void Region::scramble(uint64_t offset, size_t length)
{
    fill_randomly(random_, actual(offset), length);
    expect_copy(offset, actual(offset), length);
}

void Region::expect_copy(uint64_t offset, const void *data, size_t length)
{
    std::memmove(model(offset), data, length);
}

uint64_t Region::expect_atomic(uint64_t offset, unsigned width, unsigned operation,
                               uint64_t operand, uint64_t expected)
{
    uint64_t old = 0;
    std::memcpy(&old, model(offset), width);
    uint64_t result = result_of(operation, old, operand, !std::memcmp(&old, &expected, width));
    expect_copy(offset, &result, width);
    return old;
}

uint64_t Region::word(uint64_t offset, unsigned width)
{
    uint64_t value = 0;
    std::memcpy(&value, actual(offset), width);
    return value;
}

void Region::compare(size_t from, size_t length) const
{
    if (!length || !std::memcmp(&actual_[from], &model_[from], length)) return;
    size_t first = from, last = from + length - 1;
    while (actual_[first] == model_[first])
        first++;
    while (actual_[last] == model_[last])
        last--;
    auto address = [&](size_t index) { return config.start - margin_ + index; };
    throw Failure(format("region %#x differs from its model from address %#" PRIx64 " to %#" PRIx64
                         "; the first holds %02x, not %02x",
                         config.key, address(first), address(last), actual_[first], model_[first]));
}

void Region::check(uint64_t offset, size_t length) const
{
    compare(margin_ + offset, length);
}

void Region::check_all() const
{
    compare(0, actual_.size());
}

} // namespace strata::tb
