// Writes descriptors to a ring, and waits on what the card writes back.
#include "gateware/tb/card/queue.h"

#include <cstring>
#include <utility>

#include "gateware/tb/card/expect.h"

namespace strata::tb
{
namespace
{

constexpr unsigned GRANULES_PER_LINE = STRATA_NIC_LINE_BYTES / STRATA_NIC_GRANULE_BYTES;

} // namespace

Queue::Queue(sim::World &world, sim::Card &card, Memory &memory, uint16_t number, uint8_t epoch,
             const QueueOptions &options)
    : index(number), world_(world), card_(card), ring_(1U << options.ring_order)
{
    size_t ring_bytes = ring_.size() * STRATA_NIC_GRANULE_BYTES;
    config = {memory.reserve(STRATA_NIC_PAGE_BYTES + ring_bytes),
              options.domain,
              options.ring_order,
              epoch,
              options.flags,
              0,
              0};
    ring_access.writable = false;
    memory.map(config.memory, receipts_, sizeof receipts_, status_access);
    memory.map(config.memory + STRATA_NIC_PAGE_BYTES, ring_.data(), ring_bytes, ring_access);
}

uint32_t Queue::doorbell_page() const
{
    return STRATA_NIC_DOORBELL_PAGES + index * STRATA_NIC_PAGE_BYTES;
}

unsigned Queue::free_granules() const
{
    return ring_.size() - static_cast<uint16_t>(tail_ - status_.consumed);
}

void Queue::append(const Descriptor &descriptor)
{
    std::memcpy(&ring_[tail_ % ring_.size()], &descriptor,
                descriptor.granules * STRATA_NIC_GRANULE_BYTES);
    tail_ += descriptor.granules;
    posted_ += descriptor.head.op != STRATA_NIC_OP_NOP;
}

bool Queue::make_room(const Descriptor &descriptor)
{
    while (tail_ % GRANULES_PER_LINE + descriptor.granules > GRANULES_PER_LINE && free_granules())
        append(nop());
    return descriptor.granules <= free_granules();
}

void Queue::write(const Descriptor &descriptor)
{
    if (!make_room(descriptor))
        wait("room in its ring", [&] {
            bool fits = make_room(descriptor);
            ring();
            return fits;
        });
    append(descriptor);
}

void Queue::post(const Descriptor &descriptor)
{
    write(descriptor);
    ring();
}

void Queue::push(const Descriptor &descriptor)
{
    make_room(descriptor);
    ring();
    write(descriptor);
    push_only(descriptor, tail_);
    ring();
}

void Queue::ring()
{
    if (rung_ != tail_) write_doorbell(STRATA_NIC_DOORBELL_TAIL, rung_ = tail_);
}

void Queue::write_doorbell(uint32_t offset, uint64_t value)
{
    card_.bus.write(doorbell_page() + offset, value);
}

void Queue::push_only(const Descriptor &descriptor, uint16_t new_tail)
{
    uint32_t line = new_tail % STRATA_NIC_DOORBELL_PUSH_LINES;
    card_.bus.push(doorbell_page() + STRATA_NIC_DOORBELL_PUSH + line * STRATA_NIC_LINE_BYTES,
                   &descriptor);
}

const strata_nic_status &Queue::status() const
{
    return status_;
}

strata_nic_receipt &Queue::receipt(uint8_t number)
{
    return receipts_[number];
}

const uint8_t *Queue::line(uint8_t receipt) const
{
    return reinterpret_cast<const uint8_t *>(&receipts_[receipt - STRATA_NIC_LINE_RECEIPTS]);
}

uint16_t Queue::tail() const
{
    return tail_;
}

uint32_t Queue::posted() const
{
    return posted_;
}

bool Queue::quiet() const
{
    return status_.completed == posted_;
}

void Queue::wait(const char *for_what, const std::function<bool()> &done)
{
    if (!world_.run_until(done, PATIENCE))
        throw Failure(format("queue %u waited in vain for %s: %u of %u completed, tail %u, "
                             "consumed %u, error %u",
                             index, for_what, status_.completed, posted_, tail_, status_.consumed,
                             status_.error));
}

void Queue::finish()
{
    ring();
    wait("its descriptors", [&] { return quiet() || status_.error; });
    EXPECT_EQ(status_.error, STRATA_NIC_ERROR_NONE);
}

uint8_t Queue::wait_for_error()
{
    ring();
    wait("an error", [&] { return status_.error; });
    return status_.error;
}

strata_nic_receipt Queue::take_receipt(uint8_t number)
{
    ring();
    wait("a receipt", [&] { return receipts_[number].done; });
    return std::exchange(receipts_[number], {});
}

} // namespace strata::tb
