/* Registration and remote keys. A packed key is the memory's address, then UCP's own key. */
#include "transports/ucx/ucx.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

struct strata_fabric_memory {
    ucp_mem_h handle;
    size_t key_size;
    uint64_t key[];
};

static struct strata_fabric_memory *describe(ucp_mem_h handle, const void *base,
                                             struct strata_reason *why)
{
    void *rkey;
    size_t size;
    ucs_status_t status = ucp_rkey_pack(strata_ucx.context, handle, &rkey, &size);
    if (status != UCS_OK)
        return strata_ucx_refuse(why, "ucp_rkey_pack", status, "set UCX_LOG_LEVEL=info to see why");
    struct strata_fabric_memory *memory = malloc(sizeof *memory + sizeof(uint64_t) + size);
    if (memory) {
        *memory = (struct strata_fabric_memory){handle, sizeof(uint64_t) + size};
        memory->key[0] = (uintptr_t)base;
        memcpy(&memory->key[1], rkey, size);
    }
    ucp_rkey_buffer_release(rkey);
    return memory ? memory
                  : strata_ucx_refuse(why, "malloc", UCS_ERR_NO_MEMORY, "free some memory");
}

struct strata_fabric_memory *strata_ucx_memory_open(void *base, size_t size, bool is_target,
                                                    struct strata_reason *why)
{
    (void)is_target;
    const ucp_mem_map_params_t params = {.field_mask = UCP_MEM_MAP_PARAM_FIELD_ADDRESS |
                                                       UCP_MEM_MAP_PARAM_FIELD_LENGTH |
                                                       UCP_MEM_MAP_PARAM_FIELD_MEMORY_TYPE,
                                         .address = base,
                                         .length = size,
                                         .memory_type = UCS_MEMORY_TYPE_HOST};
    ucp_mem_h handle;
    ucs_status_t status = ucp_mem_map(strata_ucx.context, &params, &handle);
    if (status != UCS_OK) {
        char call[64];
        snprintf(call, sizeof call, "registering %zu bytes", size);
        return strata_ucx_refuse(why, call, status,
                                 "raise RLIMIT_MEMLOCK (ulimit -l), or make the heap smaller");
    }
    struct strata_fabric_memory *memory = describe(handle, base, why);
    if (!memory) ucp_mem_unmap(strata_ucx.context, handle);
    return memory;
}

void strata_ucx_memory_close(struct strata_fabric_memory *memory)
{
    ucp_mem_unmap(strata_ucx.context, memory->handle);
    free(memory);
}

const void *strata_ucx_memory_key(struct strata_fabric_memory *memory, size_t *size)
{
    *size = memory->key_size;
    return memory->key;
}

struct strata_fabric_key *strata_ucx_key_open(struct strata_fabric_link *link, const void *packed,
                                              size_t size, struct strata_reason *why)
{
    (void)size;
    struct strata_fabric_key *key = malloc(sizeof *key);
    ucs_status_t status =
        key ? ucp_ep_rkey_unpack(link->endpoint, (const char *)packed + sizeof key->base,
                                 &key->rkey)
            : UCS_ERR_NO_MEMORY;
    if (status != UCS_OK) {
        free(key);
        return strata_ucx_refuse(why, "ucp_ep_rkey_unpack", status,
                                 "give every node the same UCX and UCX_TLS");
    }
    memcpy(&key->base, packed, sizeof key->base);
    return key;
}

void strata_ucx_key_close(struct strata_fabric_key *key)
{
    ucp_rkey_destroy(key->rkey);
    free(key);
}
