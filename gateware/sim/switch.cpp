// Carries each frame from its sender's link, through the queue of each link that it leaves by, onto
// that link's wire.
#include "gateware/sim/switch.h"

#include <algorithm>

namespace strata::sim
{
namespace
{

constexpr size_t FRAMING_BYTES = 8 + 4 + 12; // preamble, FCS and gap
constexpr Cycle MAX_REORDER_DELAY = 500;     // a few full frames, or many small ones
constexpr uint64_t SWITCH_ADDRESS = 0x025357000000;
constexpr uint16_t PAUSE_QUANTA = 4096;
constexpr Cycle PAUSE_RENEWAL = 2048; // well before those quanta run out

} // namespace

Switch::Switch(const Cycle &now, const SwitchOptions &options)
    : now_(now), options_(options), random_(options.faults.seed),
      marking_random_(~options.faults.seed)
{
    if (!options.pcap.empty()) capture_.emplace(options.pcap);
}

Switch::Port Switch::add_port(Receiver receiver, unsigned rails)
{
    auto port = static_cast<Port>(stations_.size());
    Station &station = stations_.emplace_back();
    station.receiver = std::move(receiver);
    for (unsigned rail = 0; rail < rails; rail++)
        station.links.push_back({port, rail});
    return port;
}

void Switch::assign(uint64_t mac, Port port)
{
    for (const Link &link : stations_[port].links)
        port_of_[link.rail][mac] = port;
}

void Switch::set_faults(const Faults &faults)
{
    options_.faults = faults;
    random_ = Random(faults.seed);
    marking_random_ = Random(~faults.seed);
}

void Switch::set_buffers(const Buffers &buffers)
{
    options_.buffers = buffers;
}

void Switch::set_breakage(Port at, unsigned rail, Breakage breakage)
{
    stations_[at].links.at(rail).breakage = breakage;
}

void Switch::set_slowdown(Port at, unsigned rail, unsigned times)
{
    stations_[at].links.at(rail).slowdown = times;
}

const SwitchCounts &Switch::counts() const
{
    return counts_;
}

Breakage Switch::breakage_of(const Link &link) const
{
    const Faults &faults = options_.faults;
    bool is_cut = counts_.frames > faults.cut && link.port == faults.link &&
                  (faults.port == BOTH_PORTS || link.rail == faults.port);
    return is_cut ? faults.how : link.breakage;
}

bool Switch::carries_in(const Link &link) const
{
    Breakage breakage = breakage_of(link);
    return breakage == Breakage::NONE || breakage == Breakage::DEAF;
}

bool Switch::carries_out(const Link &link) const
{
    Breakage breakage = breakage_of(link);
    return breakage == Breakage::NONE || breakage == Breakage::MUTE;
}

bool Switch::has_carrier(Port at, unsigned rail) const
{
    return breakage_of(stations_[at].links[rail]) != Breakage::UNPLUGGED;
}

uint64_t Switch::wire_bytes(const Link &link, const Frame &frame)
{
    return (frame.bytes.size() + FRAMING_BYTES) * link.slowdown;
}

void Switch::send(Port from, Frame frame)
{
    if (frame.bytes.size() < MIN_FRAME_BYTES) frame.bytes.resize(MIN_FRAME_BYTES);
    Link &link = stations_[from].links.at(frame.rail);
    bool is_pause = quanta_of(frame).has_value();
    Cycle start = link.inward.start(now_);
    link.inward.send(now_, wire_bytes(link, frame));
    (is_pause ? counts_.pauses_received : counts_.frames)++;
    if (capture_) capture_->record(now_, frame.bytes);

    if (!carries_in(link))
        counts_.cut_off++;
    else if (is_pause)
        crossing_.emplace(start + options_.delay, Transit{&link, &link, std::move(frame)});
    else
        route(link, start, std::move(frame));
    if (!crossing_.empty()) next_event_ = std::min(next_event_, crossing_.begin()->first);
}

void Switch::route(Link &from, Cycle start, Frame frame)
{
    auto &port_of = port_of_[from.rail];
    uint64_t destination = destination_of(frame), source = source_of(frame);
    if (!frame.bad && !is_group(source)) port_of[source] = from.port;
    if (filter && !filter(from.port, frame)) return;
    if (auto known = port_of.find(destination); known != port_of.end()) {
        if (known->second != from.port)
            forward(from, stations_[known->second].links[from.rail], start, std::move(frame));
        return;
    }
    for (Station &to : stations_)
        if (from.rail < to.links.size() && &to.links[from.rail] != &from)
            forward(from, to.links[from.rail], start, frame);
}

// A frame is corrupted inside the switch, which then gives it a good FCS: only the ICRC can tell.
void Switch::forward(Link &from, Link &to, Cycle start, Frame frame)
{
    // Onto a faster link, a frame waits until its end cannot leave before it has come.
    uint64_t coming = wire_bytes(from, frame), going = wire_bytes(to, frame);
    Cycle ready = start + options_.delay + (coming - std::min(coming, going)) / BYTES_PER_CYCLE;

    const Faults &faults = options_.faults;
    auto happens = [&](double chance, uint64_t &count) {
        return random_.chance(chance) && ++count;
    };
    auto later = [&] { return ready + random_.between(1, MAX_REORDER_DELAY); };

    if (!carries_out(to)) {
        counts_.cut_off++;
        return;
    }
    if (happens(faults.drop, counts_.dropped)) return;
    if (happens(faults.duplicate, counts_.duplicated))
        crossing_.emplace(random_.chance(0.5) ? ready : later(), Transit{&from, &to, frame});
    if (happens(faults.corrupt, counts_.corrupted)) {
        uint64_t bit = random_.below(frame.bytes.size() * 8);
        frame.bytes[bit / 8] ^= 1 << bit % 8;
    }
    if (happens(faults.reorder, counts_.reordered)) ready = later();
    crossing_.emplace(ready, Transit{&from, &to, std::move(frame)});
}

void Switch::admit(Cycle ready, Transit transit)
{
    Link &from = *transit.from, &to = *transit.to;
    if (&from == &to) {
        uint64_t quanta = *quanta_of(transit.frame);
        to.paused_until = ready + quanta * QUANTUM_BYTES * to.slowdown / BYTES_PER_CYCLE;
        return;
    }
    size_t bytes = transit.frame.bytes.size();
    if (to.queued_bytes + bytes > options_.buffers.bytes) {
        counts_.overflowed++;
        return;
    }
    to.queued_bytes += bytes;
    from.brought_bytes += bytes;
    counts_.longest_queue = std::max(counts_.longest_queue, to.queued_bytes);
    to.queue.emplace_back(ready, std::move(transit));
    if (from.brought_bytes >= options_.buffers.pause_at && from.renews_pause == NEVER)
        keep_paused(from, true);
}

Cycle Switch::next_departure(const Link &link)
{
    if (link.queue.empty()) return NEVER;
    return link.outward.start(std::max(link.queue.front().first, link.paused_until));
}

bool Switch::marks(const Link &link)
{
    const Buffers &buffers = options_.buffers;
    if (marking_random_.chance(options_.faults.mark)) return true;
    if (link.queued_bytes <= buffers.mark_from) return false;
    return link.queued_bytes >= buffers.mark_all ||
           link.queued_bytes >= marking_random_.between(buffers.mark_from, buffers.mark_all);
}

void Switch::depart(Link &link)
{
    auto [ready, transit] = std::move(link.queue.front());
    link.queue.pop_front();
    Frame &frame = transit.frame;
    Link &from = *transit.from;
    link.queued_bytes -= frame.bytes.size();
    from.brought_bytes -= frame.bytes.size();
    if (is_ecn_capable(frame) && marks(link)) {
        mark_congestion(frame);
        counts_.marked++;
    }
    Cycle arrival = link.outward.send(std::max(ready, link.paused_until), wire_bytes(link, frame));
    link.on_wire.emplace_back(arrival, std::move(frame));
    if (from.renews_pause != NEVER && from.brought_bytes <= options_.buffers.pause_at / 4 * 3)
        keep_paused(from, false);
}

void Switch::keep_paused(Link &link, bool paused)
{
    link.renews_pause = paused ? now_ + PAUSE_RENEWAL : NEVER;
    send_pause(link.port, link.rail, paused ? PAUSE_QUANTA : 0);
}

// It goes ahead of the queue, and no fault but a broken link loses it.
void Switch::send_pause(Port to, unsigned rail, uint16_t quanta)
{
    Link &link = stations_[to].links.at(rail);
    Frame frame = pause_frame(SWITCH_ADDRESS + rail, rail, quanta);
    counts_.pauses_sent++;
    if (capture_) capture_->record(now_, frame.bytes);
    if (!carries_out(link)) return;
    Cycle arrival = link.outward.send(now_, wire_bytes(link, frame));
    link.on_wire.emplace_back(arrival, std::move(frame));
    next_event_ = std::min(next_event_, arrival);
}

uint64_t Switch::bytes_waiting(Port from, unsigned rail) const
{
    const Link &link = stations_[from].links[rail];
    return link.inward.bytes_waiting(now_) / link.slowdown;
}

Cycle Switch::next_arrival(Port at, unsigned rail) const
{
    const Link &link = stations_[at].links[rail];
    return link.on_wire.empty() ? NEVER : link.on_wire.front().first;
}

std::optional<Frame> Switch::receive(Port at, unsigned rail)
{
    if (next_arrival(at, rail) > now_) return std::nullopt;
    Link &link = stations_[at].links[rail];
    Frame frame = std::move(link.on_wire.front().second);
    link.on_wire.pop_front();
    return frame;
}

void Switch::advance()
{
    if (next_event_ > now_) return;
    while (!crossing_.empty() && crossing_.begin()->first <= now_) {
        auto first = crossing_.extract(crossing_.begin());
        admit(first.key(), std::move(first.mapped()));
    }
    for (Station &station : stations_)
        for (Link &link : station.links) {
            if (link.renews_pause <= now_) keep_paused(link, true);
            while (next_departure(link) <= now_)
                depart(link);
            if (!station.receiver) continue;
            while (std::optional<Frame> frame = receive(link.port, link.rail))
                station.receiver(*frame);
        }
    find_next_event();
}

void Switch::find_next_event()
{
    next_event_ = crossing_.empty() ? NEVER : crossing_.begin()->first;
    for (const Station &station : stations_)
        for (const Link &link : station.links) {
            next_event_ = std::min({next_event_, next_departure(link), link.renews_pause});
            if (station.receiver)
                next_event_ = std::min(next_event_, next_arrival(link.port, link.rail));
        }
}

Cycle Switch::next_event() const
{
    return next_event_;
}

void Switch::flush_capture()
{
    if (capture_) capture_->flush();
}

} // namespace strata::sim
