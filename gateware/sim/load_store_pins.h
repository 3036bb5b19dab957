// The card's AXI4 slave port during one cycle. gateware/card/nic_platform_pkg.sv has its signals.
#ifndef STRATA_SIM_LOAD_STORE_PINS_H
#define STRATA_SIM_LOAD_STORE_PINS_H

#include <array>
#include <cstdint>

namespace strata::sim
{

enum class AxiResponse : uint8_t { OKAY = 0, SLVERR = 2, DECERR = 3 };

struct AxiBurst {
    uint64_t address;
    unsigned beats = 1;
    uint8_t size = 6; // log2 of a beat's bytes
    enum Kind : uint8_t { FIXED, INCR, WRAP } kind = INCR;
    uint8_t id = 0;
};

struct AxiWriteBeat {
    uint64_t strobes;
    std::array<uint8_t, 64> data;
};

struct AxiReadBeat {
    uint8_t id;
    AxiResponse response;
    bool last;
    std::array<uint8_t, 64> data;
};

struct AxiWriteResponse {
    uint8_t id;
    AxiResponse response;
};

struct LoadStoreInputs {
    bool ar_valid, r_ready, aw_valid, w_valid, b_ready;
    AxiBurst ar, aw;
    AxiWriteBeat w;
};

struct LoadStoreOutputs {
    bool ar_ready, r_valid, aw_ready, w_ready, b_valid;
    AxiReadBeat r;
    AxiWriteResponse b;
};

} // namespace strata::sim

#endif
