// Lays descriptors out as docs/card-abi.md says.
#include "gateware/tb/card/descriptor.h"

#include <cstring>

namespace strata::tb
{
namespace
{

static_assert(offsetof(Descriptor, granules) == STRATA_NIC_LINE_BYTES);

Descriptor begin(unsigned op, uint16_t channel, Place remote)
{
    Descriptor descriptor{};
    descriptor.head = {static_cast<uint8_t>(op), 0, channel, remote.key, remote.address};
    descriptor.granules = 2;
    return descriptor;
}

Descriptor transfer(unsigned op, uint16_t channel, Place remote, Place local, uint32_t length)
{
    Descriptor descriptor = begin(op, channel, remote);
    descriptor.transfer = {local.address, local.key, length};
    return descriptor;
}

} // namespace

uint8_t Descriptor::receipt() const
{
    if (head.op == STRATA_NIC_OP_PUT_SIGNAL || head.op == STRATA_NIC_OP_PUT_INLINE_SIGNAL)
        return signal.head.detail;
    return head.op == STRATA_NIC_OP_PUT_INLINE ? 0 : head.detail;
}

Descriptor Descriptor::with_receipt(uint8_t receipt) const
{
    Descriptor descriptor = *this;
    descriptor.head.detail = receipt;
    return descriptor;
}

Descriptor Descriptor::then(const Descriptor &atomic) const
{
    Descriptor descriptor = *this;
    descriptor.head.op =
        head.op == STRATA_NIC_OP_PUT ? STRATA_NIC_OP_PUT_SIGNAL : STRATA_NIC_OP_PUT_INLINE_SIGNAL;
    descriptor.signal.head = atomic.head;
    descriptor.signal.operands = atomic.operands;
    descriptor.granules = 4;
    return descriptor;
}

Descriptor Descriptor::strided(uint32_t count, int64_t local_stride, int64_t remote_stride) const
{
    Descriptor descriptor = *this;
    descriptor.head.op =
        head.op == STRATA_NIC_OP_PUT ? STRATA_NIC_OP_PUT_STRIDED : STRATA_NIC_OP_GET_STRIDED;
    descriptor.blocks.strides = {static_cast<uint64_t>(local_stride),
                                 static_cast<uint64_t>(remote_stride), count, 0, 0};
    descriptor.granules = 4;
    return descriptor;
}

Descriptor Descriptor::tagged(unsigned tags) const
{
    Descriptor descriptor = *this;
    descriptor.head.op |= tags;
    return descriptor;
}

Descriptor nop()
{
    Descriptor descriptor{};
    descriptor.granules = 1;
    return descriptor;
}

Descriptor put(uint16_t channel, Place to, Place from, uint32_t length)
{
    return transfer(STRATA_NIC_OP_PUT, channel, to, from, length);
}

Descriptor put_inline(uint16_t channel, Place to, const void *data, uint8_t length)
{
    Descriptor descriptor = begin(STRATA_NIC_OP_PUT_INLINE, channel, to);
    descriptor.head.detail = length;
    std::memcpy(descriptor.data, data, length);
    descriptor.granules = 1 + (length + STRATA_NIC_GRANULE_BYTES - 1) / STRATA_NIC_GRANULE_BYTES;
    return descriptor;
}

Descriptor get(uint16_t channel, Place to, Place from, uint32_t length)
{
    return transfer(STRATA_NIC_OP_GET, channel, from, to, length);
}

Descriptor get_small(uint16_t channel, Place from, uint32_t length, uint8_t receipt)
{
    return transfer(STRATA_NIC_OP_GET_SMALL, channel, from, {}, length).with_receipt(receipt);
}

Descriptor get_line(uint16_t channel, Place from, uint32_t length, uint8_t receipt)
{
    return transfer(STRATA_NIC_OP_GET_LINE, channel, from, {}, length).with_receipt(receipt);
}

Descriptor atomic(uint16_t channel, Place at, unsigned width, unsigned operation, uint64_t operand,
                  uint64_t expected)
{
    unsigned family = width == 4 ? STRATA_NIC_OP_ATOMIC_32 : STRATA_NIC_OP_ATOMIC;
    Descriptor descriptor = begin(family + operation, channel, at);
    descriptor.operands = {operand, expected};
    return descriptor;
}

} // namespace strata::tb
