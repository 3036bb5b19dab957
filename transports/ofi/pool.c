/* Maps and registers a pool's buffers. They have pages of their own, because a provider may keep
 * registered pages from a child of fork. */
#include "transports/ofi/pool.h"

#include <sys/mman.h>

bool strata_ofi_pool_open(struct strata_ofi_pool *pool, struct fid_ep *endpoint,
                          struct strata_reason *why)
{
    size_t size = pool->count * pool->buffer_size;
    void *base = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (base == MAP_FAILED)
        return strata_ofi_refuse(why, "no memory for %zu bytes of network buffers; free some",
                                 size);
    pool->memory = strata_ofi_memory_open_on(endpoint, base, size, STRATA_OFI_LOCAL_ACCESS, why);
    if (pool->memory == NULL) {
        munmap(base, size);
        return false;
    }
    pool->base = base;
    pool->free = UINT64_MAX >> (STRATA_OFI_POOL_LIMIT - pool->count);
    return true;
}

void strata_ofi_pool_deregister(struct strata_ofi_pool *pool)
{
    strata_ofi_memory_close(pool->memory);
    pool->memory = NULL;
}

void strata_ofi_pool_close(struct strata_ofi_pool *pool)
{
    if (pool->base != NULL) munmap(pool->base, pool->count * pool->buffer_size);
    pool->base = NULL;
}
