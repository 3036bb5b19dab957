// One cycle of a card: offers the RTL what the bus and the MAC have, and passes on what it gives.
#include "gateware/sim/card.h"

#include <algorithm>
#include <tuple>

namespace strata::sim
{
namespace
{

constexpr unsigned RESET_CYCLES = 8;

bool same(const DmaRequest &a, const DmaRequest &b)
{
    return std::tie(a.write, a.length, a.address) == std::tie(b.write, b.length, b.address) &&
           (a.write ? a.last == b.last && a.notify == b.notify : a.tag == b.tag);
}

} // namespace

Card::Card(const Cycle &now, HostMemory &host, Switch &network, const CardOptions &options,
           const std::string &waves)
    : bus(now, host, options.bus, Random(~options.seed).next()),
      memory(now, options.memory, Random(-options.seed).next()), axi(now, options.seed + 1),
      port(network.add_port(nullptr, RAILS)), stall(options.stall),
      now_(now), macs_{{{network, port, 0}, {network, port, 1}}},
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

// Returns whether the RTL has anything to notice.
bool Card::drive_macs()
{
    bool stirs = false;
    for (unsigned i = 0; i < ETHERNET_PORTS; i++) {
        MacInputs &in = in_.macs[i];
        if (!in.rx_valid && macs_[i].has_beat() && !pauses()) macs_[i].offer(in);
        stirs |= macs_[i].sense(in) || in.rx_valid;
    }
    return stirs;
}

// Returns whether any input is valid.
bool Card::drive_inputs()
{
    if (const MmioRequest *access = bus.access(); access && !in_.mmio_valid && !pauses()) {
        in_.mmio_valid = true;
        in_.mmio = *access;
    }
    in_.completion_valid = !pauses() && bus.take_completion(in_.completion);
    axi.drive(in_.load_store, stall);
    return drive_macs() || axi.has_offer() || in_.mmio_valid || in_.completion_valid;
}

void Card::check_held_outputs()
{
    if (held_dma_ && !(out_.dma_valid && same(*held_dma_, out_.dma)))
        throw PortViolation("a DMA request changed before it was taken");
    held_dma_.reset();
    if (out_.dma_valid && !in_.dma_ready) held_dma_ = out_.dma;
}

void Card::note_times()
{
    if (in_.mmio_valid && out_.mmio_ready && in_.mmio.whole_line) times_.push_taken = now_;
    if (out_.dma_valid && in_.dma_ready && out_.dma.last)
        (out_.dma.write ? times_.write_given : times_.read_asked) = now_;
    if (out_.memory.ar_valid && in_.memory.ar_ready) times_.read_asked = now_;
    if (in_.completion_valid || in_.memory.r_valid) times_.read_answered = now_;
    for (unsigned i = 0; i < ETHERNET_PORTS; i++)
        if (in_.macs[i].rx_valid && macs_[i].is_at_first_beat()) times_.frame_arrived = now_;
}

void Card::take_outputs()
{
    if (in_.mmio_valid && out_.mmio_ready) {
        in_.mmio_valid = false;
        bus.take_access();
    }
    if (out_.dma_valid && in_.dma_ready) bus.request(out_.dma);
    if (out_.mmio_read_valid) bus.answer_read(out_.mmio_read);
    if (out_.memory_answer_valid) bus.answer_load(out_.memory_answer);
    memory.take(in_.memory, out_.memory);
    axi.take(in_.load_store, out_.load_store);
    for (unsigned i = 0; i < ETHERNET_PORTS; i++)
        if (macs_[i].take(in_.macs[i], out_.macs[i])) times_.frame_begun = now_;
}

void Card::step()
{
    bus.advance();
    bool offered = drive_inputs();
    if (!offered && !awake_ && out_.timer_due > now_) return;

    in_.dma_ready = bus.accepts_dma() && !pauses();
    for (unsigned i = 0; i < ETHERNET_PORTS; i++)
        in_.macs[i].tx_ready = macs_[i].has_room() && !pauses();
    memory.drive(in_.memory, stall);
    rtl_->cycle(now_, in_, out_);
    times_.cycles_clocked++;
    if (out_.idle && memory.busy())
        throw PortViolation("the card says that it is idle while its memory is at work");
    if (out_.idle && (out_.dma_valid || out_.macs[0].tx_valid || out_.macs[1].tx_valid))
        throw PortViolation("the card says that it is idle while it has something to send");
    check_held_outputs();
    note_times();
    take_outputs();
    awake_ = offered || !out_.idle;
}

Cycle Card::next_event() const
{
    if (awake_ || axi.has_offer()) return now_;
    return std::min({bus.next_event(), macs_[0].next_event(now_), macs_[1].next_event(now_)});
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
