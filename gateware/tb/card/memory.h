// A host's or a card's memory for tests: buffers mapped at scattered addresses. DMA to any other,
// or a write to what the card should only read, fails the test at once.
#ifndef STRATA_TB_MEMORY_H
#define STRATA_TB_MEMORY_H

#include <functional>
#include <map>
#include <string>

#include "gateware/sim/host_memory.h"
#include "gateware/sim/random.h"

namespace strata::tb
{

// What the mappings of one buffer share. A test may change it at any time.
struct Access {
    bool writable = true;
    bool reads_fail = false, writes_fail = false;
    bool taken_back = false; // any DMA fails the test
    std::function<void()> after_write;
};

class Memory : public sim::HostMemory
{
  public:
    // A host's addresses are drawn from all that the page tables of an x86-64 host can name.
    explicit Memory(uint64_t seed, unsigned address_bits = 52);

    // An unused range of bus addresses, aligned to 2^order, which is at least `bytes`.
    uint64_t reserve(uint64_t bytes, unsigned order = 12);
    void map(uint64_t address, void *buffer, uint64_t bytes, const Access &access);

    bool read(uint64_t address, void *data, size_t length) override;
    bool write(uint64_t address, const void *data, size_t length) override;

    std::function<void(const std::string &)> log;

  private:
    struct Mapping {
        uint8_t *buffer;
        uint64_t bytes;
        const Access *access;
    };

    Mapping find(const char *verb, uint64_t address, size_t length) const;

    sim::Random random_;
    unsigned address_bits_;
    std::map<uint64_t, Mapping> mappings_;
    std::map<uint64_t, uint64_t> reserved_; // each range's start, by its end
};

} // namespace strata::tb

#endif
