/* Strided copies, with a loop of its own for each common block size. */
#include "transports/shm/access.h"

STRATA_INLINE void copy_each(char *dest, const char *source, struct strata_blocks blocks,
                             size_t size)
{
#pragma GCC unroll 4
    for (size_t i = 0; i < blocks.count; i++) {
        char *to = dest + (ptrdiff_t)i * blocks.dest_stride;
        const char *from = source + (ptrdiff_t)i * blocks.source_stride;
        if (size < STRATA_LONG_COPY)
            memmove(to, from, size);
        else
            strata_copy_long(to, from, size);
    }
}

void strata_shm_copy_blocks(char *dest, const char *source, const struct strata_blocks *blocks)
{
    switch (blocks->size) {
    case 1:
        copy_each(dest, source, *blocks, 1);
        break;
    case 2:
        copy_each(dest, source, *blocks, 2);
        break;
    case 4:
        copy_each(dest, source, *blocks, 4);
        break;
    case 8:
        copy_each(dest, source, *blocks, 8);
        break;
    case 16:
        copy_each(dest, source, *blocks, 16);
        break;
    default:
        copy_each(dest, source, *blocks, blocks->size);
    }
}
