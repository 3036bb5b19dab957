/* A transfer is one descriptor, unless it is long enough for both twins or too long for a piece of
 * the bounce ring. Blocks lie packed in that ring. */
#include "transports/fpga/strided.h"

#include "transports/fpga/operations.h"
#include "transports/fpga/posting.h"
#include "transports/fpga/window.h"
#include "transports/shm/access.h"

struct transfer {
    bool is_put;
    const struct strata_target *target;
    char *local;
    ptrdiff_t local_stride, remote_stride;
    size_t size, count;
    bool overlaps; /* at the destination, where the last block must win */

    struct strata_nic_head head; /* these two name the first block */
    struct strata_fpga_memory memory;
    bool is_in_place;
};

static size_t magnitude(ptrdiff_t stride)
{
    return stride < 0 ? -(size_t)stride : (size_t)stride;
}

/* The bytes from the lowest block to the end of the highest, and the first block's place there. */
struct span {
    size_t size, first;
};

static struct span span_of(const struct transfer *transfer, ptrdiff_t stride)
{
    size_t reach = magnitude(stride) * (transfer->count - 1);
    return (struct span){reach + transfer->size, stride < 0 ? reach : 0};
}

static void aim(struct transfer *transfer)
{
    const struct span span = span_of(transfer, transfer->remote_stride);
    struct strata_target lowest = *transfer->target;
    lowest.offset -= span.first;
    transfer->head = strata_fpga_aim(&lowest, span.size);
    transfer->head.address += span.first;
}

static void find_local_side(struct transfer *transfer)
{
    /* A short copy takes less time than a round trip. */
    if (transfer->is_put && transfer->size * transfer->count <= FPGA_BOUNCE_PIECE &&
        !strata_fpga_is_on_card(transfer->local))
        return;
    const struct span span = span_of(transfer, transfer->local_stride);
    transfer->is_in_place =
        strata_fpga_find_registered(transfer->local - span.first, span.size, &transfer->memory);
    transfer->memory.address += span.first;
}

static void post_blocks(struct fpga_stream *stream, const struct transfer *transfer, size_t first,
                        size_t count)
{
    ptrdiff_t skipped = (ptrdiff_t)first * transfer->local_stride, step = (ptrdiff_t)transfer->size;
    struct fpga_request request = fpga_request_for(
        transfer->head, transfer->is_put ? STRATA_NIC_OP_PUT_STRIDED : STRATA_NIC_OP_GET_STRIDED,
        first * (size_t)transfer->remote_stride);
    if (transfer->is_in_place) {
        request.transfer.address = transfer->memory.address + (uint64_t)skipped;
        request.transfer.key = transfer->memory.key;
        step = transfer->local_stride;
        fpga_add_receipt(stream, &request, NULL, 0);
    } else if (transfer->is_put) {
        char *bounce =
            fpga_add_bounce(stream, &request, (struct fpga_claim){.size = count * transfer->size});
        strata_shm_copy_blocks(
            bounce, transfer->local + skipped,
            &(struct strata_blocks){step, transfer->local_stride, transfer->size, count});
    } else {
        fpga_add_bounce(stream, &request,
                        (struct fpga_claim){.dest = transfer->local + skipped,
                                            .size = count * transfer->size,
                                            .block_size = transfer->size,
                                            .dest_stride = transfer->local_stride});
    }
    request.transfer.length = (uint32_t)transfer->size;

    union fpga_descriptor descriptor = {
        .strided = {request,
                    {.local_stride = (uint64_t)step,
                     .remote_stride = (uint64_t)transfer->remote_stride,
                     .blocks = (uint32_t)count}}};
    unsigned freedoms =
        transfer->overlaps ? 0 : fpga_freedom_of(stream, transfer->size * transfer->count);
    fpga_post(stream, &descriptor, sizeof descriptor,
              freedoms | (transfer->is_put ? 0 : FPGA_UNFENCED));
}

/* For a single block, or ones so long that a descriptor each costs nothing. */
static void move_one_by_one(struct strata_channel *channel, const struct transfer *transfer)
{
    struct strata_target target = *transfer->target;
    for (size_t i = 0; i < transfer->count; i++, target.offset += (size_t)transfer->remote_stride) {
        char *local = transfer->local + (ptrdiff_t)i * transfer->local_stride;
        if (i > 0 && transfer->overlaps) strata_fpga_fence(channel);
        if (transfer->is_put)
            strata_fpga_put(channel, &target, local, transfer->size, STRATA_ON_RETURN);
        else
            strata_fpga_get(channel, &target, local, transfer->size, STRATA_ON_RETURN);
    }
}

static void move(struct strata_channel *channel, struct transfer *transfer)
{
    find_local_side(transfer);
    if (transfer->count == 1 ||
        transfer->size > (transfer->is_in_place ? FPGA_LONGEST_PIECE : FPGA_BOUNCE_PIECE)) {
        move_one_by_one(channel, transfer);
        return;
    }
    aim(transfer);
    size_t piece =
        strata_fpga_twins_piece(transfer->head.channel, transfer->size * transfer->count);
    if (!transfer->is_in_place) piece = strata_min(piece, FPGA_BOUNCE_PIECE);
    size_t most = strata_min(strata_max(piece / transfer->size, 1), STRATA_NIC_STRIDED_BLOCKS);

    const struct span span = span_of(transfer, transfer->remote_stride);
    struct strata_nic_head lowest = transfer->head;
    lowest.address -= span.first;
    struct fpga_stream *stream = fpga_enter(channel);
    if (!transfer->is_put) fpga_follow_writes(stream, lowest, span.size);
    uint64_t first_ticket = stream->ledger.next;
    for (size_t first = 0; first < transfer->count; first += most)
        post_blocks(stream, transfer, first, strata_min(transfer->count - first, most));
    if (transfer->is_put) fpga_note_write(&stream->puts, &stream->queue, lowest, span.size);
    if (transfer->is_in_place || !transfer->is_put)
        strata_fpga_ledger_await(&stream->ledger, first_ticket);
    fpga_leave(stream);
}

void strata_fpga_put_blocks(struct strata_channel *channel, const struct strata_target *target,
                            const char *source, const struct strata_blocks *blocks)
{
    if (blocks->size == 0 || blocks->count == 0) return;
    move(channel, &(struct transfer){.is_put = true,
                                     .target = target,
                                     .local = (char *)source,
                                     .local_stride = blocks->source_stride,
                                     .remote_stride = blocks->dest_stride,
                                     .size = blocks->size,
                                     .count = blocks->count,
                                     .overlaps = magnitude(blocks->dest_stride) < blocks->size});
}

void strata_fpga_get_blocks(struct strata_channel *channel, const struct strata_target *target,
                            char *dest, const struct strata_blocks *blocks)
{
    if (blocks->size == 0 || blocks->count == 0) return;
    move(channel, &(struct transfer){.target = target,
                                     .local = dest,
                                     .local_stride = blocks->dest_stride,
                                     .remote_stride = blocks->source_stride,
                                     .size = blocks->size,
                                     .count = blocks->count,
                                     .overlaps = magnitude(blocks->dest_stride) < blocks->size});
}
