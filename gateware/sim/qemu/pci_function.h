// What a board's PCIe block and the CPU's write-combining add to the card: configuration space,
// the MSI-X table, and the joining of a push's stores into one write.
#ifndef STRATA_SIM_QEMU_PCI_FUNCTION_H
#define STRATA_SIM_QEMU_PCI_FUNCTION_H

#include "gateware/sim/qemu/guest_memory.h"
#include "gateware/sim/world.h"

namespace strata::sim
{

class PciFunction
{
  public:
    struct Interrupt {
        uint64_t address;
        uint32_t data;
    };

    explicit PciFunction(World &world);
    void reset();

    uint32_t read_config(uint32_t offset, unsigned size) const;
    void write_config(uint32_t offset, unsigned size, uint32_t value);
    uint64_t read_bar(uint64_t address, unsigned size);
    void write_bar(uint64_t address, unsigned size, uint64_t value);

    // The write that signals the interrupt, if one is pending and not masked.
    std::optional<Interrupt> take_interrupt();

    GuestMemory memory;

  private:
    // Every BAR must fit below 4 GiB, so there are only four windows.
    static constexpr uint32_t MEMORY_BYTES = 1 << 20, WINDOW_BYTES = 64 << 20;

    class Cells : public HostMemory
    {
      public:
        bool read(uint64_t address, void *data, size_t length) override;
        bool write(uint64_t address, const void *data, size_t length) override;

      private:
        std::vector<uint8_t> bytes_ = std::vector<uint8_t>(MEMORY_BYTES, 0xa5);
    };

    CardOptions board();
    void define_bar(unsigned bar, uint32_t bytes);
    std::optional<uint32_t> offset_in(unsigned bar, uint64_t address) const;
    uint64_t load(uint32_t offset, unsigned size);
    void define(uint32_t offset, uint32_t value, uint32_t writable);
    void clear_configuration();
    void combine(uint32_t offset, uint64_t value);

    World &world_;
    Cells cells_;
    Card &card_;
    std::array<uint8_t, 256> config_{}, writable_{};
    std::array<uint32_t, 4> vector_{}; // the table's one entry
    bool is_pending_ = false;
    std::array<uint64_t, 8> line_{};
    uint32_t line_next_ = 0; // the offset that would continue the line
};

} // namespace strata::sim

#endif
