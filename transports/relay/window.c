/* The table of this PE's open windows, and the keys of other PEs'. */
#include "transports/relay/window.h"

#include "transports/region.h"
#include "transports/relay/link.h"

#include <stdlib.h>
#include <string.h>

/* More than a PE's spaces, partitions and own regions together. */
enum { TABLE_SIZE = 2048 };

static struct strata_window *table[TABLE_SIZE];
static uint32_t last_number;

static bool expose(struct strata_window *window, struct strata_reason *why)
{
    const void *fabric_key = NULL;
    size_t fabric_key_size = 0;
    if (strata_relay.offloads_rma) {
        window->memory = strata_relay.fabric->memory_open(window->base, window->size, true, why);
        if (!window->memory) return false;
        fabric_key = strata_relay.fabric->memory_key(window->memory, &fabric_key_size);
    }
    do
        window->number = ++last_number;
    while (table[window->number % TABLE_SIZE]);
    table[window->number % TABLE_SIZE] = window;

    window->key_size = sizeof window->number + fabric_key_size;
    window->key =
        memcpy(strata_allocate(window->key_size, 1), &window->number, sizeof window->number);
    if (fabric_key)
        memcpy((char *)window->key + sizeof window->number, fabric_key, fabric_key_size);
    return true;
}

struct strata_window *strata_relay_window_open(void *base, size_t size, struct strata_reason *why)
{
    struct strata_window *window = strata_allocate(1, sizeof *window);
    window->base = base;
    window->size = size;
    pthread_mutex_lock(&RELAY_MAIN_PORT->lock);
    bool opened = !base || expose(window, why);
    pthread_mutex_unlock(&RELAY_MAIN_PORT->lock);
    if (!opened) {
        free(window);
        return NULL;
    }
    size_t pe_count = (size_t)strata_relay.job.pe_count;
    window->peer_numbers = strata_allocate(pe_count, sizeof *window->peer_numbers);
    if (strata_relay.offloads_rma)
        window->peer_keys = strata_allocate(pe_count, sizeof *window->peer_keys);
    return window;
}

const void *strata_relay_window_key(struct strata_window *window, size_t *size)
{
    *size = window->key_size;
    return window->key;
}

void strata_relay_window_add_peer(struct strata_window *window, int pe, const void *key,
                                  size_t size)
{
    memcpy(&window->peer_numbers[pe], key, sizeof(uint32_t));
    if (window->peer_keys)
        window->peer_keys[pe] =
            relay_blob_of((const char *)key + sizeof(uint32_t), size - sizeof(uint32_t));
}

static void close_keys(struct relay_port *port, struct strata_fabric_key **keys)
{
    pthread_mutex_lock(&port->lock);
    for (int pe = 0; pe < strata_relay.job.pe_count; pe++)
        if (keys[pe]) strata_relay.fabric->key_close(keys[pe]);
    pthread_mutex_unlock(&port->lock);
    free((void *)keys);
}

void strata_relay_window_close(struct strata_window *window)
{
    for (int port = 0; port < RELAY_PORTS; port++)
        if (window->opened_keys[port])
            close_keys(&strata_relay.ports[port], window->opened_keys[port]);
    pthread_mutex_lock(&RELAY_MAIN_PORT->lock);
    if (window->base) table[window->number % TABLE_SIZE] = NULL;
    if (window->memory) strata_relay.fabric->memory_close(window->memory);
    pthread_mutex_unlock(&RELAY_MAIN_PORT->lock);

    for (int pe = 0; window->peer_keys && pe < strata_relay.job.pe_count; pe++)
        free(window->peer_keys[pe].data);
    free(window->peer_keys);
    free(window->peer_numbers);
    free(window->key);
    free(window);
}

char *strata_relay_window_memory(uint32_t number, uint64_t offset, size_t size)
{
    const struct strata_window *window = table[number % TABLE_SIZE];
    if (!window || window->number != number || offset > window->size ||
        size > window->size - offset)
        return NULL;
    return window->base + offset;
}

struct strata_fabric_remote strata_relay_window_remote(struct relay_port *port,
                                                       const struct strata_target *target)
{
    struct strata_fabric_link *link = strata_link_connection(strata_link_find(port, target->pe, 0));
    struct strata_fabric_key ***keys = &target->window->opened_keys[port->number];
    if (!*keys)
        *keys =
            strata_allocate((size_t)strata_relay.job.pe_count, sizeof(struct strata_fabric_key *));
    struct strata_fabric_key **key = &(*keys)[target->pe];
    if (!*key) {
        const struct relay_blob *packed = &target->window->peer_keys[target->pe];
        struct strata_reason why;
        *key = strata_relay.fabric->key_open(link, packed->data, packed->size, &why);
        if (!*key) strata_fatal(NULL, "PE %d's memory cannot be reached: %s", target->pe, why.text);
    }
    return (struct strata_fabric_remote){link, *key, target->offset};
}

struct strata_fabric_buffer strata_relay_buffer(const void *data, size_t size)
{
    const struct strata_region *region = strata_region_of(strata_lookup(data));
    bool is_inside = region && region->window &&
                     size <= region->extent.size - strata_extent_offset(&region->extent, data);
    return (struct strata_fabric_buffer){(void *)data, size,
                                         is_inside ? region->window->memory : NULL};
}
