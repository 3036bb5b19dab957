/* The card's own memory: how much there is, and taking and mapping blocks of it. */
#ifndef STRATA_TRANSPORTS_FPGA_CARD_MEMORY_H
#define STRATA_TRANSPORTS_FPGA_CARD_MEMORY_H

#include "transports/fpga/device.h"

/* These three are for the job's card. */
bool strata_fpga_memory_available(size_t *bytes, struct strata_reason *why);
/* A registered block of zeros, mapped at `base`. strata_fpga_deregister frees it. */
bool strata_fpga_memory_take(void *base, size_t size, unsigned rights,
                             struct strata_fpga_memory *memory, struct strata_reason *why);
/* Maps the block that has this key, which any PE of the node may have taken. */
bool strata_fpga_memory_map(uint64_t key, void *address, size_t size, struct strata_reason *why);

/* What a job would find: on the card that this process has open, or else the machine's first, or
 * else a simulated one. */
struct strata_fpga_memory_outlook {
    char card[48]; /* empty for a card that is yet to be simulated */
    struct strata_fpga_memory_use use;
    struct strata_reason absence; /* where `use.bytes` is 0 */
};
struct strata_fpga_memory_outlook strata_fpga_memory_outlook(void);

#endif
