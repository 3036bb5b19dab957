// One cycle of a card: offers the RTL what the bus and the MAC have, and passes on what it gives.
#include "gateware/sim/card.h"

#include <algorithm>
#include <cstring>
#include <tuple>

namespace strata::sim
{
namespace
{

constexpr unsigned RESET_CYCLES = 8;

// The MAC stores each frame and forwards it, since the RTL may pause inside one and a wire cannot.
constexpr uint64_t MAC_BUFFER_BYTES = 8192;

bool same(const DmaRequest &a, const DmaRequest &b)
{
    return std::tie(a.write, a.length, a.address) == std::tie(b.write, b.length, b.address) &&
           (a.write ? a.last == b.last && a.notify == b.notify : a.tag == b.tag);
}

bool same(const FrameBeat &a, const FrameBeat &b)
{
    return a.last == b.last && a.bytes == b.bytes &&
           std::equal(a.data.begin(), a.data.begin() + a.bytes, b.data.begin());
}

} // namespace

Card::Card(const Cycle &now, HostMemory &host, Switch &network, const CardOptions &options,
           const std::string &waves)
    : bus(now, host, options.bus, Random(~options.seed).next()),
      memory(now, options.memory, Random(-options.seed).next()), port(network.add_port()),
      stall(options.stall), now_(now), network_(network),
      rtl_(Rtl::create(waves,
                       options.random_power_on ? Random(options.seed).between(1, INT32_MAX) : 0)),
      random_(options.seed)
{
    reset();
}

const CardTimes &Card::times() const
{
    return times_;
}

void Card::reset()
{
    in_ = {};
    in_.reset = true;
    for (unsigned i = 0; i < RESET_CYCLES; i++)
        rtl_->cycle(now_, in_, out_);
    in_.reset = false;
    awake_ = true;
}

bool Card::pauses()
{
    return random_.chance(stall);
}

void Card::drive_rx()
{
    if (!receiving_) receiving_ = network_.receive(port);
    if (!receiving_ || pauses()) return;
    size_t left = receiving_->bytes.size() - received_bytes_;
    in_.rx_valid = true;
    in_.rx.last = left <= LINE_BYTES;
    in_.rx.bad = in_.rx.last && receiving_->bad;
    in_.rx.bytes = std::min<size_t>(left, LINE_BYTES);
    std::memcpy(in_.rx.data.data(), &receiving_->bytes[received_bytes_], in_.rx.bytes);
}

// Returns whether any input is valid.
bool Card::drive_inputs()
{
    if (const MmioRequest *access = bus.access(); access && !in_.mmio_valid && !pauses()) {
        in_.mmio_valid = true;
        in_.mmio = *access;
    }
    in_.completion_valid = !pauses() && bus.take_completion(in_.completion);
    if (!in_.rx_valid) drive_rx();
    return in_.mmio_valid || in_.completion_valid || in_.rx_valid;
}

void Card::check_held_outputs()
{
    if (out_.tx_valid &&
        (out_.tx.bytes < (out_.tx.last ? 1 : LINE_BYTES) || out_.tx.bytes > LINE_BYTES))
        throw PortViolation("a beat of a frame has the wrong number of bytes");
    if (held_dma_ && !(out_.dma_valid && same(*held_dma_, out_.dma)))
        throw PortViolation("a DMA request changed before it was taken");
    if (held_tx_ && !(out_.tx_valid && same(*held_tx_, out_.tx)))
        throw PortViolation("a beat of a frame changed before it was taken");
    held_dma_.reset();
    held_tx_.reset();
    if (out_.dma_valid && !in_.dma_ready) held_dma_ = out_.dma;
    if (out_.tx_valid && !in_.tx_ready) held_tx_ = out_.tx;
}

void Card::take_tx()
{
    const FrameBeat &beat = out_.tx;
    if (sending_.bytes.empty()) times_.frame_begun = now_;
    sending_.bytes.insert(sending_.bytes.end(), beat.data.begin(), beat.data.begin() + beat.bytes);
    if (!beat.last) return;
    if (!beat.bad) network_.send(port, sending_);
    sending_.bytes.clear();
}

void Card::take_outputs()
{
    if (in_.mmio_valid && out_.mmio_ready) {
        if (in_.mmio.whole_line) times_.push_taken = now_;
        in_.mmio_valid = false;
        bus.take_access();
    }
    if (in_.rx_valid && out_.rx_ready) {
        in_.rx_valid = false;
        received_bytes_ = in_.rx.last ? 0 : received_bytes_ + LINE_BYTES;
        if (in_.rx.last) receiving_.reset();
    }
    if (out_.dma_valid && in_.dma_ready) bus.request(out_.dma);
    if (out_.mmio_read_valid) bus.answer_read(out_.mmio_read);
    if (out_.memory_answer_valid) bus.answer_load(out_.memory_answer);
    memory.take(in_.memory, out_.memory);
    if (out_.tx_valid && in_.tx_ready) take_tx();
}

void Card::step()
{
    bus.advance();
    bool offered = drive_inputs();
    if (!offered && !awake_ && out_.timer_due > now_) return;

    in_.dma_ready = bus.accepts_dma() && !pauses();
    in_.tx_ready = network_.bytes_waiting(port) < MAC_BUFFER_BYTES && !pauses();
    memory.drive(in_.memory, stall);
    rtl_->cycle(now_, in_, out_);
    times_.cycles_clocked++;
    if (out_.idle && memory.busy())
        throw PortViolation("the card says that it is idle while its memory is at work");
    if (out_.idle && (out_.dma_valid || out_.tx_valid))
        throw PortViolation("the card says that it is idle while it has something to send");
    check_held_outputs();
    take_outputs();
    awake_ = offered || !out_.idle;
}

Cycle Card::next_event() const
{
    if (awake_ || receiving_) return now_;
    return std::min(bus.next_event(), network_.next_arrival(port));
}

Cycle Card::next_timer() const
{
    return out_.timer_due;
}

void Card::flush_waves()
{
    rtl_->flush_waves();
}

} // namespace strata::sim
