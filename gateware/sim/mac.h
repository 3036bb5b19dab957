// One of a card's Ethernet MACs. It stores each frame whole, in both directions, since the RTL may
// pause inside a frame and a wire cannot. Pause frames pass through it like any others.
#ifndef STRATA_SIM_MAC_H
#define STRATA_SIM_MAC_H

#include "gateware/sim/pins.h"
#include "gateware/sim/switch.h"

namespace strata::sim
{

class Mac
{
  public:
    Mac(Switch &network, Switch::Port port, unsigned rail);

    // Before a cycle: whether there is a beat to offer, and then that beat.
    bool has_beat();
    void offer(MacInputs &in);
    bool is_at_first_beat() const;
    // Returns whether the carrier has come or gone.
    bool sense(MacInputs &in);
    bool has_room() const;
    // After a cycle. Returns whether a frame began to leave.
    bool take(MacInputs &in, const MacOutputs &out);

    // Not later than `now`, if it has work in hand.
    Cycle next_event(Cycle now) const;

  private:
    void check(const MacInputs &in, const MacOutputs &out);

    Switch &network_;
    Switch::Port port_;
    unsigned rail_;
    bool carrier_ = true;
    std::optional<FrameBeat> held_;
    Frame sending_;
    std::optional<Frame> receiving_;
    size_t received_bytes_ = 0;
};

} // namespace strata::sim

#endif
