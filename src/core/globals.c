/* Each PE's data is a file of its own, which its neighbours map. */
#include "core/globals.h"

#include "core/exchange.h"
#include "core/nodes.h"
#include "core/window.h"

#include "transports/shm/globals.h"
#include "transports/shm/image.h"

#include <unistd.h>

static struct strata_region *region;

static struct strata_node_file own;
static struct strata_reason failure; /* if there is no file */

void strata_globals_prepare(void)
{
    own = (struct strata_node_file){
        getpid(), strata_launcher_is_present() ? strata_shm_share_globals(&failure) : -1};
}

static bool map_neighbours(struct strata_reason *why)
{
    const struct strata_group *node = &strata_job.neighbours;
    *why = failure;
    if (!strata_team_agree(strata_node_team, own.file >= 0 || node->size == 1, why)) return false;
    return strata_nodes_map_files(region, own, why);
}

void strata_globals_open(void)
{
    const struct strata_image *image = strata_image();
    if (strata_team_first_difference(strata_world, &image->layout, 1) >= 0)
        strata_fatal_once("shmem_init", "the PEs run programs whose global data is laid out "
                                        "differently; start the same executable everywhere");
    if (image->data.size == 0) return;

    struct strata_reason why;
    region = strata_nodes_new_region(image->data.size);
    region->slices[strata_job.pe - region->first_pe] = region->extent.base = image->data.base;
    bool shared = map_neighbours(&why) && strata_window_open(region, &why);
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
