// Like the board, it gives the card's first BAR only aligned accesses of 8 bytes, and whole pushes.
#include "gateware/sim/qemu/pci_function.h"

#include <cstring>
#include <linux/pci_regs.h>

#include "gateware/abi/strata_nic_abi.h"

namespace strata::sim
{
namespace
{

constexpr uint32_t VENDOR = 0x1234, DEVICE = 0x5348, ETHERNET_CLASS = 0x020000;
constexpr uint32_t MSIX_CAPABILITY = 0x40, MSIX_TABLE = 0x10000, MSIX_PENDING = 0x11000;
constexpr unsigned WORD = 8, REGISTER_BAR = 0, MEMORY_BAR = 2, WINDOW_BAR = 4;

bool is_in_table(uint32_t offset, unsigned size)
{
    return offset >= MSIX_TABLE && offset + size <= MSIX_TABLE + PCI_MSIX_ENTRY_SIZE;
}

} // namespace

bool PciFunction::Cells::read(uint64_t address, void *data, size_t length)
{
    std::memcpy(data, &bytes_.at(address), length);
    return true;
}

bool PciFunction::Cells::write(uint64_t address, const void *data, size_t length)
{
    std::memcpy(&bytes_.at(address), data, length);
    return true;
}

CardOptions PciFunction::board()
{
    CardOptions options;
    options.memory.bytes = MEMORY_BYTES;
    options.memory.cells = &cells_;
    return options;
}

PciFunction::PciFunction(World &world) : world_(world), card_(world.add_card(memory, board()))
{
    card_.bus.on_interrupt = [this] { is_pending_ = true; };
    clear_configuration();
}

void PciFunction::reset()
{
    memory.is_bus_master = false;
    world_.run(NEVER);
    card_.reset();
    clear_configuration();
}

void PciFunction::define(uint32_t offset, uint32_t value, uint32_t writable)
{
    std::memcpy(&config_[offset], &value, sizeof value);
    std::memcpy(&writable_[offset], &writable, sizeof writable);
}

void PciFunction::define_bar(unsigned bar, uint32_t bytes)
{
    define(PCI_BASE_ADDRESS_0 + 4 * bar,
           PCI_BASE_ADDRESS_MEM_TYPE_64 | PCI_BASE_ADDRESS_MEM_PREFETCH, ~(bytes - 1));
    define(PCI_BASE_ADDRESS_1 + 4 * bar, 0, UINT32_MAX);
}

std::optional<uint32_t> PciFunction::offset_in(unsigned bar, uint64_t address) const
{
    uint32_t mask = 0, at = PCI_BASE_ADDRESS_0 + 4 * bar;
    std::memcpy(&mask, &writable_[at], sizeof mask);
    if ((address ^ read_config(at, sizeof mask)) & mask) return std::nullopt;
    return address & ~mask;
}

void PciFunction::clear_configuration()
{
    define(PCI_VENDOR_ID, DEVICE << 16 | VENDOR, 0);
    define(PCI_COMMAND, PCI_STATUS_CAP_LIST << 16,
           PCI_COMMAND_MEMORY | PCI_COMMAND_MASTER | PCI_COMMAND_INTX_DISABLE);
    define(PCI_CLASS_REVISION, ETHERNET_CLASS << 8, 0);
    define_bar(REGISTER_BAR, STRATA_NIC_BAR_BYTES);
    define_bar(MEMORY_BAR, MEMORY_BYTES);
    define_bar(WINDOW_BAR, WINDOW_BYTES);
    define(PCI_CAPABILITY_LIST, MSIX_CAPABILITY, 0);
    define(MSIX_CAPABILITY, PCI_CAP_ID_MSIX,
           uint32_t{PCI_MSIX_FLAGS_ENABLE | PCI_MSIX_FLAGS_MASKALL} << 16);
    define(MSIX_CAPABILITY + PCI_MSIX_TABLE, MSIX_TABLE, 0);
    define(MSIX_CAPABILITY + PCI_MSIX_PBA, MSIX_PENDING, 0);
    vector_ = {0, 0, 0, PCI_MSIX_ENTRY_CTRL_MASKBIT};
    is_pending_ = false;
}

uint32_t PciFunction::read_config(uint32_t offset, unsigned size) const
{
    uint32_t value = 0;
    for (unsigned i = 0; i < size && offset + i < config_.size(); i++)
        value |= uint32_t{config_[offset + i]} << 8 * i;
    return value;
}

void PciFunction::write_config(uint32_t offset, unsigned size, uint32_t value)
{
    for (uint32_t at = offset; at < offset + size && at < config_.size(); at++, value >>= 8)
        config_[at] = (config_[at] & ~writable_[at]) | (value & writable_[at]);
    memory.is_bus_master = config_[PCI_COMMAND] & PCI_COMMAND_MASTER;
}

uint64_t PciFunction::load(uint32_t offset, unsigned size)
{
    std::optional<MemoryAnswer> answer;
    card_.bus.load_memory(offset, size, [&](const MemoryAnswer &given) { answer = given; });
    if (!world_.run_until([&] { return answer.has_value(); }, NEVER))
        throw PortViolation("the card did not answer a load");
    uint64_t value = UINT64_MAX;
    if (!answer->error) std::memcpy(&value, &answer->data[offset % LINE_BYTES], size);
    return value;
}

uint64_t PciFunction::read_bar(uint64_t address, unsigned size)
{
    if (auto offset = offset_in(MEMORY_BAR, address)) return load(*offset, size);
    if (offset_in(WINDOW_BAR, address)) return UINT64_MAX;
    uint32_t offset = address % STRATA_NIC_BAR_BYTES;
    if (is_in_table(offset, size)) {
        uint64_t value = 0;
        std::memcpy(&value, reinterpret_cast<char *>(vector_.data()) + offset - MSIX_TABLE, size);
        return value;
    }
    if (offset == MSIX_PENDING) return is_pending_;
    return size == WORD && offset % WORD == 0 ? world_.read(card_, offset) : 0;
}

void PciFunction::write_bar(uint64_t address, unsigned size, uint64_t value)
{
    if (auto offset = offset_in(MEMORY_BAR, address))
        return card_.bus.store_memory(*offset, &value, size);
    if (auto offset = offset_in(WINDOW_BAR, address))
        return card_.bus.window_store(*offset, &value, size);
    uint32_t offset = address % STRATA_NIC_BAR_BYTES;
    if (is_in_table(offset, size)) {
        std::memcpy(reinterpret_cast<char *>(vector_.data()) + offset - MSIX_TABLE, &value, size);
    } else if (size == WORD && offset % WORD == 0) {
        bool is_push = offset >= STRATA_NIC_DOORBELL_PAGES &&
                       offset % STRATA_NIC_PAGE_BYTES >= STRATA_NIC_DOORBELL_PUSH;
        if (is_push)
            combine(offset, value);
        else
            card_.bus.write(offset, value);
    }
}

// QEMU hands over every store by itself. The card ignores a line in pieces, so those are dropped.
void PciFunction::combine(uint32_t offset, uint64_t value)
{
    size_t word = offset / WORD % line_.size();
    if (word != 0 && offset != line_next_) return;
    line_[word] = value;
    line_next_ = offset + WORD;
    if (word + 1 == line_.size()) card_.bus.push(line_next_ - STRATA_NIC_LINE_BYTES, line_.data());
}

std::optional<PciFunction::Interrupt> PciFunction::take_interrupt()
{
    bool is_allowed = read_config(MSIX_CAPABILITY + PCI_MSIX_FLAGS, 2) == PCI_MSIX_FLAGS_ENABLE &&
                      !(vector_[3] & PCI_MSIX_ENTRY_CTRL_MASKBIT) && memory.is_bus_master;
    if (!is_pending_ || !is_allowed) return std::nullopt;
    is_pending_ = false;
    return Interrupt{uint64_t{vector_[1]} << 32 | vector_[0], vector_[2]};
}

} // namespace strata::sim
