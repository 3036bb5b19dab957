// A user on the card's own chip, which loads and stores through the AXI4 slave port. It checks that
// the port keeps AXI's rules, and answers in order as docs/card-load-store.md promises.
#ifndef STRATA_SIM_AXI_MASTER_H
#define STRATA_SIM_AXI_MASTER_H

#include <deque>
#include <functional>
#include <optional>
#include <vector>

#include "gateware/sim/pins.h"
#include "gateware/sim/random.h"

namespace strata::sim
{

// The cycles in which the port last took a load's address, and gave a beat of data.
struct AxiTimes {
    Cycle load_entered = NEVER, data_left = NEVER;
};

class AxiMaster
{
  public:
    using BeatHandler = std::function<void(const AxiReadBeat &)>;
    using ResponseHandler = std::function<void(AxiResponse)>;

    AxiMaster(const Cycle &now, uint64_t seed);

    static constexpr uint64_t address_of(unsigned window, unsigned pane, uint64_t offset)
    {
        return uint64_t{window} << 40 | uint64_t{pane} << 36 | offset;
    }

    void load(const AxiBurst &burst, BeatHandler on_beat);
    void store(const AxiBurst &burst, const std::vector<AxiWriteBeat> &beats,
               ResponseHandler on_response);
    size_t unanswered() const;
    const AxiTimes &times() const;

    bool takes_answers = true;

    // The card's side. Each channel pauses in a cycle by the chance `stall`.
    bool has_offer() const;
    void drive(LoadStoreInputs &in, double stall);
    void take(LoadStoreInputs &in, const LoadStoreOutputs &out);

  private:
    struct Load {
        uint8_t id;
        unsigned beats_left;
        BeatHandler on_beat;
    };
    struct Store {
        uint8_t id;
        ResponseHandler on_response;
    };

    void take_beat(const AxiReadBeat &beat);
    void take_response(const AxiWriteResponse &response);

    const Cycle &now_;
    Random random_;
    AxiTimes times_;
    std::deque<AxiBurst> ar_, aw_;
    std::deque<AxiWriteBeat> w_;
    std::deque<Load> loads_;
    std::deque<Store> stores_;
    std::optional<AxiReadBeat> held_r_;
    std::optional<AxiWriteResponse> held_b_;
};

} // namespace strata::sim

#endif
