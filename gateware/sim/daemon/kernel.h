// Plays the kernel driver of one card: hands out its queues, regions and channels, and takes them
// back. It reaches the card only through the bus. A request that cannot be met throws Refusal.
#ifndef STRATA_SIM_DAEMON_KERNEL_H
#define STRATA_SIM_DAEMON_KERNEL_H

#include <bitset>
#include <list>
#include <optional>
#include <vector>

#include "gateware/sim/daemon/card_blocks.h"
#include "gateware/sim/daemon/handles.h"
#include "gateware/sim/daemon/iommu.h"
#include "gateware/sim/daemon/registers.h"
#include "transports/fpga/simulated/protocol.h"

namespace strata::sim
{

struct Domain {
    strata_fpga_secret secret;
    uint16_t number;
    unsigned members;
};

// A process that has the card open.
struct User {
    Domain *domain = nullptr;
};

class Kernel
{
  public:
    // Plugs card `number` into the world. probe() then brings it up.
    Kernel(World &world, unsigned number, const CardOptions &options);
    Kernel(const Kernel &) = delete;
    Kernel &operator=(const Kernel &) = delete;
    // Before that: makes it seem to lack these options.
    void hide(unsigned options);
    void probe(unsigned give_up_ticks);

    const strata_fpga_card_info &info() const;
    // The same, with the state of the ports brought up to date.
    const strata_fpga_card_info &describe();
    strata_fpga_counters read_counters();
    strata_nic_queue_report inspect_queue(uint32_t index);
    strata_nic_channel_report inspect_channel(uint32_t index);

    void join(User &user, const strata_fpga_secret &secret);
    void leave(User &user);

    strata_fpga_channels reserve_channels(const User &user, uint32_t count);
    void open_channel(const User &user, uint32_t index, const strata_fpga_peer &peer);
    void close_channel(const User &user, uint32_t index);

    strata_fpga_memory register_memory(const User &user, const File &file, strata_sim_range range,
                                       unsigned rights);
    void deregister_memory(const User &user, uint32_t key);

    strata_fpga_memory_use survey_memory();
    strata_fpga_memory allocate_memory(const User &user, uint64_t size, unsigned rights);
    File memory_file(const User &user, uint32_t key);

    // Returns the index. `memory` receives the file of the status page and the ring.
    uint32_t open_queue(const User &user, uint32_t ring_order, unsigned flags, File &memory);
    void close_queue(const User &user, uint32_t index);
    void open_store_window(const User &user, uint32_t queue);

    // `line` is of the queue's first page, for the results.
    strata_sim_group open_group(const User &user, uint32_t queue, uint32_t line);
    void close_group(const User &user, uint32_t index);
    strata_nic_group_report report_group(const User &user, uint32_t index);

    // A write to a doorbell page or window that the user has not mapped goes nowhere.
    void write_doorbell(const User &user, const strata_sim_write &write);
    bool is_bus_congested() const;

  private:
    static constexpr uint64_t ON_CARD = 1ULL << STRATA_NIC_CARD_MEMORY_BIT;

    struct Queue {
        const User *owner = nullptr;
        uint8_t epoch = 0;
        uint64_t address = 0;
        strata_nic_status *status = nullptr;
        std::optional<uint8_t> window;
    };
    struct Region {
        const User *owner = nullptr;
        uint32_t key = 0;
        uint64_t address = 0, page_table = 0;
    };
    struct Group {
        uint32_t queue, key;
    };
    struct Channel {
        const Domain *domain = nullptr;
        uint32_t qp = 0;
        enum { RESERVED, OPEN, CLOSED } state = RESERVED;
    };

    bool has(unsigned option) const;
    unsigned channel_flags() const;
    uint64_t build_page_table(uint64_t address, uint64_t size, unsigned page_order);
    uint32_t free_region() const;
    strata_fpga_memory open_region(const User &user, uint32_t index,
                                   strata_nic_region_config config);
    void revoke_region(uint32_t index);
    void revoke_queue(uint32_t index);
    void bind_window(uint8_t window, strata_nic_binding binding);
    void close_store_window(Queue &queue);
    void store(const Queue &queue, const strata_sim_write &write);
    void bind_group(uint32_t index, strata_nic_binding binding);
    bool owns_group(const User &user, uint32_t index) const;
    void revoke_group(uint32_t index);
    void revoke_groups_of(uint32_t queue);
    void write_group(const User &user, const strata_sim_write &write);
    void unmap_revoked();
    Channel &channel_of(const User &user, uint32_t index);
    void release_channels(const Domain &domain);
    void wake_sleepers();

    Iommu iommu_;
    CardBlocks blocks_;
    Card &card_;
    Registers registers_;
    strata_fpga_card_info info_{};
    unsigned hidden_options_ = 0;

    std::list<Domain> domains_;
    std::vector<Queue> queues_;
    std::vector<Region> regions_;
    std::vector<Channel> channels_;
    std::bitset<STRATA_NIC_WINDOW_COUNT> open_windows_;
    std::array<std::optional<Group>, STRATA_NIC_GROUP_COUNT> groups_;
    const User group_owner_{}; // of the groups' regions, which no process may take away
    uint32_t channel_generation_ = 0;
    std::vector<uint64_t> revoked_;      // bus addresses that the card may still be using
    std::map<uint32_t, uint32_t> armed_; // the count that each queue's sleepers have seen
};

} // namespace strata::sim

#endif
