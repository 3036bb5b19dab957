// A card's own memory, and the blocks of it that are handed out. Each block is a file of its own,
// which processes map where they would map the BAR. So a block starts as zeros, and a mapping that
// outlasts it never shows a later one.
#ifndef STRATA_SIM_DAEMON_CARD_BLOCKS_H
#define STRATA_SIM_DAEMON_CARD_BLOCKS_H

#include <map>

#include "gateware/sim/daemon/handles.h"
#include "gateware/sim/host_memory.h"

namespace strata::sim
{

class CardBlocks final : public HostMemory
{
  public:
    // Returns the offset of the first gap that fits in a memory of `capacity` bytes.
    uint64_t take(uint64_t size, uint64_t capacity);
    void release(uint64_t offset);
    uint64_t bytes_taken() const;
    const File &file_of(uint64_t offset) const;

    // Outside the blocks, both fail.
    bool read(uint64_t offset, void *data, size_t length) override;
    bool write(uint64_t offset, const void *data, size_t length) override;

  private:
    struct Block {
        File file;
        std::shared_ptr<char> memory;
        uint64_t size;
    };

    char *find(uint64_t offset, size_t length) const;

    std::map<uint64_t, Block> blocks_;
};

} // namespace strata::sim

#endif
