// Finds the buffer behind a bus address.
#include "gateware/tb/card/memory.h"

#include <algorithm>
#include <cinttypes>
#include <cstring>

#include "gateware/tb/card/expect.h"

namespace strata::tb
{
namespace
{

std::string describe(const char *verb, uint64_t address, const void *data, size_t length)
{
    constexpr size_t SHOWN = 32;
    std::string text = format("%s %#" PRIx64 " %zu bytes:", verb, address, length);
    for (size_t i = 0; i < std::min(length, SHOWN); i++)
        text += format(i % 8 ? "%02x" : " %02x", static_cast<const uint8_t *>(data)[i]);
    return text;
}

} // namespace

Memory::Memory(uint64_t seed, unsigned address_bits) : random_(seed), address_bits_(address_bits)
{
}

uint64_t Memory::reserve(uint64_t bytes, unsigned order)
{
    for (;;) {
        uint64_t start = random_.between(1, (1ULL << (address_bits_ - order)) - 1) << order;
        if (start + bytes > 1ULL << address_bits_) continue;
        auto next = reserved_.upper_bound(start);
        if (next != reserved_.end() && next->second < start + bytes) continue;
        reserved_[start + bytes] = start;
        return start;
    }
}

void Memory::map(uint64_t address, void *buffer, uint64_t bytes, const Access &access)
{
    mappings_[address] = {static_cast<uint8_t *>(buffer), bytes, &access};
}

// Returns the part of a mapping from `address` on.
Memory::Mapping Memory::find(const char *verb, uint64_t address, size_t length) const
{
    auto next = mappings_.upper_bound(address);
    if (next != mappings_.begin()) {
        const auto &[start, mapping] = *std::prev(next);
        uint64_t offset = address - start;
        if (offset + length <= mapping.bytes && !mapping.access->taken_back)
            return {mapping.buffer + offset, mapping.bytes - offset, mapping.access};
    }
    throw Failure(format("the card %s %zu bytes at %#" PRIx64 ", which it does not have", verb,
                         length, address));
}

bool Memory::read(uint64_t address, void *data, size_t length)
{
    Mapping mapping = find("read", address, length);
    if (mapping.access->reads_fail) return false;
    std::memcpy(data, mapping.buffer, length);
    if (log) log(describe("read", address, data, length));
    return true;
}

bool Memory::write(uint64_t address, const void *data, size_t length)
{
    if (log) log(describe("write", address, data, length));
    Mapping mapping = find("wrote", address, length);
    if (!mapping.access->writable)
        throw Failure(format("the card wrote at %#" PRIx64 ", which it should only read", address));
    if (mapping.access->writes_fail) return false;
    std::memcpy(mapping.buffer, data, length);
    if (mapping.access->after_write) mapping.access->after_write();
    return true;
}

} // namespace strata::tb
