// A board: the RTL with its bus on one side and its Ethernet MACs on the other. It checks that the
// RTL keeps the rules of its ports, and leaves it unclocked while it has nothing to do.
#ifndef STRATA_SIM_CARD_H
#define STRATA_SIM_CARD_H

#include "gateware/sim/axi_master.h"
#include "gateware/sim/bus.h"
#include "gateware/sim/card_memory.h"
#include "gateware/sim/mac.h"
#include "gateware/sim/rtl.h"

namespace strata::sim
{

struct CardOptions {
    BusOptions bus;
    CardMemoryOptions memory;
    double stall = 0;             // the chance that each port pauses in a cycle
    bool random_power_on = false; // registers and RAMs hold random bits until they are reset
    uint64_t seed = 1;
};

// When things last happened at the RTL's ports.
struct CardTimes {
    Cycle push_taken = NEVER, frame_begun = NEVER;
    Cycle frame_arrived = NEVER;                     // its first beat
    Cycle read_asked = NEVER, read_answered = NEVER; // of the host's memory or the card's
    Cycle write_given = NEVER;                       // its last beat, to the host
    uint64_t cycles_clocked = 0;
};

class Card
{
  public:
    Card(const Cycle &now, HostMemory &host, Switch &network, const CardOptions &options,
         const std::string &waves);

    // Register writes, pushes, reads and the interrupt. World::read() waits for a read.
    Bus bus;
    CardMemory memory;
    AxiMaster axi;
    const Switch::Port port;
    double stall;
    const CardTimes &times() const;

    // As the reset pin does. Call it only while the world is idle.
    void reset();

    // For the world.
    void step();
    Cycle next_event() const; // the timer aside
    Cycle next_timer() const;
    void flush_waves();

  private:
    bool drive_inputs();
    bool drive_macs();
    void note_times();
    void take_outputs();
    void check_held_outputs();
    bool pauses();

    const Cycle &now_;
    std::array<Mac, ETHERNET_PORTS> macs_;
    std::unique_ptr<Rtl> rtl_;
    Random random_;
    Inputs in_{};
    Outputs out_{};
    bool awake_ = false;
    CardTimes times_;

    std::optional<DmaRequest> held_dma_;
};

} // namespace strata::sim

#endif
