/* Checks an operation's target and sends it by the path that belongs to that memory. */
#include "core/route.h"

#include "core/context.h"
#include "core/incoherent.h"
#include "transports/shm/image.h"

#include <stdlib.h>

#define STAGING_BYTES STRATA_MIB

static const char *noun_for(const struct strata_region *region)
{
    return region->space ? "space" : "program's global data";
}

struct strata_place strata_locate(const char *routine, const void *address, size_t size,
                                  enum strata_access access)
{
    strata_job_require(routine);
    struct strata_region *region = strata_region_of(strata_lookup(address));
    if (!region) {
        if (access == STRATA_READ && strata_image_is_constant(address, size))
            return (struct strata_place){NULL, (uintptr_t)address};
        strata_fatal(routine,
                     "address %p is not symmetric; use a writable global or static variable of the "
                     "program, or memory from shmem_malloc or a live space",
                     address);
    }
    size_t offset = strata_extent_offset(&region->extent, address);
    if (size > region->extent.size - offset)
        strata_fatal(routine,
                     "%s%zu bytes at %p run past the end of the %s, which is %zu bytes further on; "
                     "check the address and the count",
                     size == SIZE_MAX ? "more than " : "", size, address, noun_for(region),
                     region->extent.size - offset);
    return (struct strata_place){region, offset};
}

struct strata_place strata_locate_own_slowly(const char *routine, const void *address, size_t size,
                                             enum strata_access access)
{
    struct strata_place place = strata_locate(routine, address, size, access);
    if (place.region && !strata_region_is_owner(place.region, strata_job.pe))
        strata_fatal(routine,
                     "this PE is attached to the space of address %p and owns no slice of it; use "
                     "the address only as a remote operand",
                     address);
    return place;
}

struct strata_route strata_route_to(const char *routine, struct strata_place place, int pe)
{
    struct strata_route route = {place, pe, NULL, strata_default_ctx.channel};
    if (!place.region) {
        route.mapped = (char *)place.offset;
        return route;
    }
    if (!strata_region_is_owner(place.region, pe))
        strata_fatal(routine,
                     "PE %d owns no slice of the space of address %p; target a member of the "
                     "space's team, by its number in the context's team",
                     pe, (void *)(place.region->extent.base + place.offset));
    char *slice = strata_region_slice(place.region, pe);
    if (slice) route.mapped = slice + place.offset;
    return route;
}

static struct strata_target target_of(const struct strata_route *route)
{
    return (struct strata_target){route->place.region->window, route->place.offset, route->pe};
}

static void refresh_source(const char *source, const struct strata_blocks *blocks)
{
    for (size_t i = 0; i < blocks->count; i++)
        strata_lines_invalidate(source + (ptrdiff_t)i * blocks->source_stride, blocks->size);
}

/* A get into incoherent memory is a get into private memory, and then a put to this PE. */
static void get_staged(const struct strata_route *route, char *dest, size_t size)
{
    struct strata_region *region = strata_region_of(strata_lookup(dest));
    struct strata_place own = {region, strata_extent_offset(&region->extent, dest)};
    char *staging = strata_allocate(1, strata_min(size, STAGING_BYTES));
    for (size_t done = 0; done < size; done += STAGING_BYTES) {
        size_t piece = strata_min(size - done, STAGING_BYTES);
        struct strata_route from = strata_route_plus(*route, (ptrdiff_t)done);
        struct strata_route to = strata_route_to(NULL, strata_place_plus(own, done), strata_job.pe);
        strata_route_get(&from, staging, piece, STRATA_ON_RETURN);
        strata_route_put(&to, staging, piece, STRATA_ON_RETURN);
    }
    /* A flat space's home may have written the edges, behind this host's copy of those lines. */
    if (region->is_flat) strata_lines_invalidate(dest, size);
    free(staging);
}

void strata_route_put(const struct strata_route *route, const void *source, size_t size,
                      enum strata_completion completion)
{
    if (size == 0) return;
    if (strata_is_incoherent(source)) strata_lines_invalidate(source, size);
    if (route->mapped) {
        strata_shm_copy(route->mapped, source, size);
        return;
    }
    if (strata_place_is_incoherent(route->place)) {
        strata_incoherent_put(route, source, &(struct strata_blocks){0, 0, size, 1});
        return;
    }
    struct strata_target target = target_of(route);
    strata_job.network->put(route->channel, &target, source, size, completion);
}

void strata_route_get(const struct strata_route *route, void *dest, size_t size,
                      enum strata_completion completion)
{
    if (size == 0) return;
    if (strata_is_incoherent(dest)) {
        get_staged(route, dest, size);
        return;
    }
    if (route->mapped) {
        if (dest != route->mapped) strata_shm_copy(dest, route->mapped, size);
        return;
    }
    if (strata_place_is_incoherent(route->place)) {
        strata_incoherent_get(route, dest, &(struct strata_blocks){0, 0, size, 1});
        return;
    }
    struct strata_target target = target_of(route);
    strata_job.network->get(route->channel, &target, dest, size, completion);
}

