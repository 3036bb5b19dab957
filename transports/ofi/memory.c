/* Registers memory, and turns registrations into keys that can travel and back. */
#include "transports/ofi/memory.h"

#include "transports/ofi/port.h"

#include <errno.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <sys/random.h>

#define REMOTE_ACCESS (FI_REMOTE_READ | FI_REMOTE_WRITE)

/* The keys that we choose are start + n * step. With both secret a stranger can only guess, and
 * with an odd step none comes twice, however narrow the provider's keys are. */
static struct {
    pthread_once_t once;
    int error;
    uint64_t start_and_step[2];
    _Atomic uint64_t used;
} keys = {.once = PTHREAD_ONCE_INIT};

static void seed_keys(void)
{
    ssize_t got;
    do
        got = getrandom(keys.start_and_step, sizeof(keys.start_and_step), 0);
    while (got < 0 && errno == EINTR);
    if (got < 0) keys.error = -errno;
}

static int choose_key(uint64_t *key)
{
    pthread_once(&keys.once, seed_keys);
    if (keys.error != 0) return keys.error;
    size_t size = strata_ofi.info->domain_attr->mr_key_size;
    uint64_t largest = size > 0 && size < 8 ? (UINT64_C(1) << (8 * size)) - 1 : UINT64_MAX;
    do {
        uint64_t n = atomic_fetch_add_explicit(&keys.used, 1, memory_order_relaxed);
        if (n > largest) return -FI_ENOSPC;
        *key = (keys.start_and_step[0] + n * (keys.start_and_step[1] | 1)) & largest;
    } while (*key == FI_KEY_NOTAVAIL);
    return 0;
}

int strata_ofi_register(void *base, size_t size, uint64_t access, struct fid_ep *endpoint,
                        struct fid_mr **mr)
{
    bool is_our_choice = !(strata_ofi.mr_mode & FI_MR_PROV_KEY);
    struct fid_mr *opened = NULL;
    int code;
    do {
        uint64_t key = 0;
        if (is_our_choice && (code = choose_key(&key)) != 0) return code;
        code = fi_mr_reg(strata_ofi.domain, base, size, access, 0, key, 0, &opened, NULL);
    } while (is_our_choice && code == -FI_ENOKEY); /* the provider has taken it for itself */
    if (code != 0) return code;

    if (strata_ofi.mr_mode & FI_MR_ENDPOINT) {
        code = fi_mr_bind(opened, &endpoint->fid, 0);
        if (code == 0) code = fi_mr_enable(opened);
    }
    if (code == 0)
        *mr = opened;
    else
        fi_close(&opened->fid);
    return code;
}

static int export_key(struct strata_fabric_memory *memory, void *address, size_t room)
{
    uint64_t base = (uintptr_t)address;
    unsigned char *after_base = memory->key + sizeof(base);
    size_t size = room;
    if (strata_ofi.mr_mode & FI_MR_RAW) {
        int code = fi_mr_raw_attr(memory->mr, &base, after_base, &size, 0);
        if (code != 0) return code;
    } else {
        uint64_t value = fi_mr_key(memory->mr);
        if (value == FI_KEY_NOTAVAIL) return -FI_ENOKEY;
        size = sizeof(value);
        memcpy(after_base, &value, size);
    }
    /* A raw key's base is the provider's to give, and is needed to map the key. */
    if (!(strata_ofi.mr_mode & (FI_MR_VIRT_ADDR | FI_MR_RAW))) base = 0;
    memcpy(memory->key, &base, sizeof(base));
    memory->key_size = sizeof(base) + size;
    return 0;
}

struct strata_fabric_memory *strata_ofi_memory_open_on(struct fid_ep *endpoint, void *base,
                                                       size_t size, uint64_t access,
                                                       struct strata_reason *why)
{
    size_t room = strata_max(strata_ofi.info->domain_attr->mr_key_size, sizeof(uint64_t));
    struct strata_fabric_memory *memory = calloc(1, sizeof(*memory) + sizeof(uint64_t) + room);
    if (memory == NULL) {
        strata_ofi_refuse(why, "out of memory; free some");
        return NULL;
    }
    bool is_bound = (strata_ofi.mr_mode & FI_MR_ENDPOINT) != 0;
    bool is_of_use = (access & REMOTE_ACCESS) || (strata_ofi.mr_mode & FI_MR_LOCAL);
    if (!is_of_use || (is_bound && endpoint == NULL)) return memory;

    int code = strata_ofi_register(base, size, access, endpoint, &memory->mr);
    if (code == 0 && (access & REMOTE_ACCESS)) code = export_key(memory, base, room);
    if (code != 0) {
        strata_ofi_check(code, "register memory", why);
        strata_ofi_memory_close(memory);
        return NULL;
    }
    memory->endpoint = is_bound ? endpoint : NULL;
    memory->descriptor = fi_mr_desc(memory->mr);
    return memory;
}

struct strata_fabric_memory *strata_ofi_memory_open(void *base, size_t size, bool is_target,
                                                    struct strata_reason *why)
{
    /* We are not told which ports will use local memory, so it cannot be bound to one. */
    if (!is_target || !strata_ofi.has_rma)
        return strata_ofi_memory_open_on(NULL, base, size, STRATA_OFI_LOCAL_ACCESS, why);
    return strata_ofi_memory_open_on(strata_ofi.main_port->endpoint, base, size,
                                     STRATA_OFI_LOCAL_ACCESS | REMOTE_ACCESS, why);
}

void strata_ofi_memory_close(struct strata_fabric_memory *memory)
{
    if (memory != NULL && memory->mr != NULL) fi_close(&memory->mr->fid);
    free(memory);
}

const void *strata_ofi_memory_key(struct strata_fabric_memory *memory, size_t *size)
{
    *size = memory->key_size;
    return memory->key;
}

struct strata_fabric_key *strata_ofi_key_open(struct strata_fabric_link *link, const void *bytes,
                                              size_t size, struct strata_reason *why)
{
    struct strata_fabric_key key;
    bool is_raw = (strata_ofi.mr_mode & FI_MR_RAW) != 0;
    if (is_raw ? size <= sizeof(key.base) : size != sizeof(key)) {
        strata_ofi_refuse(why, "PE %d sent a key of another kind; use one libfabric on every node",
                          link->pe);
        return NULL;
    }
    struct strata_fabric_key *opened = malloc(sizeof(*opened));
    if (opened == NULL) {
        strata_ofi_refuse(why, "out of memory; free some");
        return NULL;
    }

    memcpy(&key.base, bytes, sizeof(key.base));
    uint8_t *after_base = (uint8_t *)bytes + sizeof(key.base);
    if (!is_raw) {
        memcpy(&key.value, after_base, sizeof(key.value));
    } else if (!strata_ofi_check(fi_mr_map_raw(strata_ofi.domain, key.base, after_base,
                                               size - sizeof(key.base), &key.value, 0),
                                 "map a key", why)) {
        free(opened);
        return NULL;
    }
    if (!(strata_ofi.mr_mode & FI_MR_VIRT_ADDR)) key.base = 0;
    *opened = key;
    return opened;
}

void strata_ofi_key_close(struct strata_fabric_key *key)
{
    if (key != NULL && (strata_ofi.mr_mode & FI_MR_RAW))
        fi_mr_unmap_key(strata_ofi.domain, key->value);
    free(key);
}
