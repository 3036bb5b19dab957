// First fit, in an ordered table of blocks.
#include "gateware/sim/daemon/card_blocks.h"

#include <cerrno>
#include <fcntl.h>

namespace strata::sim
{

uint64_t CardBlocks::take(uint64_t size, uint64_t capacity)
{
    uint64_t offset = 0;
    for (const auto &[start, block] : blocks_) {
        if (start - offset >= size) break;
        offset = start + block.size;
    }
    refuse_unless(size <= capacity - offset, ENOMEM);
    File file = File::anonymous(size);
    std::shared_ptr<char> memory = map_file(file, 0, size);
    blocks_.emplace(offset, Block{std::move(file), std::move(memory), size});
    return offset;
}

// The pages go now, though a neighbour may keep the file mapped.
void CardBlocks::release(uint64_t offset)
{
    const Block &block = blocks_.at(offset);
    fallocate(block.file.number(), FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE, 0,
              static_cast<off_t>(block.size));
    blocks_.erase(offset);
}

uint64_t CardBlocks::bytes_taken() const
{
    uint64_t taken = 0;
    for (const auto &[start, block] : blocks_)
        taken += block.size;
    return taken;
}

const File &CardBlocks::file_of(uint64_t offset) const
{
    return blocks_.at(offset).file;
}

char *CardBlocks::find(uint64_t offset, size_t length) const
{
    auto after = blocks_.upper_bound(offset);
    if (after == blocks_.begin()) return nullptr;
    const auto &[start, block] = *--after;
    return offset - start + length <= block.size ? block.memory.get() + (offset - start) : nullptr;
}

bool CardBlocks::read(uint64_t offset, void *data, size_t length)
{
    const char *shared = find(offset, length);
    if (shared) load_in_order(data, shared, length);
    return shared != nullptr;
}

bool CardBlocks::write(uint64_t offset, const void *data, size_t length)
{
    char *shared = find(offset, length);
    if (shared) store_in_order(shared, data, length);
    return shared != nullptr;
}

} // namespace strata::sim
