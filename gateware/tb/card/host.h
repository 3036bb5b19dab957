// A node with a card, and what its kernel driver would do, through the registers alone.
#ifndef STRATA_TB_HOST_H
#define STRATA_TB_HOST_H

#include <list>

#include "gateware/tb/card/queue.h"

namespace strata::tb
{

struct Station {
    uint64_t mac;
    uint32_t ip;
};

// Indexes and keys are drawn at random from all that the card has.
class Host
{
  public:
    Host(sim::World &world, Station station, const sim::CardOptions &options);
    // Waits for the card to clear its tables, and gives it its addresses.
    void start();

    uint64_t read(uint32_t offset);
    void write(uint32_t offset, uint64_t value);
    uint64_t counter(unsigned which);
    void command(unsigned command, uint32_t index = 0);

    Region &add_region(const RegionOptions &options = {});
    // A region with the same index as `old`, and another key.
    Region &replace_region(const Region &old, const RegionOptions &options = {});
    // For a region that the test sets up itself.
    uint32_t unused_key();
    void set_region(uint32_t key, const strata_nic_region_config &config);

    Queue &add_queue(const QueueOptions &options = {});
    Queue &reopen_queue(const Queue &old, const QueueOptions &options = {});
    void close_queue(const Queue &queue);
    strata_nic_queue_report inspect(const Queue &queue);

    // A QP number for a channel that has never been open, or the next one for an old channel.
    uint32_t unused_qp();
    // The same, and so is the number that differs from it in the last bit.
    uint32_t unused_twin_qps();
    uint32_t next_qp(uint32_t old) const;
    uint16_t channel_of(uint32_t qp) const;
    uint16_t open_channel(const strata_nic_channel_config &config);
    // Closes it, and waits until it can be opened again.
    void close_channel(uint16_t channel);
    strata_nic_channel_report inspect_channel(uint16_t channel);

    void check_memory() const;
    void forget_callbacks();

    const Station address;
    Memory memory, card_memory;
    sim::Card &card;
    uint32_t queues = 0, channels = 0, regions = 0; // that the card has

  private:
    template <typename Record> void write_record(const Record &record);
    template <typename Record> Record read_record();
    void wait_until_ready();
    uint32_t draw(std::vector<uint32_t> &unused);
    Region &open_region(uint32_t key, const RegionOptions &options);
    Queue &open_queue(uint16_t index, uint8_t epoch, const QueueOptions &options);

    sim::World &world_;
    sim::Random random_;
    std::vector<uint32_t> unused_queues_, unused_channels_, unused_regions_;
    std::list<Region> regions_;
    std::list<Queue> queues_;
};

} // namespace strata::tb

#endif
