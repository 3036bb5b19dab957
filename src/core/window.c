/* Keys differ in length, so the members first agree on the longest. */
#include "core/window.h"

#include "core/exchange.h"

#include <stdlib.h>

bool strata_window_open(struct strata_region *region, struct strata_reason *why)
{
    if (strata_job.node_count == 1 && !region->is_on_card) return true;
    char *slice = strata_region_is_owner(region, strata_job.pe) ? region->extent.base : NULL;
    region->window = strata_job.network->window_open(slice, region->extent.size, why);
    if (!strata_job.network->atomics_match_cpu) region->atomic_span = 0;
    return region->window != NULL;
}

void strata_window_connect(struct shmem_team *team, struct strata_region *region, bool is_new)
{
    if (!region->window) return;
    size_t key_size = 0;
    const void *key = NULL;
    if (strata_region_is_owner(region, strata_job.pe))
        key = strata_job.network->window_key(region->window, &key_size);
    uint64_t longest = key_size;
    strata_team_max(team, &longest, 1);

    size_t record_size = sizeof key_size + longest;
    char *mine = strata_allocate(1, record_size);
    memcpy(mine, &key_size, sizeof key_size);
    if (key) memcpy(mine + sizeof key_size, key, key_size);
    char *records = strata_team_gather(team, mine, record_size);
    for (int rank = 0; is_new && rank < team->group.size; rank++) {
        const char *record = records + (size_t)rank * record_size;
        memcpy(&key_size, record, sizeof key_size);
        if (key_size != 0)
            strata_job.network->window_add_peer(region->window, strata_team_pe(team, rank),
                                                record + sizeof key_size, key_size);
    }
    free(records);
    free(mine);
}

void strata_window_close(struct strata_region *region)
{
    if (region->window) strata_job.network->window_close(region->window);
    region->window = NULL;
}
