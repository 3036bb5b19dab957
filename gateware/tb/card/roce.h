// RoCEv2 frames as the specification has them, written apart from the RTL so as to judge it.
#ifndef STRATA_TB_ROCE_H
#define STRATA_TB_ROCE_H

#include "gateware/tb/card/host.h"

namespace strata::tb
{

enum Opcode : uint8_t {
    SEND_ONLY = 0x04,
    WRITE_FIRST = 0x06,
    WRITE_MIDDLE = 0x07,
    WRITE_LAST = 0x08,
    WRITE_ONLY = 0x0a,
    WRITE_ONLY_IMMEDIATE = 0x0b,
    READ = 0x0c,
    READ_FIRST = 0x0d,
    READ_MIDDLE = 0x0e,
    READ_LAST = 0x0f,
    READ_ONLY = 0x10,
    ACK = 0x11,
    ATOMIC_ACK = 0x12,
    COMPARE_SWAP = 0x13,
    FETCH_ADD = 0x14,
    UNRELIABLE_WRITE = 0x2a,
    CONGESTION = 0x81,
    VENDOR_ATOMIC = 0xc0, // plus an operation and the two below
    VENDOR_32_BIT = 0x08,
    VENDOR_FETCHING = 0x10,
    ORDER_MARK = 0xe0,
    PACKED_WRITE = 0xe1,
};

enum Syndrome : uint8_t {
    ACKNOWLEDGED = 0x1f,
    NOT_READY = 0x20,
    NAK_SEQUENCE = 0x60,
    NAK_INVALID = 0x61,
    NAK_ACCESS = 0x62,
    NAK_OPERATION = 0x63,
};

constexpr uint8_t ECN_CAPABLE = 2, ECN_MARKED = 3;
constexpr uint32_t PSN_MASK = 0xffffff;
constexpr size_t IP_AT = 14, UDP_AT = 34, BTH_AT = 42, ICRC_BYTES = 4;

// The opcode decides which of the later fields are on the wire.
struct Packet {
    Station from{}, to{};
    unsigned rail = 0;
    uint8_t ecn = 0, opcode = 0;
    bool wants_ack = true, backward_congestion = false;
    uint32_t qp = 0, psn = 0;
    Place place{};
    uint32_t length = 0;
    uint64_t operand = 0, expected = 0;
    uint8_t syndrome = ACKNOWLEDGED;
    uint32_t message_number = 0;
    uint64_t original = 0;
    std::vector<uint8_t> payload;
};

sim::Frame build(Packet packet);
// Fails the test unless the frame is RoCEv2, with every length and checksum right.
Packet parse(const sim::Frame &frame);
// Makes the IP checksum and the ICRC right again after a change to a frame.
void seal(sim::Frame &frame);
void set_field(sim::Frame &frame, size_t at, size_t bytes, uint64_t value);
std::string describe(const Packet &packet);

} // namespace strata::tb

#endif
