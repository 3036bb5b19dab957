/* Finds ordinary memory with hwloc. HBM and CXL are the nodes that SHMEM_MEMORY_KINDS names. */
#include "spaces/kinds.h"

#include "base/system.h"

#include <hwloc.h>
#include <limits.h>
#include <numa.h>
#include <numaif.h>
#include <pthread.h>
#include <string.h>

enum { WORD_BITS = 8 * sizeof(long) };

/* By node: what the setting says, SHMEM_SPACE_KIND_DEFAULT where it says nothing. */
static unsigned char named_kind[STRATA_MAX_NUMA_NODES];

static pthread_mutex_t topology_lock = PTHREAD_MUTEX_INITIALIZER;
static hwloc_topology_t loaded_topology;

void strata_nodes_add(struct strata_nodes *nodes, int node)
{
    nodes->bits[node / WORD_BITS] |= 1UL << (node % WORD_BITS);
}

int strata_nodes_next(const struct strata_nodes *nodes, int previous)
{
    for (int node = previous + 1; node < STRATA_MAX_NUMA_NODES; node++)
        if (nodes->bits[node / WORD_BITS] >> (node % WORD_BITS) & 1) return node;
    return -1;
}

int strata_nodes_count(const struct strata_nodes *nodes)
{
    int count = 0;
    for (size_t i = 0; i < STRATA_COUNT(nodes->bits); i++)
        count += __builtin_popcountl(nodes->bits[i]);
    return count;
}

size_t strata_nodes_available(const struct strata_nodes *nodes)
{
    size_t on_nodes = strata_nodes_count(nodes) == 0 ? SIZE_MAX : 0;
    for (int node = -1; (node = strata_nodes_next(nodes, node)) >= 0;)
        on_nodes = strata_sum(on_nodes, strata_system_node_available_memory(node));
    return strata_min(on_nodes, strata_system_available_memory());
}

/* One node, or a range such as 4-7. */
static bool name_nodes(struct strata_text range, shmem_space_kind_t kind)
{
    bool single = !memchr(range.start, '-', range.length);
    struct strata_text low = strata_text_trim(strata_text_take(&range, "-"));
    int first, last;
    if (!strata_text_to_int(low, STRATA_MAX_NUMA_NODES - 1, &first) ||
        !strata_text_to_int(single ? low : strata_text_trim(range), STRATA_MAX_NUMA_NODES - 1,
                            &last))
        return false;
    for (int node = first; node <= last; node++)
        named_kind[node] = (unsigned char)kind;
    return first <= last;
}

bool strata_kinds_configure(struct strata_text overrides, struct strata_reason *why)
{
    memset(named_kind, 0, sizeof named_kind);
    shmem_space_kind_t kind = SHMEM_SPACE_KIND_DEFAULT;
    while (overrides.length > 0) {
        const struct strata_text item = strata_text_trim(strata_text_take(&overrides, ":,"));
        struct strata_text range = item;
        if (item.length == 0) continue;
        if (memchr(item.start, '=', item.length) &&
            !strata_kind_parse(strata_text_trim(strata_text_take(&range, "=")), &kind))
            kind = SHMEM_SPACE_KIND_DEFAULT;
        bool is_numa_kind = kind == SHMEM_SPACE_KIND_DDR || kind == SHMEM_SPACE_KIND_HBM ||
                            kind == SHMEM_SPACE_KIND_CXL;
        if (!is_numa_kind || !name_nodes(range, kind))
            return strata_refuse(why,
                                 "SHMEM_MEMORY_KINDS: \"%.*s\" is not valid; give ddr=, hbm= or "
                                 "cxl= and NUMA nodes, as in hbm=2,3:cxl=4",
                                 STRATA_QUOTE(item));
    }
    return true;
}

static hwloc_topology_t topology(void)
{
    pthread_mutex_lock(&topology_lock);
    if (!loaded_topology &&
        (hwloc_topology_init(&loaded_topology) != 0 || hwloc_topology_load(loaded_topology) != 0))
        strata_fatal(NULL, "hwloc cannot describe this machine; check that lstopo works");
    pthread_mutex_unlock(&topology_lock);
    return loaded_topology;
}

