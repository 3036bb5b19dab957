// PCIe Gen3 x16 between a card and its host: 126 Gb/s each way, with 24 bytes of overhead and at
// most 256 of payload in a packet. Register accesses and read requests are packets too.
#ifndef STRATA_SIM_BUS_H
#define STRATA_SIM_BUS_H

#include <bitset>
#include <deque>
#include <functional>
#include <map>

#include "gateware/sim/host_memory.h"
#include "gateware/sim/pins.h"
#include "gateware/sim/random.h"

namespace strata::sim
{

struct BusOptions {
    Cycle mmio_delay = cycles_in(150);  // from the CPU to the card
    Cycle write_delay = cycles_in(250); // from the card to memory, for reads as well
    Cycle read_delay = cycles_in(500);  // there and back
    Cycle read_jitter = 8;              // the most that a completion is late, so that others pass
    Cycle linger = 0;    // the most that a write then stays invisible, unless a read follows it
    double split = 0;    // the chance that a completion ends at a line before it must
    unsigned tags = 256; // reads that may be outstanding
};

struct BusCounts {
    uint64_t reads, flushes, writes, failed_reads, lost_writes, interrupts;
};

class Bus
{
  public:
    using ReadHandler = std::function<void(uint64_t)>;

    Bus(const Cycle &now, HostMemory &memory, const BusOptions &options, uint64_t seed);

    // The host's side. Offsets are in the BAR and aligned to the access. Accesses keep their order,
    // and a read's answer comes after every write that the card made before it.
    void write(uint32_t offset, uint64_t value);
    void push(uint32_t offset, const void *line);
    void read(uint32_t offset, ReadHandler done);
    // The same for the BAR of card memory. An access stays inside a line; a load gets it whole.
    using LoadHandler = std::function<void(const MemoryAnswer &)>;
    void store_memory(uint64_t offset, const void *data, unsigned length);
    void load_memory(uint64_t offset, unsigned length, LoadHandler done);
    // And for the BAR of windows, where an access stays inside an aligned 8 bytes.
    void window_store(uint32_t offset, const void *data, unsigned length);
    void window_store_lanes(uint32_t offset, uint64_t word, uint8_t strobes);
    void window_load(uint32_t offset, ReadHandler done);
    size_t accesses_waiting() const;
    // Called once the write that asked for it is visible.
    std::function<void()> on_interrupt;

    BusOptions options;
    const BusCounts &counts() const;
    uint64_t bytes_to_card() const;
    uint64_t bytes_to_host() const;

    // The card's side.
    void advance();
    Cycle next_event() const;
    const MmioRequest *access() const;
    void take_access();
    void answer_read(uint64_t value);
    void answer_load(const MemoryAnswer &answer);
    bool accepts_dma() const;
    void request(const DmaRequest &beat);
    bool take_completion(DmaCompletion &beat);

  private:
    static constexpr unsigned BYTES_PER_CYCLE = 63, OVERHEAD = 24, MAX_PAYLOAD = 256;

    template <typename Item> struct Timed {
        Cycle due;
        Item item;
    };
    struct Write {
        uint64_t address;
        unsigned length;
        bool notify;
        std::array<uint8_t, MAX_PAYLOAD> window; // the aligned bytes around `address`
    };
    struct Read {
        uint64_t address;
        unsigned length;
        uint8_t tag;
        uint64_t writes_before;
    };
    struct Answer {
        std::function<void()> deliver;
        uint64_t writes_before;
    };
    struct Load {
        unsigned packet_bytes;
        LoadHandler done;
    };

    static unsigned packet_bytes(uint64_t address, unsigned length);
    void send_access(const MmioRequest &request, unsigned payload);
    void send_answer(unsigned bytes, std::function<void()> deliver);
    void request_read(const DmaRequest &beat);
    void request_write(const DmaRequest &beat);
    void commit_write();
    void commit_writes(uint64_t count);
    void serve(Read read);

    const Cycle &now_;
    HostMemory &memory_;
    Random random_;
    Lane<BYTES_PER_CYCLE> to_card_, to_host_;
    BusCounts counts_{};

    std::deque<Timed<MmioRequest>> accesses_;
    std::deque<ReadHandler> read_handlers_;
    std::deque<Load> loads_;
    std::deque<Timed<Answer>> answers_;

    Write forming_{};
    unsigned beats_formed_ = 0;
    std::deque<Timed<Write>> writes_;
    std::multimap<Cycle, Read> reads_;
    std::deque<Timed<DmaCompletion>> completions_;
    std::bitset<256> tags_in_use_;
    unsigned reads_outstanding_ = 0;
};

} // namespace strata::sim

#endif