void strata_route_atomic(const struct strata_route *route, struct strata_atomic atomic,
                         void *result, enum strata_completion completion)
{
    if (route->mapped && (!route->place.region || route->place.region->atomic_span != 0)) {
        uint64_t old = strata_shm_atomic(route->mapped, atomic, result != NULL);
        if (result) memcpy(result, &old, atomic.width);
        return;
    }
    if (strata_place_is_incoherent(route->place)) {
        uint64_t old = strata_incoherent_atomic(route, atomic);
        if (result) memcpy(result, &old, atomic.width);
        return;
    }
    /* A store to this node must be visible before an atomic that goes round by the network. */
    if (route->mapped) __atomic_thread_fence(__ATOMIC_SEQ_CST);
    struct strata_target target = target_of(route);
    strata_job.network->atomic(route->channel, &target, &atomic, result, completion);
}

void strata_route_put_signal(const struct strata_route *route, const void *source, size_t size,
                             const struct strata_route *signal_route, struct strata_atomic signal,
                             enum strata_completion completion)
{
    bool by_network = size != 0 && !route->mapped && route->place.region->window;
    if (!by_network || !signal_route->place.region->window) {
        strata_route_put(route, source, size, completion);
        /* The signal takes another path, so the data arrives first. On one node the atomic's
         * release is enough, except that the CPU's atomic could pass its posted stores to card
         * memory. All pair with the acquiring load of the wait routines. */
        bool may_pass = route->place.region->is_on_card && !signal_route->place.region->window;
        if (by_network || may_pass) strata_job.network->quiet(route->channel);
        if (route->place.region->bypasses_network) __atomic_thread_fence(__ATOMIC_SEQ_CST);
        strata_route_atomic(signal_route, signal, NULL, completion);
        return;
    }
    if (strata_is_incoherent(source)) strata_lines_invalidate(source, size);
    struct strata_target target = target_of(route), signal_target = target_of(signal_route);
    strata_job.network->put_signal(route->channel, &target, source, size, &signal_target, &signal,
                                   completion);
}

void strata_route_put_blocks(const struct strata_route *route, const char *source,
                             const struct strata_blocks *blocks)
{
    if (strata_is_incoherent(source)) refresh_source(source, blocks);
    if (route->mapped) {
        strata_shm_copy_blocks(route->mapped, source, blocks);
        return;
    }
    if (strata_place_is_incoherent(route->place)) {
        strata_incoherent_put(route, source, blocks);
        return;
    }
    struct strata_target target = target_of(route);
    if (strata_job.network->put_blocks) {
        strata_job.network->put_blocks(route->channel, &target, source, blocks);
        return;
    }
    for (size_t i = 0; i < blocks->count; i++, target.offset += (size_t)blocks->dest_stride)
        strata_job.network->put(route->channel, &target,
                                source + (ptrdiff_t)i * blocks->source_stride, blocks->size,
                                STRATA_ON_RETURN);
}

void strata_route_get_blocks(const struct strata_route *route, char *dest,
                             const struct strata_blocks *blocks)
{
    if (strata_is_incoherent(dest)) {
        for (ptrdiff_t i = 0; i < (ptrdiff_t)blocks->count; i++) {
            struct strata_route block = strata_route_plus(*route, i * blocks->source_stride);
            get_staged(&block, dest + i * blocks->dest_stride, blocks->size);
        }
        return;
    }
    if (route->mapped) {
        strata_shm_copy_blocks(dest, route->mapped, blocks);
        return;
    }
    if (strata_place_is_incoherent(route->place)) {
        strata_incoherent_get(route, dest, blocks);
        return;
    }
    struct strata_target target = target_of(route);
    if (strata_job.network->get_blocks) {
        strata_job.network->get_blocks(route->channel, &target, dest, blocks);
        return;
    }
    for (size_t i = 0; i < blocks->count; i++, target.offset += (size_t)blocks->source_stride)
        strata_job.network->get(route->channel, &target, dest + (ptrdiff_t)i * blocks->dest_stride,
                                blocks->size, STRATA_BY_QUIET);
    strata_job.network->quiet(route->channel);
}

void *strata_route_pointer(const void *address, int pe)
{
    const struct strata_region *region = strata_region_of(strata_lookup(address));
    char *slice = region ? strata_region_slice(region, pe) : NULL;
    if (slice) return slice + strata_extent_offset(&region->extent, address);
    bool is_pe = pe >= 0 && pe < strata_job.pe_count;
    if (!is_pe || !strata_job_is_neighbour(pe)) return NULL;
    if (!region || !region->is_incoherent)
        return strata_image_is_constant(address, 1) ? (void *)address : NULL;
    return region->slices[pe] ? region->slices[pe] + strata_extent_offset(&region->extent, address)
                              : NULL;
}

bool strata_route_exists(const void *address, int pe)
{
    if (pe < 0 || pe >= strata_job.pe_count) return false;
    const struct strata_region *region = strata_region_of(strata_lookup(address));
    return region ? strata_region_is_owner(region, pe) : strata_image_is_constant(address, 1);
}
