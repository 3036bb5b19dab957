/* The mmap calls behind a region. */
#include "transports/shm/slices.h"

#include "transports/shm/arena.h"
#include "transports/shm/files.h"

#include <sys/mman.h>
#include <unistd.h>

static bool refuse_mapping(struct strata_reason *why, size_t size)
{
    return strata_refuse(why,
                         "%s of address space cannot be mapped for this node's slices; ask for "
                         "less, or raise ulimit -v or vm.max_map_count",
                         STRATA_SIZE(size));
}

static void leave_out_of_dumps(const struct strata_region *region)
{
    madvise(region->mapping.base, region->mapping.size, MADV_DONTDUMP);
}

bool strata_shm_reserve(struct strata_region *region, size_t stride, int count, int own,
                        struct strata_reason *why)
{
    size_t before = (size_t)own * stride, total = (size_t)count * stride;
    region->extent.base = strata_lookup_reserve(before, total - before);
    if (!region->extent.base) return refuse_mapping(why, total + STRATA_GRANULE);
    region->mapping = (struct strata_extent){region->extent.base - before, total};
    return true;
}

bool strata_shm_map_peers(struct strata_region *region, size_t stride, int first,
                          const struct strata_shm_slice *slices, int count,
                          struct strata_reason *why)
{
    char *places = region->mapping.base + (size_t)first * stride;
    for (int i = 0; i < count; i++)
        region->slices[slices[i].pe - region->first_pe] = places + (size_t)i * stride;

    for (int start = 0, end = 1; start < count; start = end++) {
        char *place = places + (size_t)start * stride;
        if (place == region->extent.base) continue;
        while (end < count && places + (size_t)end * stride != region->extent.base &&
               slices[end].page_class == slices[start].page_class &&
               slices[end].file_offset == slices[end - 1].file_offset + stride)
            end++;
        size_t size = (size_t)(end - start) * stride;
        if (mmap(place, size, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_FIXED | MAP_NORESERVE,
                 strata_arena_files()[slices[start].page_class],
                 (off_t)slices[start].file_offset) == MAP_FAILED)
            return refuse_mapping(why, size);
    }
    leave_out_of_dumps(region);
    return true;
}

char *strata_shm_map_all(struct strata_region *region, size_t stride, int count,
                         uint64_t file_offset, struct strata_reason *why)
{
    size_t size = (size_t)count * stride;
    char *base = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED,
                      strata_arena_files()[STRATA_BASE_PAGES], (off_t)file_offset);
    if (base == MAP_FAILED) {
        refuse_mapping(why, size);
        return NULL;
    }
    region->mapping = (struct strata_extent){base, size};
    leave_out_of_dumps(region);
    return base;
}

bool strata_shm_map_foreign(struct strata_region *region, int count, int place, int pe, int pid,
                            int file, struct strata_reason *why)
{
    size_t size = region->extent.size, total = (size_t)count * size;
    if (!region->mapping.base) {
        char *base =
            mmap(NULL, total, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
        if (base == MAP_FAILED) return refuse_mapping(why, total);
        region->mapping = (struct strata_extent){base, total};
    }
    int opened = strata_shm_file_open(pid, file, why);
    if (opened < 0) return false;
    char *slice = mmap(region->mapping.base + (size_t)place * size, size, PROT_READ | PROT_WRITE,
                       MAP_SHARED | MAP_FIXED, opened, 0);
    close(opened);
    if (slice == MAP_FAILED) return refuse_mapping(why, size);
    madvise(slice, size, MADV_DONTDUMP);
    region->slices[pe - region->first_pe] = slice;
    return true;
}

void strata_shm_keep_in_dumps(const struct strata_region *region, size_t size)
{
    madvise(region->extent.base, size, MADV_DODUMP);
}
