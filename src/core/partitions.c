/* Partition 0, or else 1, is the default heap. Where 1 is not set it names the default heap too. */
#include "core/partitions.h"

#include "base/settings.h"
#include "core/exchange.h"
#include "core/fam.h"
#include "core/watch.h"
#include "spaces/partitions.h"

#include <unistd.h>

#define DEFAULT_PINNED_HEAP_SIZE (128 * STRATA_MIB)

static struct strata_partition partitions[SHMEM_MAX_PARTITIONS];
static struct shmem_space *spaces[SHMEM_MAX_PARTITIONS];
static int sized_by_default; /* an ID, or -1 */
/* The last entry is for every ID that is out of range. */
static bool warned[SHMEM_MAX_PARTITIONS + 1];

bool strata_partitions_configure(struct strata_reason *why)
{
    return strata_partitions_read(environ, partitions, why);
}

static int size_default_heap(void)
{
    int id = strata_partitions_heap_id(partitions);
    bool is_pinned = strata_job.node_count > 1 && strata_job.network->pins_memory;
    size_t fallback = is_pinned ? DEFAULT_PINNED_HEAP_SIZE : STRATA_DEFAULT_HEAP_SIZE;
    sized_by_default = strata_partition_size_as_heap(&partitions[id], fallback) ? id : -1;
    return id;
}

static void require_same_everywhere(void)
{
    uint64_t hash = STRATA_HASH_SEED;
    for (int id = 0; id < SHMEM_MAX_PARTITIONS; id++)
        hash = strata_hash(hash, &partitions[id].config.size, sizeof partitions[id].config.size);
    if (strata_team_first_difference(strata_world, &hash, 1) >= 0)
        strata_fatal_once(
            "shmem_init",
            "the PEs disagree on SHMEM_SYMMETRIC_SIZE or on the SHMEM_SYMMETRIC_PARTITION "
            "variables; give every node the same, with the launcher's -x if need be");
}

/* A program may count on all that it asked for. This pays for the checker's gaps after blocks of
 * 4 KiB and more. A partition's memory may be scarce, so its size stands. */
static void allow_for_gaps(struct strata_partition *heap)
{
    if (heap->config.size < STRATA_SMALLEST_SPACED_HEAP) return;
    uint64_t is_wanted = strata_settings.check &&
                         strata_settings.symmetric_size != STRATA_SETTING_UNSET &&
                         strata_text_equal(heap->variable, strata_text_of("SHMEM_SYMMETRIC_SIZE"));
    strata_team_max(strata_world, &is_wanted, 1);
    if (is_wanted) heap->config.size = strata_sum(heap->config.size, heap->config.size / 64);
}

static bool can_be_default_heap(struct shmem_space *space, struct strata_reason *why)
{
    if (!space->fam || !strata_pool_is_software(space->fam->lease.pool)) return true;
    strata_refuse(why,
                  "FAM pool %s has software coherence, and so cannot hold the default heap; use a "
                  "partition from 2 up, or a pool with hardware coherence",
                  space->fam->lease.pool->medium.name);
    strata_space_release(space);
    strata_team_sync(strata_world);
    return false;
}

void strata_partitions_open(void)
{
    int heap_id = size_default_heap();
    require_same_everywhere();
    allow_for_gaps(&partitions[heap_id]);
    for (int id = 0; id < SHMEM_MAX_PARTITIONS; id++) {
        if (partitions[id].config.size == 0) continue;
        char variable[64];
        struct strata_reason why;
        snprintf(variable, sizeof variable, "%.*s", STRATA_QUOTE(partitions[id].variable));
        spaces[id] = strata_space_create(strata_world, &partitions[id].config, variable, &why);
        if (!spaces[id] || (id == heap_id && !can_be_default_heap(spaces[id], &why)))
            strata_fatal_once("shmem_init", "%s: %s", variable, why.text);
    }
    strata_default_space = spaces[heap_id];
    if (!spaces[1]) spaces[1] = strata_default_space;
}

void strata_partitions_close(void)
{
    strata_partitions_clear(partitions);
    memset((void *)spaces, 0, sizeof spaces);
    memset(warned, 0, sizeof warned);
}

static bool is_id(int id)
{
    return id >= 0 && id <= SHMEM_MAX_PARTITION_ID;
}

struct shmem_space *strata_partition_space(int id)
{
    return is_id(id) ? spaces[id] : NULL;
}

int strata_partition_id(const struct shmem_space *space)
{
    for (int id = 0; id < SHMEM_MAX_PARTITIONS; id++)
        if (spaces[id] == space) return id;
    return -1;
}

bool strata_partition_has_default_size(int id)
{
    return id == sized_by_default;
}

struct shmem_space *strata_partition_for_allocation(const char *routine, int id)
{
    strata_job_require(routine);
    if (strata_partition_space(id)) return spaces[id];
    struct strata_reason *why = strata_space_error();
    if (is_id(id))
        strata_refuse(why, "SHMEM_SYMMETRIC_PARTITION%d is not set; set it to size=1G, for example",
                      id);
    else
        strata_refuse(why, "there can be no SHMEM_SYMMETRIC_PARTITION%d; use an ID from 0 to %d",
                      id, SHMEM_MAX_PARTITION_ID);
    if (strata_job.pe == 0 && !__atomic_exchange_n(&warned[is_id(id) ? id : SHMEM_MAX_PARTITIONS],
                                                   true, __ATOMIC_RELAXED))
        strata_warn(routine, "%s", why->text);
    return NULL;
}
