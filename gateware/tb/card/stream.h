// Random operations from one queue over one channel, to a region that no other stream touches. They
// take effect in order, so the model can run ahead of the card, and every result is known exactly.
#ifndef STRATA_TB_STREAM_H
#define STRATA_TB_STREAM_H

#include <optional>

#include "gateware/tb/card/tally.h"

namespace strata::tb
{

struct StreamOptions {
    uint64_t region_bytes = 70'000;
    uint32_t mtu = 4096;
    uint32_t longest = 10'000;
    double on_card = 0; // the chance that each region is in card memory
};

class Stream
{
  public:
    Stream(sim::Random &random, Queue &queue, Host &near, Host &far, uint16_t channel, Tally &tally,
           const StreamOptions &options);
    Stream(const Stream &) = delete;
    Stream &operator=(const Stream &) = delete;

    // Gives nothing if the operation that it drew would race with one that is outstanding. It may
    // use `receipt`, unless that is 0.
    std::optional<Descriptor> draw(uint8_t receipt);
    size_t outstanding() const;
    uint64_t atomics() const;

    // Checks and forgets the oldest operations: `count` of them, or up to the last with a receipt.
    void retire(size_t count, std::vector<uint8_t> &free_receipts);
    void retire_receipted(std::vector<uint8_t> &free_receipts);

  private:
    struct Span {
        uint64_t offset = 0, length = 0;
        bool overlaps(const Span &other) const;
    };
    struct Operation {
        Span written, read, local;
        bool overwritten = false;
        uint8_t receipt = 0;
        unsigned value_bytes = 0; // of the receipt's value that are known
        uint64_t value = 0;
        std::optional<unsigned> counter;
        uint64_t signal = 0;
    };

    uint32_t draw_length();
    uint64_t draw_offset(const Region &region, uint64_t length);
    bool admit(const Operation &operation);
    std::optional<Descriptor> draw_put(bool is_inline, bool signals, uint8_t receipt);
    std::optional<Descriptor> draw_get(uint8_t receipt);
    std::optional<Descriptor> draw_small_get(uint8_t receipt);
    std::optional<Descriptor> draw_atomic(uint8_t receipt);
    Descriptor draw_increment(uint8_t receipt);
    Descriptor add_signal(const Descriptor &put, uint8_t receipt);
    void check_written(const Operation &operation) const;
    void check_signalled();

    sim::Random &random_;
    Queue &queue_;
    uint16_t channel_;
    Tally &tally_;
    StreamOptions options_;
    Region &local_, &remote_, &signal_;
    std::deque<Operation> outstanding_;
    uint64_t signals_ = 0, atomics_ = 0;
};

} // namespace strata::tb

#endif
