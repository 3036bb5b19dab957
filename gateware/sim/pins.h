// The card's ports during one cycle. gateware/rtl/nic_port_pkg.sv has their rules.
#ifndef STRATA_SIM_PINS_H
#define STRATA_SIM_PINS_H

#include <array>
#include <cstdint>
#include <stdexcept>

#include "gateware/sim/clock.h"
#include "gateware/sim/load_store_pins.h"
#include "gateware/sim/memory_pins.h"

namespace strata::sim
{

constexpr unsigned LINE_BYTES = 64;
using Line = std::array<uint8_t, LINE_BYTES>;

struct MmioRequest {
    bool write, whole_line;
    uint32_t address;
    Line data;
    // Instead of `address`, for an access to a line of card memory through its BAR.
    bool to_memory = false;
    uint64_t memory_offset = 0, strobes = 0;
    bool to_windows = false; // `address` is in their BAR, and `strobes` are for 8 bytes
};

struct MemoryAnswer {
    bool error;
    Line data;
};

struct DmaRequest {
    bool write, notify, last;
    uint8_t tag;
    uint16_t length;
    uint64_t address;
    Line data;
};

struct DmaCompletion {
    bool last, error;
    uint8_t tag, line;
    Line data;
};

struct FrameBeat {
    bool last, bad;
    uint8_t bytes;
    Line data;
};

constexpr unsigned ETHERNET_PORTS = 2;

struct MacInputs {
    bool link_up, tx_ready, rx_valid;
    FrameBeat rx;
};

struct MacOutputs {
    bool tx_valid, rx_ready;
    FrameBeat tx;
};

struct Inputs {
    bool reset, mmio_valid, dma_ready, completion_valid;
    MmioRequest mmio;
    DmaCompletion completion;
    FromMemory memory;
    LoadStoreInputs load_store;
    MacInputs macs[ETHERNET_PORTS];
};

// An item is filled in only while it is valid.
struct Outputs {
    bool idle, mmio_ready, mmio_read_valid, dma_valid;
    Cycle timer_due; // or NEVER
    uint64_t mmio_read;
    DmaRequest dma;
    ToMemory memory;
    bool memory_answer_valid;
    MemoryAnswer memory_answer;
    LoadStoreOutputs load_store;
    MacOutputs macs[ETHERNET_PORTS];
};

// Thrown when the RTL breaks a rule of its ports.
struct PortViolation : std::runtime_error {
    using std::runtime_error::runtime_error;
};

} // namespace strata::sim

#endif
