// The AXI4 port of the card's own memory during one cycle. gateware/card/memory/nic_memory_pkg.sv
// has its rules.
#ifndef STRATA_SIM_MEMORY_PINS_H
#define STRATA_SIM_MEMORY_PINS_H

#include <array>
#include <cstdint>

namespace strata::sim
{

struct MemoryBurst {
    uint8_t id, length, size, burst;
    uint64_t address;
};

struct MemoryWriteBeat {
    bool last;
    uint64_t strobes;
    std::array<uint8_t, 64> data;
};

struct MemoryReadBeat {
    bool last;
    uint8_t id, response;
    std::array<uint8_t, 64> data;
};

// An item is filled in only while it is valid.
struct ToMemory {
    bool aw_valid, w_valid, b_ready, ar_valid, r_ready;
    MemoryBurst aw, ar;
    MemoryWriteBeat w;
};

struct FromMemory {
    uint32_t pages;
    bool aw_ready, w_ready, b_valid, ar_ready, r_valid;
    uint8_t b_response;
    MemoryReadBeat r;
};

} // namespace strata::sim

#endif
