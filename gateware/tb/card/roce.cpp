// Builds and parses frames from one description of their layout.
#include "gateware/tb/card/roce.h"

#include <cinttypes>

#include "gateware/tb/card/expect.h"

namespace strata::tb
{
namespace
{

using Bytes = std::vector<uint8_t>;

constexpr size_t IP_CHECKSUM_AT = IP_AT + 10;

bool has_reth(uint8_t opcode)
{
    return opcode == WRITE_FIRST || opcode == WRITE_ONLY || opcode == WRITE_ONLY_IMMEDIATE ||
           opcode == READ || opcode == UNRELIABLE_WRITE || opcode == ORDER_MARK ||
           opcode == PACKED_WRITE;
}

bool has_atomic_eth(uint8_t opcode)
{
    return opcode == COMPARE_SWAP || opcode == FETCH_ADD ||
           (opcode >= VENDOR_ATOMIC && opcode < ORDER_MARK);
}

bool has_aeth(uint8_t opcode)
{
    return opcode >= READ_FIRST && opcode <= ATOMIC_ACK && opcode != READ_MIDDLE;
}

// Fields that follow from the others, or never change.
struct Framing {
    uint16_t ether_type = 0x0800, ip_length = 0, fragment = 0x4000, udp_length = 0;
    uint16_t source_port = 0xc000, port = 4791, partition = 0xffff;
    uint8_t version = 0x45, time_to_live = 64, protocol = 17, pad_flags = 0, ack_flags = 0;
    uint8_t congestion_flags = 0;
};

// Calls `field(value, bytes)` for each field before the payload.
template <typename Field> void each_field(Packet &packet, Framing &framing, Field field)
{
    auto unused = [&](size_t bytes) {
        uint16_t zero = 0;
        field(zero, bytes);
    };
    field(packet.to.mac, 6);
    field(packet.from.mac, 6);
    field(framing.ether_type, 2);

    field(framing.version, 1);
    field(packet.ecn, 1);
    field(framing.ip_length, 2);
    unused(2);
    field(framing.fragment, 2);
    field(framing.time_to_live, 1);
    field(framing.protocol, 1);
    unused(2);
    field(packet.from.ip, 4);
    field(packet.to.ip, 4);

    field(framing.source_port, 2);
    field(framing.port, 2);
    field(framing.udp_length, 2);
    unused(2);

    field(packet.opcode, 1);
    field(framing.pad_flags, 1);
    field(framing.partition, 2);
    field(framing.congestion_flags, 1);
    field(packet.qp, 3);
    field(framing.ack_flags, 1);
    field(packet.psn, 3);

    if (has_reth(packet.opcode) || has_atomic_eth(packet.opcode)) {
        field(packet.place.address, 8);
        field(packet.place.key, 4);
    }
    if (has_reth(packet.opcode)) field(packet.length, 4);
    if (has_atomic_eth(packet.opcode)) {
        field(packet.operand, 8);
        field(packet.expected, 8);
    }
    if (has_aeth(packet.opcode)) {
        field(packet.syndrome, 1);
        field(packet.message_number, 3);
    }
    if (packet.opcode == ATOMIC_ACK) field(packet.original, 8);
}

uint16_t ip_checksum(const Bytes &frame)
{
    uint32_t sum = 0;
    for (size_t at = IP_AT; at < UDP_AT; at += 2)
        if (at != IP_CHECKSUM_AT) sum += frame[at] << 8 | frame[at + 1];
    while (sum >> 16)
        sum = (sum & 0xffff) + (sum >> 16);
    return ~sum;
}

uint32_t icrc(const Bytes &frame)
{
    static const auto table = [] {
        std::array<uint32_t, 256> remainders{};
        for (uint32_t byte = 0; byte < remainders.size(); byte++) {
            uint32_t &crc = remainders[byte] = byte;
            for (int bit = 0; bit < 8; bit++)
                crc = crc >> 1 ^ (crc & 1 ? 0xedb88320 : 0);
        }
        return remainders;
    }();

    constexpr size_t PREFIX = 8;
    Bytes covered(frame.begin() + IP_AT - PREFIX, frame.end() - ICRC_BYTES);
    std::fill_n(covered.begin(), PREFIX, 0xff);
    for (size_t variable : {1, 8, 10, 11, 26, 27, 32})
        if (PREFIX + variable < covered.size()) covered[PREFIX + variable] = 0xff;
    uint32_t crc = UINT32_MAX;
    for (uint8_t byte : covered)
        crc = crc >> 8 ^ table[(crc ^ byte) & 0xff];
    return ~crc;
}

} // namespace

void set_field(sim::Frame &frame, size_t at, size_t bytes, uint64_t value)
{
    for (size_t i = 0; i < bytes; i++)
        frame.bytes.at(at + i) = value >> 8 * (bytes - 1 - i);
}

void seal(sim::Frame &frame)
{
    set_field(frame, IP_CHECKSUM_AT, 2, ip_checksum(frame.bytes));
    set_field(frame, frame.bytes.size() - ICRC_BYTES, ICRC_BYTES,
              __builtin_bswap32(icrc(frame.bytes)));
}

sim::Frame build(Packet packet)
{
    Framing framing;
    size_t pad = -packet.payload.size() % 4, size = packet.payload.size() + pad + ICRC_BYTES;
    each_field(packet, framing, [&](auto &, size_t bytes) { size += bytes; });
    framing.ip_length = size - IP_AT;
    framing.udp_length = size - UDP_AT;
    framing.pad_flags = pad << 4;
    framing.ack_flags = packet.wants_ack << 7;
    framing.congestion_flags = packet.backward_congestion << 6;

    sim::Frame frame{Bytes(size), false, packet.rail};
    size_t at = 0;
    each_field(packet, framing, [&](auto &value, size_t bytes) {
        set_field(frame, at, bytes, value);
        at += bytes;
    });
    std::copy(packet.payload.begin(), packet.payload.end(), &frame.bytes[at]);
    seal(frame);
    return frame;
}

Packet parse(const sim::Frame &frame)
{
    Packet packet;
    Framing framing, usual;
    size_t at = 0, size = frame.bytes.size();
    each_field(packet, framing, [&](auto &value, size_t bytes) {
        EXPECT(at + bytes <= size);
        uint64_t bits = 0;
        while (bytes--)
            bits = bits << 8 | frame.bytes[at++];
        value = bits;
    });
    EXPECT_EQ(framing.ether_type, usual.ether_type);
    EXPECT_EQ(framing.version, usual.version);
    EXPECT_EQ(framing.protocol, usual.protocol);
    EXPECT_EQ(framing.port, usual.port);
    EXPECT_EQ(framing.partition, usual.partition);
    EXPECT_EQ(framing.ip_length, size - IP_AT);
    EXPECT_EQ(framing.udp_length, size - UDP_AT);
    EXPECT_EQ((size - at) % 4, 0);

    size_t pad = framing.pad_flags >> 4 & 3;
    EXPECT(at + pad + ICRC_BYTES <= size);
    packet.wants_ack = framing.ack_flags >> 7;
    packet.backward_congestion = framing.congestion_flags >> 6 & 1;
    packet.rail = frame.rail;
    packet.payload.assign(&frame.bytes[at], &frame.bytes[size - pad - ICRC_BYTES]);

    sim::Frame sealed = frame;
    seal(sealed);
    bool checksums_are_right = sealed.bytes == frame.bytes;
    EXPECT(checksums_are_right);
    return packet;
}

std::string describe(const Packet &packet)
{
    std::string text = format("opcode %02x qp %#x psn %#x%s", packet.opcode, packet.qp, packet.psn,
                              packet.wants_ack ? " ackreq" : "");
    if (has_reth(packet.opcode) || has_atomic_eth(packet.opcode))
        text += format(" key %#x address %#" PRIx64, packet.place.key, packet.place.address);
    if (has_reth(packet.opcode)) text += format(" length %u", packet.length);
    if (has_atomic_eth(packet.opcode))
        text += format(" operand %#" PRIx64 " expected %#" PRIx64, packet.operand, packet.expected);
    if (packet.rail) text += format(" rail %u", packet.rail);
    if (has_aeth(packet.opcode)) text += format(" syndrome %02x", packet.syndrome);
    if (packet.opcode == ATOMIC_ACK) text += format(" original %#" PRIx64, packet.original);
    if (!packet.payload.empty()) text += format(" payload %zu", packet.payload.size());
    return text;
}

} // namespace strata::tb
