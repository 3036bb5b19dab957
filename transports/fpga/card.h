/* The card that this PE uses, and its channels to the job's nodes. */
#ifndef STRATA_TRANSPORTS_FPGA_CARD_H
#define STRATA_TRANSPORTS_FPGA_CARD_H

#include "transports/fpga/device.h"
#include "transports/transport.h"

struct strata_fpga_node {
    int first_pe;
    char host[64];
    uint16_t channel; /* that leads there */
    bool has_twins;   /* the next does too, by the other port */
};

struct strata_fpga_card {
    struct strata_fpga_device *device;
    bool is_simulated;
    struct strata_transport_job job;
    int own_node;
    int node_pes;                   /* how many share the card */
    struct strata_fpga_node *nodes; /* by node */
    unsigned options;               /* those that every card of the job has */
    bool has_twins;                 /* two channels are reserved for each node */
    bool has_mapped_memory;         /* of the card's own, at some time */
};
extern struct strata_fpga_card strata_fpga_card STRATA_HIDDEN;

static inline int strata_fpga_node_of(int pe)
{
    return strata_fpga_card.job.node_of ? strata_fpga_card.job.node_of[pe] : 0;
}

static inline uint16_t strata_fpga_channel_to(int pe)
{
    return strata_fpga_card.nodes[strata_fpga_node_of(pe)].channel;
}

/* For a channel that is not the job's, this is no node's number. */
static inline int strata_fpga_node_behind(unsigned channel)
{
    unsigned index = (uint16_t)(channel - strata_fpga_card.nodes[0].channel);
    return (int)(strata_fpga_card.has_twins ? index / 2 : index);
}

/* Of this PE's own card. */
static inline bool strata_fpga_card_has(unsigned options)
{
    return (strata_fpga_card.device->info.options & options) == options;
}

bool strata_fpga_register(void *base, size_t size, unsigned rights,
                          struct strata_fpga_memory *memory, struct strata_reason *why);
void strata_fpga_deregister(const struct strata_fpga_memory *memory, size_t size);

/* Words a device's refusal of `what`, a plural such as "queues", that would pin `size` bytes. */
bool strata_fpga_refuse(struct strata_reason *why, int error, const char *what, size_t size);

void strata_fpga_fill_randomly(void *bytes, size_t size);

#endif
