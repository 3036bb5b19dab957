/* Registers slices, and checks targets against what their owners registered. */
#include "transports/fpga/window.h"

#include "transports/fpga/card.h"
#include "transports/fpga/card_memory.h"
#include "transports/region.h"

#include <stdlib.h>
#include <string.h>

enum {
    ALL_RIGHTS = STRATA_NIC_RIGHT_LOCAL_READ | STRATA_NIC_RIGHT_LOCAL_WRITE |
                 STRATA_NIC_RIGHT_REMOTE_READ | STRATA_NIC_RIGHT_REMOTE_WRITE |
                 STRATA_NIC_RIGHT_REMOTE_ATOMIC
};

struct slice {
    struct strata_fpga_memory memory;
    uint64_t size; /* 0 where there is none */
};

struct fpga_window {
    char *base;
    size_t pinned; /* bytes of host memory */
    struct slice own;
    struct slice slices[]; /* by PE */
};

static struct fpga_window *opened(struct strata_window *window)
{
    return (struct fpga_window *)window;
}

static struct strata_window *new_window(void *base, struct slice own, size_t pinned)
{
    struct fpga_window *window = strata_allocate(
        1, sizeof *window + (size_t)strata_fpga_card.job.pe_count * sizeof(struct slice));
    *window = (struct fpga_window){.base = base, .pinned = pinned, .own = own};
    return (struct strata_window *)window;
}

struct strata_window *strata_fpga_window_open(void *base, size_t size, struct strata_reason *why)
{
    struct slice own = {.size = base ? size : 0};
    if (own.size != 0 && !strata_fpga_register(base, size, ALL_RIGHTS, &own.memory, why))
        return NULL;
    return new_window(base, own, own.size);
}

struct strata_window *strata_fpga_window_allocate(void *base, size_t size, uint64_t *name,
                                                  struct strata_reason *why)
{
    struct slice own = {.size = size};
    if (!strata_fpga_memory_take(base, size, ALL_RIGHTS, &own.memory, why)) return NULL;
    *name = own.memory.key;
    return new_window(base, own, 0);
}

const void *strata_fpga_window_key(struct strata_window *window, size_t *size)
{
    *size = sizeof(struct slice);
    return &opened(window)->own;
}

void strata_fpga_window_add_peer(struct strata_window *window, int pe, const void *key, size_t size)
{
    memcpy(&opened(window)->slices[pe], key, strata_min(size, sizeof(struct slice)));
}

void strata_fpga_window_close(struct strata_window *window)
{
    const struct slice *own = &opened(window)->own;
    if (own->size != 0) strata_fpga_deregister(&own->memory, opened(window)->pinned);
    free(window);
}

static bool holds(const struct slice *slice, size_t offset, size_t size)
{
    return offset < slice->size && size <= slice->size - offset;
}

struct strata_nic_head strata_fpga_aim(const struct strata_target *target, size_t size)
{
    const struct slice *slice = &opened(target->window)->slices[target->pe];
    if (strata_unlikely(!holds(slice, target->offset, size)))
        strata_fatal(NULL,
                     "%zu bytes at offset %zu lie outside the %zu that PE %d has registered; "
                     "target memory that it owns",
                     size, target->offset, (size_t)slice->size, target->pe);
    return (struct strata_nic_head){.channel = strata_fpga_channel_to(target->pe),
                                    .key = slice->memory.key,
                                    .address = slice->memory.address + target->offset};
}

bool strata_fpga_is_on_card(const void *address)
{
    const struct strata_region *region = strata_region_of(strata_lookup(address));
    return region && region->is_on_card;
}

bool strata_fpga_find_registered(const void *address, size_t size,
                                 struct strata_fpga_memory *memory)
{
    const struct strata_region *region = strata_region_of(strata_lookup(address));
    if (!region || !region->window) return false;
    const struct fpga_window *window = opened(region->window);
    size_t offset = (uintptr_t)address - (uintptr_t)window->base;
    *memory = window->own.memory;
    memory->address += offset;
    return holds(&window->own, offset, size);
}