void strata_kinds_forget(void)
{
    if (loaded_topology) hwloc_topology_destroy(loaded_topology);
    loaded_topology = NULL;
}

static shmem_space_kind_t kind_of(int node)
{
    return named_kind[node] ? (shmem_space_kind_t)named_kind[node] : SHMEM_SPACE_KIND_DDR;
}

shmem_space_kind_t strata_kinds_of_node(int node)
{
    hwloc_obj_t object = hwloc_get_numanode_obj_by_os_index(topology(), (unsigned)node);
    return object && object->attr->numanode.local_memory > 0 ? kind_of(node)
                                                             : SHMEM_SPACE_KIND_DEFAULT;
}

/* The firmware's distance from the closest node that this PE may run on. */
static int distance_to(hwloc_obj_t target, hwloc_const_cpuset_t cpus)
{
    int least = INT_MAX;
    for (hwloc_obj_t home = NULL;
         (home = hwloc_get_next_obj_by_type(topology(), HWLOC_OBJ_NUMANODE, home));) {
        if (!hwloc_bitmap_intersects(home->cpuset, cpus)) continue;
        int distance =
            home == target ? 0 : numa_distance((int)home->os_index, (int)target->os_index);
        /* Memory with no CPUs of its own shows those of its neighbour, and is no home. */
        if (kind_of((int)home->os_index) != SHMEM_SPACE_KIND_DDR) distance = INT_MAX - 1;
        if (distance < least) least = distance;
    }
    return least;
}

static struct strata_nodes nodes_of(shmem_space_kind_t kind, bool all)
{
    hwloc_cpuset_t cpus = hwloc_bitmap_alloc();
    if (hwloc_get_cpubind(topology(), cpus, HWLOC_CPUBIND_THREAD) != 0) hwloc_bitmap_fill(cpus);

    struct strata_nodes nodes = {0};
    int least = INT_MAX;
    for (hwloc_obj_t object = NULL;
         (object = hwloc_get_next_obj_by_type(topology(), HWLOC_OBJ_NUMANODE, object));) {
        if (object->os_index >= STRATA_MAX_NUMA_NODES) continue;
        int node = (int)object->os_index;
        shmem_space_kind_t found = strata_kinds_of_node(node);
        if (found == SHMEM_SPACE_KIND_DEFAULT ||
            (found != kind && kind != SHMEM_SPACE_KIND_DEFAULT))
            continue;
        int distance = all ? 0 : distance_to(object, cpus);
        if (distance < least) {
            least = distance;
            nodes = (struct strata_nodes){0};
        }
        if (distance == least) strata_nodes_add(&nodes, node);
    }
    hwloc_bitmap_free(cpus);
    return nodes;
}

struct strata_nodes strata_kinds_nodes(shmem_space_kind_t kind, bool all)
{
    if (kind != SHMEM_SPACE_KIND_LOW_LATENCY) return nodes_of(kind, all);
    struct strata_nodes nodes = nodes_of(SHMEM_SPACE_KIND_DDR, all);
    return strata_nodes_count(&nodes) > 0 ? nodes : nodes_of(SHMEM_SPACE_KIND_DEFAULT, all);
}

int strata_kinds_default_node(shmem_space_kind_t *kind)
{
    struct strata_nodes nodes = {0};
    int mode = MPOL_DEFAULT;
    if (get_mempolicy(&mode, nodes.bits, STRATA_MAX_NUMA_NODES + 1, NULL, 0) != 0 ||
        strata_nodes_count(&nodes) == 0)
        get_mempolicy(NULL, nodes.bits, STRATA_MAX_NUMA_NODES + 1, NULL, MPOL_F_MEMS_ALLOWED);
    int node = strata_nodes_count(&nodes) == 1 ? strata_nodes_next(&nodes, -1) : -1;
    *kind = node >= 0 ? kind_of(node) : SHMEM_SPACE_KIND_DDR;
    return node;
}
