// The DRAM or HBM on a card's board, as an AXI4 slave that checks the rules. It takes and gives a
// line in every cycle. A write is invisible until its response.
#ifndef STRATA_SIM_CARD_MEMORY_H
#define STRATA_SIM_CARD_MEMORY_H

#include <deque>
#include <optional>
#include <vector>

#include "gateware/sim/host_memory.h"
#include "gateware/sim/pins.h"
#include "gateware/sim/random.h"

namespace strata::sim
{

constexpr unsigned ON_CHIP_CROSSING_NS = 30, DRAM_NS = 30;

struct CardMemoryOptions {
    uint64_t bytes = 0; // a multiple of 4 KiB, below 1 TiB
    // Holds the contents, by offset, and must outlive the world. An access that it refuses gets
    // SLVERR.
    HostMemory *cells = nullptr;
    Cycle delay = cycles_in(2 * ON_CHIP_CROSSING_NS + DRAM_NS); // from a request to its answer
    // The most that an answer is late. Reads then pass each other, and their beats interleave.
    Cycle jitter = 0;
};

struct CardMemoryCounts {
    uint64_t reads, writes, lines_read, lines_written;
};

class CardMemory
{
  public:
    CardMemory(const Cycle &now, const CardMemoryOptions &options, uint64_t seed);

    CardMemoryOptions options;
    const CardMemoryCounts &counts() const;

    // The card's side: before and after each cycle of the RTL.
    void drive(FromMemory &in, double stall);
    void take(const FromMemory &in, const ToMemory &out);
    bool busy() const;

  private:
    struct Write {
        Cycle due;
        uint64_t address;
        std::vector<MemoryWriteBeat> beats;
    };
    struct Read {
        Cycle due;
        std::deque<MemoryReadBeat> beats;
    };

    Cycle due();
    void check_burst(const MemoryBurst &burst) const;
    void check_held(const FromMemory &in, const ToMemory &out);
    void start_read(const MemoryBurst &burst);
    void offer_read_beat(FromMemory &in);
    void join_write();
    bool land(const Write &write);

    const Cycle &now_;
    Random random_;
    CardMemoryCounts counts_{};

    std::optional<MemoryBurst> held_aw_, held_ar_;
    std::optional<MemoryWriteBeat> held_w_;
    std::deque<MemoryBurst> addresses_; // of writes whose data is not all here
    std::deque<MemoryWriteBeat> beats_;
    std::deque<Write> writes_;
    std::deque<Read> reads_;
    bool offering_read_ = false, offering_response_ = false;
};

} // namespace strata::sim

#endif
