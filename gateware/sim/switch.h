// A cut-through Ethernet switch for each rail, and their 100 Gb/s links, on which preamble, FCS and
// gap take their time. Each learns addresses, floods what it does not know, marks and pauses as its
// buffers fill, and can record and mistreat frames.
#ifndef STRATA_SIM_SWITCH_H
#define STRATA_SIM_SWITCH_H

#include <deque>
#include <functional>
#include <map>
#include <optional>
#include <unordered_map>

#include "gateware/sim/capture.h"
#include "gateware/sim/faults.h"
#include "gateware/sim/frame.h"
#include "gateware/sim/random.h"

namespace strata::sim
{

struct Buffers {
    uint64_t bytes = 8 << 20; // that may wait to leave by one link; frames beyond it are dropped
    // The chance that a frame is marked as it leaves rises from 0 to 1 between these lengths of
    // the queue behind it.
    uint64_t mark_from = 32 << 10, mark_all = 288 << 10;
    // A link is paused from when this much of what came by it is waiting, until 3/4 of it is.
    uint64_t pause_at = UINT64_MAX;
};

struct SwitchOptions {
    Cycle delay = cycles_in(100); // from one MAC to another, besides the frame's own time
    Buffers buffers;
    Faults faults;
    std::string pcap; // if not empty, records every frame as sent
};

// Pause frames count only as pauses.
struct SwitchCounts {
    uint64_t frames, dropped, duplicated, reordered, corrupted, overflowed, cut_off;
    uint64_t marked, pauses_sent, pauses_received, longest_queue;
};

class Switch
{
  public:
    using Port = unsigned;
    using Receiver = std::function<void(const Frame &)>;

    Switch(const Cycle &now, const SwitchOptions &options);

    // Ports are numbered from 0, and each has a link to the first `rails` rails. One with a
    // receiver hands it each frame on arrival; the owner of one without calls receive().
    Port add_port(Receiver receiver = nullptr, unsigned rails = 1);
    // Saves the flooding before an address is learnt. The first byte is the most significant.
    void assign(uint64_t mac, Port port);

    void send(Port from, Frame frame);
    uint64_t bytes_waiting(Port from, unsigned rail) const;
    Cycle next_arrival(Port at, unsigned rail) const;
    std::optional<Frame> receive(Port at, unsigned rail);
    bool has_carrier(Port at, unsigned rail) const;

    // Sees each frame but a pause, after the capture and before the faults. It may change it, or
    // return false to drop it.
    std::function<bool(Port from, Frame &)> filter;
    void set_faults(const Faults &faults);
    void set_buffers(const Buffers &buffers);
    void set_breakage(Port at, unsigned rail, Breakage breakage);
    void set_slowdown(Port at, unsigned rail, unsigned times);
    void send_pause(Port to, unsigned rail, uint16_t quanta);
    const SwitchCounts &counts() const;

    // For the world, which drives the queues and the ports that have receivers.
    void advance();
    Cycle next_event() const;
    void flush_capture();

  private:
    static constexpr unsigned BYTES_PER_CYCLE = 50;

    struct Link;

    struct Transit {
        Link *from, *to; // a pause frame is for the link that it came by
        Frame frame;
    };

    struct Link {
        Port port;
        unsigned rail;
        Breakage breakage = Breakage::NONE;
        unsigned slowdown = 1;
        Lane<BYTES_PER_CYCLE> inward{}, outward{};
        // Each with the earliest time that it could start to leave, and then that of its arrival.
        std::deque<std::pair<Cycle, Transit>> queue{};
        std::deque<std::pair<Cycle, Frame>> on_wire{};
        uint64_t queued_bytes = 0, brought_bytes = 0;
        Cycle paused_until = 0;
        Cycle renews_pause = NEVER; // while the switch keeps the station paused
    };

    struct Station {
        Receiver receiver;
        std::vector<Link> links;
    };

    Breakage breakage_of(const Link &link) const;
    bool carries_in(const Link &link) const;
    bool carries_out(const Link &link) const;
    static uint64_t wire_bytes(const Link &link, const Frame &frame);
    void route(Link &from, Cycle start, Frame frame);
    void forward(Link &from, Link &to, Cycle start, Frame frame);
    void admit(Cycle ready, Transit transit);
    static Cycle next_departure(const Link &link);
    void depart(Link &link);
    bool marks(const Link &link);
    void keep_paused(Link &link, bool paused);
    void find_next_event();

    const Cycle &now_;
    SwitchOptions options_;
    Random random_, marking_random_;
    std::optional<Capture> capture_;
    std::deque<Station> stations_;
    std::multimap<Cycle, Transit> crossing_; // by when each reaches its queue
    std::unordered_map<uint64_t, Port> port_of_[RAILS];
    Cycle next_event_ = NEVER;
    SwitchCounts counts_{};
};

} // namespace strata::sim

#endif
