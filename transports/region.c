/* Makes and frees the record of a region. */
#include "transports/region.h"

#include "base/message.h"

#include <stdlib.h>
#include <sys/mman.h>

struct strata_region *strata_region_create(size_t size, int first_pe, int last_pe)
{
    unsigned span = (unsigned)(last_pe - first_pe + 1);
    struct strata_region *region = strata_allocate(1, sizeof *region + span * sizeof(char *));
    region->extent.size = size;
    region->scalar_limit = size - STRATA_WIDEST_SCALAR + 1;
    region->first_pe = first_pe;
    region->span = region->atomic_span = span;
    return region;
}

void strata_region_add_owner(struct strata_region *region, int pe, int pe_count)
{
    if (!region->owners) region->owners = strata_allocate((size_t)pe_count / 8 + 1, 1);
    region->owners[pe / 8] |= (uint8_t)(1 << (pe % 8));
}

void strata_region_destroy(struct strata_region *region)
{
    if (region->mapping.base) munmap(region->mapping.base, region->mapping.size);
    free(region->owners);
    free(region);
}
