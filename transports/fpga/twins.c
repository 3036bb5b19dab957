/* The queue's mode is TARGET_ORDER, so the target does the waiting. */
#include "transports/fpga/twins.h"

#include "transports/fpga/card.h"

#include <stdlib.h>

/* The card works on one descriptor at a time, so both ports are busy only if pieces are short. */
#define SHORTEST_PIECE (16 * STRATA_KIB)
/* A quarter of the ring, so that a non-blocking transfer does not wait for room. */
enum { MOST_PIECES = 128 };

void strata_fpga_twins_open(struct fpga_twins *twins, const struct fpga_queue *queue, unsigned home)
{
    *twins = (struct fpga_twins){
        .queue = queue, .settled_era = strata_fpga_queue_era(queue), .home = home % 2};
    if (strata_fpga_card.has_twins)
        twins->unfollowed =
            strata_allocate((size_t)strata_fpga_card.job.node_count, sizeof *twins->unfollowed);
}

void strata_fpga_twins_close(struct fpga_twins *twins)
{
    free((void *)twins->unfollowed);
}

static unsigned choose_twin(struct fpga_twins *twins, unsigned freedoms)
{
    if (freedoms & FPGA_EITHER_TWIN) return twins->turn++ % 2;
    return (twins->home + (freedoms & FPGA_BATCH_TWIN ? twins->queue->batches : 0)) % 2;
}

static uint8_t choose_tag(struct fpga_twins *twins, uint64_t *own, uint64_t *other,
                          unsigned freedoms)
{
    uint64_t era = strata_fpga_queue_era(twins->queue);
    bool is_fenced = !(freedoms & FPGA_UNFENCED);
    if (is_fenced && *own < twins->settled_era) *own = era;
    if (*other < twins->settled_era || *other == era)
        return is_fenced ? STRATA_NIC_ORDER_RELAXED : STRATA_NIC_ORDER_UNORDERED;
    *other = 0;
    return STRATA_NIC_ORDER_STRICT;
}

void strata_fpga_twins_steer(struct fpga_twins *twins, union fpga_descriptor *descriptor,
                             unsigned freedoms)
{
    if (!twins->unfollowed) return;
    struct strata_nic_head *head = &descriptor->requests[0].head;
    int node = strata_fpga_node_behind(head->channel);
    if (!strata_fpga_card.nodes[node].has_twins) {
        /* One channel is in order anyway, and in this mode strict puts would not share frames. */
        head->op += STRATA_NIC_ORDER_RELAXED;
        return;
    }

    unsigned twin = choose_twin(twins, freedoms);
    head->channel += twin;
    /* A signal is always strict, so it follows the pieces on the other twin too. */
    if (head->op == STRATA_NIC_OP_PUT_SIGNAL || head->op == STRATA_NIC_OP_PUT_INLINE_SIGNAL)
        descriptor->requests[1].head.channel = head->channel;
    uint64_t *unfollowed = twins->unfollowed[node];
    head->op += choose_tag(twins, &unfollowed[twin], &unfollowed[1 - twin], freedoms);
}

static bool has_twin(uint16_t channel)
{
    return strata_fpga_card.nodes[strata_fpga_node_behind(channel)].has_twins;
}

uint16_t strata_fpga_twins_home(const struct fpga_twins *twins, uint16_t first)
{
    return (uint16_t)(first + (has_twin(first) ? twins->home : 0));
}

size_t strata_fpga_twins_piece(uint16_t channel, size_t size)
{
    if (!has_twin(channel)) return FPGA_LONGEST_PIECE;
    return strata_min(strata_align_up(size / MOST_PIECES + 1, SHORTEST_PIECE), FPGA_LONGEST_PIECE);
}
