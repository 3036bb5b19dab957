/* Atomics, and which of them the provider has. */
#include "transports/ofi/operations.h"

#include "transports/ofi/port.h"

#include <rdma/fi_atomic.h>

enum word { OPERAND, EXPECTED, OLD };

static const enum fi_op operations[] = {
    [STRATA_FETCH] = FI_ATOMIC_READ,  [STRATA_SWAP] = FI_ATOMIC_WRITE,
    [STRATA_COMPARE_SWAP] = FI_CSWAP, [STRATA_ADD] = FI_SUM,
    [STRATA_AND] = FI_BAND,           [STRATA_OR] = FI_BOR,
    [STRATA_XOR] = FI_BXOR,
};

static enum fi_datatype type_of(unsigned width)
{
    return width == sizeof(uint64_t) ? FI_UINT64 : FI_UINT32;
}

static bool is_supported(enum strata_atomic_op kind, unsigned width, bool fetching)
{
    if (!fetching && (kind == STRATA_FETCH || kind == STRATA_COMPARE_SWAP)) return false;
    uint64_t family = fetching ? FI_FETCH_ATOMIC : 0;
    if (kind == STRATA_COMPARE_SWAP) family = FI_COMPARE_ATOMIC;
    struct fi_atomic_attr found = {0};
    return fi_query_atomic(strata_ofi.domain, type_of(width), operations[kind], &found, family) ==
               0 &&
           found.count > 0 && found.size == width;
}

void strata_ofi_list_atomics(unsigned atomics[2][2])
{
    for (unsigned kind = 0; kind < STRATA_COUNT(operations); kind++)
        for (int is_wide = 0; is_wide < 2; is_wide++)
            for (int fetching = 0; fetching < 2; fetching++)
                if (is_supported(kind, is_wide ? 8 : 4, fetching))
                    atomics[is_wide][fetching] |= 1U << kind;
}

static struct fi_ioc low_bytes(void *words, enum word word, unsigned width)
{
    size_t skip = __BYTE_ORDER__ == __ORDER_BIG_ENDIAN__ ? sizeof(uint64_t) - width : 0;
    return (struct fi_ioc){(char *)words + word * sizeof(uint64_t) + skip, 1};
}

enum strata_fabric_status strata_ofi_atomic(struct strata_fabric_remote remote,
                                            enum strata_atomic_op kind, unsigned width,
                                            bool fetching, struct strata_fabric_buffer words,
                                            struct strata_fabric_op *op)
{
    struct strata_ofi_request *request =
        strata_ofi_request_init(strata_ofi_request_of(op), remote.link, STRATA_OFI_ATOMIC);
    struct strata_ofi_local local;
    ssize_t code =
        strata_ofi_request_prepare(request, words, FI_WRITE | (fetching ? FI_READ : 0), &local);
    if (code != 0) return strata_ofi_request_posted(request, code);

    const struct fi_ioc operand = low_bytes(local.span.iov_base, OPERAND, width);
    const struct fi_ioc expected = low_bytes(local.span.iov_base, EXPECTED, width);
    struct fi_ioc old = low_bytes(local.span.iov_base, OLD, width);
    const struct fi_rma_ioc target = {remote.key->base + remote.offset, 1, remote.key->value};
    const struct fi_msg_atomic message = {
        .msg_iov = &operand,
        .desc = &local.descriptor,
        .iov_count = 1,
        .addr = remote.link->address,
        .rma_iov = &target,
        .rma_iov_count = 1,
        .datatype = type_of(width),
        .op = operations[kind],
        .context = request,
    };
    struct fid_ep *endpoint = remote.link->port->endpoint;
    const uint64_t flags = FI_COMPLETION | FI_DELIVERY_COMPLETE;
    if (kind == STRATA_COMPARE_SWAP)
        code = fi_compare_atomicmsg(endpoint, &message, &expected, &local.descriptor, 1, &old,
                                    &local.descriptor, 1, flags);
    else if (fetching)
        code = fi_fetch_atomicmsg(endpoint, &message, &old, &local.descriptor, 1, flags);
    else
        code = fi_atomicmsg(endpoint, &message, flags);
    if (code == 0) strata_ofi_note_write(remote.link);
    return strata_ofi_request_posted(request, code);
}
