// Cuts frames into beats and joins beats into frames, and checks that the RTL keeps the rules.
#include "gateware/sim/mac.h"

#include <algorithm>
#include <cstring>

namespace strata::sim
{
namespace
{

constexpr uint64_t BUFFER_BYTES = 8192;

bool same(const FrameBeat &a, const FrameBeat &b)
{
    return a.last == b.last && a.bytes == b.bytes &&
           std::equal(a.data.begin(), a.data.begin() + a.bytes, b.data.begin());
}

} // namespace

Mac::Mac(Switch &network, Switch::Port port, unsigned rail)
    : network_(network), port_(port), rail_(rail)
{
    sending_.rail = rail;
}

bool Mac::has_beat()
{
    if (!receiving_) receiving_ = network_.receive(port_, rail_);
    return receiving_.has_value();
}

void Mac::offer(MacInputs &in)
{
    size_t left = receiving_->bytes.size() - received_bytes_;
    in.rx_valid = true;
    in.rx.last = left <= LINE_BYTES;
    in.rx.bad = in.rx.last && receiving_->bad;
    in.rx.bytes = std::min<size_t>(left, LINE_BYTES);
    std::memcpy(in.rx.data.data(), &receiving_->bytes[received_bytes_], in.rx.bytes);
}

bool Mac::is_at_first_beat() const
{
    return received_bytes_ == 0;
}

bool Mac::sense(MacInputs &in)
{
    bool was_up = in.link_up;
    in.link_up = carrier_ = network_.has_carrier(port_, rail_);
    return in.link_up != was_up;
}

bool Mac::has_room() const
{
    return network_.bytes_waiting(port_, rail_) < BUFFER_BYTES;
}

void Mac::check(const MacInputs &in, const MacOutputs &out)
{
    if (out.tx_valid &&
        (out.tx.bytes < (out.tx.last ? 1 : LINE_BYTES) || out.tx.bytes > LINE_BYTES))
        throw PortViolation("a beat of a frame has the wrong number of bytes");
    if (held_ && !(out.tx_valid && same(*held_, out.tx)))
        throw PortViolation("a beat of a frame changed before it was taken");
    held_.reset();
    if (out.tx_valid && !in.tx_ready) held_ = out.tx;
}

bool Mac::take(MacInputs &in, const MacOutputs &out)
{
    check(in, out);
    if (in.rx_valid && out.rx_ready) {
        in.rx_valid = false;
        received_bytes_ = in.rx.last ? 0 : received_bytes_ + LINE_BYTES;
        if (in.rx.last) receiving_.reset();
    }
    if (!out.tx_valid || !in.tx_ready) return false;

    const FrameBeat &beat = out.tx;
    bool begins = sending_.bytes.empty();
    sending_.bytes.insert(sending_.bytes.end(), beat.data.begin(), beat.data.begin() + beat.bytes);
    if (beat.last) {
        if (!beat.bad) network_.send(port_, sending_);
        sending_.bytes.clear();
    }
    return begins;
}

Cycle Mac::next_event(Cycle now) const
{
    if (receiving_ || carrier_ != network_.has_carrier(port_, rail_)) return now;
    return network_.next_arrival(port_, rail_);
}

} // namespace strata::sim
