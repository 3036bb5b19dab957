// Builds descriptors. Nothing is checked, so that tests can build wrong ones.
#ifndef STRATA_TB_DESCRIPTOR_H
#define STRATA_TB_DESCRIPTOR_H

#include "gateware/tb/card/region.h"

namespace strata::tb
{

struct Descriptor {
    strata_nic_head head;
    union {
        uint8_t data[STRATA_NIC_INLINE_BYTES];
        strata_nic_transfer transfer;
        strata_nic_operands operands;
        struct {
            uint8_t put_body[STRATA_NIC_GRANULE_BYTES];
            strata_nic_head head;
            strata_nic_operands operands;
        } signal;
        struct {
            strata_nic_transfer first;
            strata_nic_strides strides;
        } blocks;
    };
    unsigned granules;

    uint8_t receipt() const;
    Descriptor with_receipt(uint8_t receipt) const;
    // Turns a put into a put with signal.
    Descriptor then(const Descriptor &atomic) const;
    // Turns a put or a get into the first block of a strided one.
    Descriptor strided(uint32_t count, int64_t local_stride, int64_t remote_stride) const;
    // Adds ordering tags. Call it last.
    Descriptor tagged(unsigned tags) const;
};

Descriptor nop();
Descriptor put(uint16_t channel, Place to, Place from, uint32_t length);
Descriptor put_inline(uint16_t channel, Place to, const void *data, uint8_t length);
Descriptor get(uint16_t channel, Place to, Place from, uint32_t length);
Descriptor get_small(uint16_t channel, Place from, uint32_t length, uint8_t receipt);
Descriptor get_line(uint16_t channel, Place from, uint32_t length, uint8_t receipt);
Descriptor atomic(uint16_t channel, Place at, unsigned width, unsigned operation, uint64_t operand,
                  uint64_t expected = 0);

} // namespace strata::tb

#endif
