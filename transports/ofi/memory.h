/* Registered memory and the keys to it, in every mode of fi_mr(3). */
#ifndef STRATA_TRANSPORTS_OFI_MEMORY_H
#define STRATA_TRANSPORTS_OFI_MEMORY_H

#include "transports/ofi/domain.h"

#include <rdma/fi_endpoint.h>

#define STRATA_OFI_LOCAL_ACCESS (FI_SEND | FI_RECV | FI_READ | FI_WRITE)

struct strata_fabric_key {
    uint64_t base; /* what the provider calls the memory's first byte */
    uint64_t value;
};

struct strata_fabric_memory {
    struct fid_mr *mr;       /* NULL where registering would bring nothing */
    struct fid_ep *endpoint; /* the only one that may use it, or NULL for all */
    void *descriptor;
    size_t key_size;
    unsigned char key[]; /* the base, then the key or the raw key */
};

/* Returns libfabric's code. `endpoint` matters only under FI_MR_ENDPOINT. */
int strata_ofi_register(void *base, size_t size, uint64_t access, struct fid_ep *endpoint,
                        struct fid_mr **mr);

struct strata_fabric_memory *strata_ofi_memory_open(void *base, size_t size, bool is_target,
                                                    struct strata_reason *why);
/* For the use of `endpoint`, and of its peers if `access` lets them. */
struct strata_fabric_memory *strata_ofi_memory_open_on(struct fid_ep *endpoint, void *base,
                                                       size_t size, uint64_t access,
                                                       struct strata_reason *why);
void strata_ofi_memory_close(struct strata_fabric_memory *memory);
const void *strata_ofi_memory_key(struct strata_fabric_memory *memory, size_t *size);

struct strata_fabric_key *strata_ofi_key_open(struct strata_fabric_link *link, const void *bytes,
                                              size_t size, struct strata_reason *why);
void strata_ofi_key_close(struct strata_fabric_key *key);

#endif
