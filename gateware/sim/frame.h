// An Ethernet frame, and the few of its fields that a switch reads or changes.
#ifndef STRATA_SIM_FRAME_H
#define STRATA_SIM_FRAME_H

#include <cstdint>
#include <optional>
#include <vector>

namespace strata::sim
{

// Port N of every card is on rail N, and no frame crosses from one rail to another.
constexpr unsigned RAILS = 2;

// From the destination address to the end of the payload.
struct Frame {
    std::vector<uint8_t> bytes;
    bool bad = false; // its FCS is wrong
    unsigned rail = 0;
};

// The rest need at least this many bytes.
constexpr unsigned MIN_FRAME_BYTES = 60;

// The first byte is the most significant.
uint64_t destination_of(const Frame &frame);
uint64_t source_of(const Frame &frame);
bool is_group(uint64_t mac);

// IEEE 802.3's pause counts quanta of 512 bit times. One of none ends an earlier pause.
constexpr unsigned QUANTUM_BYTES = 64;
Frame pause_frame(uint64_t source, unsigned rail, uint16_t quanta);
std::optional<uint16_t> quanta_of(const Frame &frame);

bool is_ecn_capable(const Frame &frame);
// Says "congestion experienced", and adjusts the IP checksum: a wrong one stays wrong.
void mark_congestion(Frame &frame);

} // namespace strata::sim

#endif
