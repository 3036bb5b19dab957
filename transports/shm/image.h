/* Where the executable's data lies. */
#ifndef STRATA_TRANSPORTS_SHM_IMAGE_H
#define STRATA_TRANSPORTS_SHM_IMAGE_H

#include "spaces/lookup.h"

enum { STRATA_IMAGE_SEGMENTS = 8 };

struct strata_image {
    struct strata_extent data; /* whole pages, from the first writable one to the last */
    struct strata_image_segment {
        struct strata_extent pages;
        bool is_writable;   /* the larger code models put constants between writable segments */
        size_t initialised; /* the bytes after these start as zero */
    } segments[STRATA_IMAGE_SEGMENTS];
    int segment_count;
    struct strata_extent whole;
    uint64_t layout; /* equal where a variable has the same offset in `data` */
};

const struct strata_image *strata_image(void);

/* Read-only data is the same on every PE, so reading it needs no peer. */
bool strata_image_is_constant(const void *address, size_t size);

#endif
