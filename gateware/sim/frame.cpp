// Reads and writes addresses, pauses and ECN marks.
#include "gateware/sim/frame.h"

#include <cstddef>

namespace strata::sim
{
namespace
{

constexpr size_t SOURCE_AT = 6, TYPE_AT = 12, CONTROL_AT = 14, QUANTA_AT = 16;
constexpr size_t IP_AT = 14, IP_CHECKSUM_AT = 24;
constexpr uint64_t PAUSE_ADDRESS = 0x0180c2000001;
constexpr uint16_t TYPE_IP = 0x0800, TYPE_CONTROL = 0x8808, CONTROL_PAUSE = 1;
constexpr uint16_t ECN_BITS = 3; // of the IP header's first word

uint64_t field(const Frame &frame, size_t at, size_t bytes)
{
    uint64_t value = 0;
    for (size_t i = 0; i < bytes; i++)
        value = value << 8 | frame.bytes[at + i];
    return value;
}

void set_field(Frame &frame, size_t at, size_t bytes, uint64_t value)
{
    for (size_t i = 0; i < bytes; i++)
        frame.bytes[at + i] = value >> 8 * (bytes - 1 - i);
}

} // namespace

uint64_t destination_of(const Frame &frame)
{
    return field(frame, 0, 6);
}

uint64_t source_of(const Frame &frame)
{
    return field(frame, SOURCE_AT, 6);
}

bool is_group(uint64_t mac)
{
    return mac >> 40 & 1;
}

Frame pause_frame(uint64_t source, unsigned rail, uint16_t quanta)
{
    Frame frame{std::vector<uint8_t>(MIN_FRAME_BYTES), false, rail};
    set_field(frame, 0, 6, PAUSE_ADDRESS);
    set_field(frame, SOURCE_AT, 6, source);
    set_field(frame, TYPE_AT, 2, TYPE_CONTROL);
    set_field(frame, CONTROL_AT, 2, CONTROL_PAUSE);
    set_field(frame, QUANTA_AT, 2, quanta);
    return frame;
}

std::optional<uint16_t> quanta_of(const Frame &frame)
{
    if (frame.bad || destination_of(frame) != PAUSE_ADDRESS ||
        field(frame, TYPE_AT, 2) != TYPE_CONTROL || field(frame, CONTROL_AT, 2) != CONTROL_PAUSE)
        return std::nullopt;
    return field(frame, QUANTA_AT, 2);
}

bool is_ecn_capable(const Frame &frame)
{
    return field(frame, TYPE_AT, 2) == TYPE_IP && (field(frame, IP_AT, 2) & ECN_BITS);
}

// RFC 1624's incremental update.
void mark_congestion(Frame &frame)
{
    uint32_t old = field(frame, IP_AT, 2), marked = old | ECN_BITS;
    uint32_t sum = (~field(frame, IP_CHECKSUM_AT, 2) & 0xffff) + (~old & 0xffff) + marked;
    while (sum >> 16)
        sum = (sum & 0xffff) + (sum >> 16);
    set_field(frame, IP_AT, 2, marked);
    set_field(frame, IP_CHECKSUM_AT, 2, ~sum);
}

} // namespace strata::sim
