/* Gives each PE's data a slice of the node's shared memory. */
#include "core/globals.h"

#include "base/system.h"
#include "core/exchange.h"
#include "core/nodes.h"
#include "core/window.h"
#include "transports/shm/arena.h"
#include "transports/shm/globals.h"
#include "transports/shm/image.h"
#include "transports/shm/slices.h"

static struct strata_region *region;

static bool share(const struct strata_image *image, bool other_threads, struct strata_reason *why)
{
    const struct strata_group *node = &strata_job.neighbours;
    size_t size = image->data.size;
    uint64_t offset = 0;
    bool reserved =
        !strata_team_is_leader(strata_node_team) ||
        strata_arena_reserve(size * (size_t)node->size, strata_system_page_size(), &offset, why);
    if (!strata_team_agree(strata_node_team, reserved, why)) return false;
    strata_team_max(strata_node_team, &offset, 1);

    char *slices = strata_shm_map_all(region, size, node->size, offset, why);
    if (!slices) return false;
    for (int rank = 0; rank < node->size; rank++)
        region->slices[strata_group_pe(node, rank) - region->first_pe] =
            slices + (size_t)rank * size;
    region->slices[strata_job.pe - region->first_pe] = region->extent.base = image->data.base;
    return strata_shm_share_globals(offset + (size_t)strata_node_team->rank * size, other_threads,
                                    why);
}

void strata_globals_open(bool other_threads)
{
    const struct strata_image *image = strata_image();
    if (strata_team_first_difference(strata_world, &image->layout, 1) >= 0)
        strata_fatal_once("shmem_init", "the PEs run programs whose global data is laid out "
                                        "differently; start the same executable everywhere");
    if (image->data.size == 0) return;

    struct strata_reason why;
    region = strata_nodes_new_region(image->data.size);
    bool shared = share(image, other_threads, &why) && strata_window_open(region, &why);
    if (!strata_team_agree(strata_world, shared, &why))
        strata_fatal_once("shmem_init", "%s", why.text);
    strata_window_connect(strata_world, region, true);
    strata_lookup_add(&region->extent);
}

void strata_globals_close(void)
{
    if (!region) return;
    strata_lookup_remove(&region->extent);
    strata_window_close(region);
    strata_region_destroy(region);
    region = NULL;
}
