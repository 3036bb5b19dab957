/* A window is a registered slice, and the keys to the slices of other PEs. */
#ifndef STRATA_TRANSPORTS_FPGA_WINDOW_H
#define STRATA_TRANSPORTS_FPGA_WINDOW_H

#include "transports/fpga/device.h"
#include "transports/transport.h"

struct strata_window *strata_fpga_window_open(void *base, size_t size, struct strata_reason *why);
struct strata_window *strata_fpga_window_allocate(void *base, size_t size, uint64_t *name,
                                                  struct strata_reason *why);
const void *strata_fpga_window_key(struct strata_window *window, size_t *size);
void strata_fpga_window_add_peer(struct strata_window *window, int pe, const void *key,
                                 size_t size);
void strata_fpga_window_close(struct strata_window *window);

/* The channel, key and address of `size` bytes at the target. A refusal by the peer would fail a
 * channel that the whole node shares, so a range that it would refuse is fatal here. */
struct strata_nic_head strata_fpga_aim(const struct strata_target *target, size_t size);

/* The CPU takes a round trip for each load from such memory, so it is not worth copying. */
bool strata_fpga_is_on_card(const void *address);

/* Returns whether these bytes of this PE are registered, and if so, how the card names them. */
bool strata_fpga_find_registered(const void *address, size_t size,
                                 struct strata_fpga_memory *memory);

#endif
