/* Routing: from a symmetric address and a PE to mapped memory, or to a transport. */
#ifndef STRATA_CORE_ROUTE_H
#define STRATA_CORE_ROUTE_H

#include "core/job.h"
#include "transports/region.h"
#include "transports/shm/access.h"

/* The fast path. These find the target's address in this process. They fail where the operation
 * needs a closer look: it is for another node, near a region's end, watched by a tool, or wrong. */
STRATA_INLINE bool strata_route_scalar(const void *address, int pe, bool atomic, char **mapped)
{
    const struct strata_region *region = strata_region_of(strata_lookup_candidate(address));
    size_t offset = strata_extent_offset(&region->extent, address);
    if (strata_unlikely(offset >= region->scalar_limit)) return false;
    unsigned index = (unsigned)pe - (unsigned)region->first_pe;
    if (strata_unlikely(index >= (atomic ? region->atomic_span : region->span))) return false;
    char *slice = region->slices[index];
    if (strata_unlikely(!slice)) return false;
    *mapped = slice + offset;
    return true;
}

STRATA_INLINE bool strata_route_bytes(const void *address, size_t size, int pe, char **mapped)
{
    const struct strata_region *region = strata_region_of(strata_lookup_candidate(address));
    size_t offset = strata_extent_offset(&region->extent, address);
    if (strata_unlikely(offset >= region->scalar_limit)) return false;
    char *slice = strata_region_slice(region, pe);
    if (strata_unlikely(!slice || size > region->extent.size - offset)) return false;
    *mapped = slice + offset;
    return true;
}

/* The local side of a transfer may be any memory. Where it is symmetric, it must fit its slice. */
STRATA_INLINE bool strata_route_local(const void *address, size_t size)
{
    if (strata_unlikely(!address)) return false;
    if (strata_lookup_is_beyond(address)) return true;
    const struct strata_region *region = strata_region_of(strata_lookup_candidate(address));
    size_t offset = strata_extent_offset(&region->extent, address);
    return offset >= region->extent.size ||
           (size <= region->extent.size - offset && strata_region_slice(region, strata_job.pe));
}

/* A symmetric object. One with no region is a constant of the program, at the address `offset`. */
struct strata_place {
    struct strata_region *region;
    size_t offset;
};

enum strata_access { STRATA_READ, STRATA_WRITE };

static inline struct strata_place strata_place_plus(struct strata_place place, size_t offset)
{
    return (struct strata_place){place.region, place.offset + offset};
}

/* Fatal unless the bytes are symmetric; the others also unless this PE owns a slice. */
struct strata_place strata_locate(const char *routine, const void *address, size_t size,
                                  enum strata_access access);
struct strata_place strata_locate_own_slowly(const char *routine, const void *address, size_t size,
                                             enum strata_access access);

STRATA_INLINE struct strata_place strata_locate_own(const char *routine, const void *address,
                                                    size_t size, enum strata_access access)
{
    char *mapped;
    if (strata_unlikely(strata_job.state != STRATA_RUNNING ||
                        !strata_route_bytes(address, size, strata_job.pe, &mapped)))
        return strata_locate_own_slowly(routine, address, size, access);
    struct strata_region *region = strata_region_of(strata_lookup_candidate(address));
    return (struct strata_place){region, strata_extent_offset(&region->extent, address)};
}

/* A symmetric object on one PE, and the way there. */
struct strata_route {
    struct strata_place place;
    int pe;
    char *mapped; /* NULL where plain loads and stores do not reach it */
    struct strata_channel *channel;
};

static inline struct strata_route strata_route_plus(struct strata_route route, ptrdiff_t offset)
{
    route.place.offset += (size_t)offset;
    if (route.mapped) route.mapped += offset;
    return route;
}

/* Fatal if `pe`, a world number, owns no slice. Uses the default context's channel. */
struct strata_route strata_route_to(const char *routine, struct strata_place place, int pe);

void strata_route_put(const struct strata_route *route, const void *source, size_t size,
                      enum strata_completion completion);
void strata_route_get(const struct strata_route *route, void *dest, size_t size,
                      enum strata_completion completion);
void strata_route_atomic(const struct strata_route *route, struct strata_atomic atomic,
                         void *result, enum strata_completion completion);
void strata_route_put_signal(const struct strata_route *route, const void *source, size_t size,
                             const struct strata_route *signal_route, struct strata_atomic signal,
                             enum strata_completion completion);

/* The route leads to the first block. Both complete on return. */
void strata_route_put_blocks(const struct strata_route *route, const char *source,
                             const struct strata_blocks *blocks);
void strata_route_get_blocks(const struct strata_route *route, char *dest,
                             const struct strata_blocks *blocks);

/* NULL unless `pe`, any number, has the object in memory that this process maps. */
void *strata_route_pointer(const void *address, int pe);
bool strata_route_exists(const void *address, int pe);

#endif
