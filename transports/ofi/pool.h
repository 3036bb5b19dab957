/* A port's set of equal buffers, registered where the provider needs that. */
#ifndef STRATA_TRANSPORTS_OFI_POOL_H
#define STRATA_TRANSPORTS_OFI_POOL_H

#include "transports/ofi/memory.h"

enum { STRATA_OFI_POOL_LIMIT = 64 };

struct strata_ofi_pool {
    size_t buffer_size;
    unsigned count;
    uint64_t free; /* a bit for each buffer */
    char *base;    /* NULL until the pool is opened */
    struct strata_fabric_memory *memory;
};

/* The caller has set buffer_size and count. */
bool strata_ofi_pool_open(struct strata_ofi_pool *pool, struct fid_ep *endpoint,
                          struct strata_reason *why);
/* These are two steps because an endpoint may have to close between them. */
void strata_ofi_pool_deregister(struct strata_ofi_pool *pool);
void strata_ofi_pool_close(struct strata_ofi_pool *pool);

/* One must be free. Taking the lowest leaves the pages of the others untouched. */
static inline unsigned strata_ofi_pool_take(struct strata_ofi_pool *pool)
{
    unsigned index = (unsigned)__builtin_ctzll(pool->free);
    pool->free &= pool->free - 1;
    return index;
}

static inline void strata_ofi_pool_give(struct strata_ofi_pool *pool, unsigned index)
{
    pool->free |= UINT64_C(1) << index;
}

static inline char *strata_ofi_pool_buffer(const struct strata_ofi_pool *pool, unsigned index)
{
    return pool->base + index * pool->buffer_size;
}

#endif
