// A load/store window, as the kernel sets it up and as its process uses it.
#ifndef STRATA_TB_WINDOW_H
#define STRATA_TB_WINDOW_H

#include "gateware/tb/card/rig.h"

namespace strata::tb
{

// An ABI record that is written in one store.
template <typename Record> uint64_t word_of(const Record &record)
{
    static_assert(sizeof record == sizeof(uint64_t));
    uint64_t word;
    __builtin_memcpy(&word, &record, sizeof word);
    return word;
}

uint64_t binding_of(uint8_t index, uint8_t flags, const Queue &queue);

class Window
{
  public:
    // It takes the queue's domain.
    Window(Rig &rig, Host &host, uint8_t number, Queue &counter,
           uint8_t flags = STRATA_NIC_BINDING_HOST);
    void close();

    // Aims the pane at the mebibyte that holds `place`, and returns the place's offset in that.
    uint32_t aim(unsigned pane, uint16_t channel, Place place);
    uint32_t in_bar(unsigned pane, uint32_t offset) const;
    uint64_t on_chip(unsigned pane, uint64_t offset) const;

    // The first waits for a credit.
    void store(unsigned pane, uint32_t offset, const void *data, unsigned length);
    void store_regardless(unsigned pane, uint32_t offset, const void *data, unsigned length);
    // Stores random bytes to a region's address by a pane that is aimed there, and models that.
    void scribble(unsigned pane, Region &region, uint64_t offset, unsigned length = 8);

    uint16_t outstanding() const;
    // Waits until every store is counted, and fails the test if the queue reports an error.
    void finish();

    const uint8_t index;
    Queue &queue;

  private:
    Rig &rig_;
    Host &host_;
    uint16_t made_;
};

} // namespace strata::tb

#endif
