/* The relay's windows. A key is a number that this PE never gives out again, followed by the
 * fabric's own key where operations are offloaded. */
#ifndef STRATA_TRANSPORTS_RELAY_WINDOW_H
#define STRATA_TRANSPORTS_RELAY_WINDOW_H

#include "transports/relay/state.h"

struct strata_window {
    char *base;
    size_t size;
    uint32_t number;
    struct strata_fabric_memory *memory;
    void *key;
    size_t key_size;

    /* By PE. */
    uint32_t *peer_numbers;
    struct relay_blob *peer_keys;
    struct strata_fabric_key **opened_keys[RELAY_PORTS];
};

struct strata_window *strata_relay_window_open(void *base, size_t size, struct strata_reason *why);
const void *strata_relay_window_key(struct strata_window *window, size_t *size);
void strata_relay_window_add_peer(struct strata_window *window, int pe, const void *key,
                                  size_t size);
void strata_relay_window_close(struct strata_window *window);

/* NULL unless the bytes lie in an open window. Needs the main port's lock. */
char *strata_relay_window_memory(uint32_t number, uint64_t offset, size_t size);

/* Needs the port's lock. */
struct strata_fabric_remote strata_relay_window_remote(struct relay_port *port,
                                                       const struct strata_target *target);

/* A buffer of the caller's, with its registration if it is symmetric. */
struct strata_fabric_buffer strata_relay_buffer(const void *data, size_t size);

#endif
