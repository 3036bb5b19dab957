/* All-to-all. Every block has one receiver, so each member sends large blocks straight there. */
#include "collectives/steps.h"

static size_t span(size_t elements, ptrdiff_t stride, size_t width)
{
    return strata_product(strata_sum(strata_product(elements - 1, (size_t)stride), 1), width);
}

void strata_alltoall(struct shmem_team *team, void *dest, const void *source, ptrdiff_t dest_stride,
                     ptrdiff_t source_stride, size_t count, size_t width)
{
    if (count == 0) return;
    if (dest_stride < 1 || source_stride < 1)
        strata_fatal(team->routine, "the strides are %td and %td; both must be at least 1",
                     dest_stride, source_stride);
    size_t elements = strata_product(count, (size_t)team->group.size);
    const struct strata_operands operands =
        strata_operands(team, dest, span(elements, dest_stride, width), source,
                        span(elements, source_stride, width));
    const struct strata_blocks blocks = {dest_stride * (ptrdiff_t)width,
                                         source_stride * (ptrdiff_t)width, width, count};

    size_t total = elements * width, each = count * width;
    if (dest_stride == 1 && source_stride == 1 && strata_can_post(team, total)) {
        strata_tree_post(team, source, total);
        for (int rank = 0; rank < team->group.size; rank++)
            memcpy((char *)dest + (size_t)rank * each,
                   (const char *)strata_tree_posted(team, rank) + (size_t)team->rank * each, each);
        strata_publish_result(&operands, dest, total);
        return;
    }

    strata_meet_team(team, &operands);
    /* Each starts at itself, so that no member is everyone's first target. */
    for (int n = 0; n < team->group.size; n++) {
        int rank = (team->rank + n) % team->group.size;
        const char *block =
            (const char *)source + (size_t)rank * count * (size_t)blocks.source_stride;
        struct strata_route route = strata_member(
            team, rank, operands.dest, (size_t)team->rank * count * (size_t)blocks.dest_stride);
        if (dest_stride == 1 && source_stride == 1)
            strata_route_put(&route, block, each, STRATA_BY_QUIET);
        else
            strata_route_put_blocks(&route, block, &blocks);
    }
    strata_settle(team, &operands);
    strata_refresh_result(&operands, dest, span(elements, dest_stride, width));
}
