// A process's side of a queue: its status page, its ring and its doorbell page.
#ifndef STRATA_TB_QUEUE_H
#define STRATA_TB_QUEUE_H

#include "gateware/sim/world.h"
#include "gateware/tb/card/descriptor.h"

namespace strata::tb
{

// How long any wait may last. A test that needs longer has hung.
constexpr sim::Cycle PATIENCE = 2'000'000;

struct QueueOptions {
    uint8_t ring_order = 8;
    uint16_t domain = OUR_DOMAIN;
    uint8_t flags = STRATA_NIC_QUEUE_PACKET_ORDER;
};

class Queue
{
  public:
    Queue(sim::World &world, sim::Card &card, Memory &memory, uint16_t number, uint8_t epoch,
          const QueueOptions &options);
    Queue(const Queue &) = delete;
    Queue &operator=(const Queue &) = delete;

    // Fills the line with NOPs if the descriptor would cross it, and then says whether it fits.
    bool make_room(const Descriptor &descriptor);
    // These wait for room. Only write() leaves the doorbell unrung.
    void write(const Descriptor &descriptor);
    void post(const Descriptor &descriptor);
    void push(const Descriptor &descriptor);
    void ring();
    void write_doorbell(uint32_t offset, uint64_t value);
    void push_only(const Descriptor &descriptor, uint16_t new_tail);

    const strata_nic_status &status() const;
    strata_nic_receipt &receipt(uint8_t number);
    // What a GET_LINE with that receipt has fetched.
    const uint8_t *line(uint8_t receipt) const;
    uint16_t tail() const;
    uint32_t posted() const;
    bool quiet() const;

    // Each runs the world. The first fails the test if the queue reports an error.
    void finish();
    uint8_t wait_for_error();
    strata_nic_receipt take_receipt(uint8_t number);

    const uint16_t index;
    strata_nic_queue_config config{};
    Access status_access, ring_access;

  private:
    uint32_t doorbell_page() const;
    unsigned free_granules() const;
    void append(const Descriptor &descriptor);
    void wait(const char *for_what, const std::function<bool()> &done);

    sim::World &world_;
    sim::Card &card_;
    union {
        strata_nic_receipt receipts_[STRATA_NIC_RECEIPTS]{};
        strata_nic_status status_;
    };
    std::vector<std::array<uint8_t, STRATA_NIC_GRANULE_BYTES>> ring_;
    uint16_t tail_ = 0, rung_ = 0;
    uint32_t posted_ = 0;
};

} // namespace strata::tb

#endif
