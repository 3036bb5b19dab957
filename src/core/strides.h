/* The shape of a strided transfer. */
#ifndef STRATA_CORE_STRIDES_H
#define STRATA_CORE_STRIDES_H

#include "spaces/lookup.h"

/* Strides and block lengths are in elements of `width` bytes. */
struct strata_strides {
    ptrdiff_t dest;
    ptrdiff_t source;
    size_t block_length;
    size_t block_count;
    size_t width;
};

static inline size_t strata_strides_payload(const struct strata_strides *strides)
{
    return strata_product(strata_product(strides->block_length, strides->width),
                          strides->block_count);
}

/* One side, from its lowest block to the end of its highest. Older programs pass strides below 1,
 * which do no harm. */
static inline struct strata_extent strata_strides_span(const struct strata_strides *strides,
                                                       const void *first, ptrdiff_t stride)
{
    if (strides->block_length == 0 || strides->block_count == 0)
        return (struct strata_extent){NULL, 0};
    size_t step = strata_product(stride < 0 ? -(size_t)stride : (size_t)stride, strides->width);
    size_t reach = strata_product(step, strides->block_count - 1);
    return (struct strata_extent){
        (char *)((uintptr_t)first - (stride < 0 ? reach : 0)),
        strata_sum(reach, strata_product(strides->block_length, strides->width))};
}

#endif
