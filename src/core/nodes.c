/* A node is the PEs of one machine, or a block of them. Nodes are numbered in the order of their
 * first PEs. */
#include "core/nodes.h"

#include "base/settings.h"
#include "base/system.h"
#include "core/exchange.h"
#include "core/job.h"
#include "transports/region.h"
#include "transports/shm/slices.h"

#include <sched.h>
#include <stdlib.h>
#include <string.h>

static int neighbour_table[STRATA_MAX_NODE_PES];

struct resident {
    uint64_t host;
    int pe;
};

static int by_host_then_pe(const void *left, const void *right)
{
    const struct resident *a = left, *b = right;
    return a->host != b->host ? (a->host > b->host) - (a->host < b->host) : a->pe - b->pe;
}

static void number_machines(int *node_of)
{
    int count = strata_job.pe_count;
    uint64_t host = strata_system_host_id();
    strata_launcher_publish("host", &host, sizeof host);
    strata_launcher_exchange();

    struct resident *residents = strata_allocate((size_t)count, sizeof *residents);
    for (int pe = 0; pe < count; pe++) {
        uint64_t *fetched = strata_launcher_fetch(pe, "host", NULL);
        residents[pe] = (struct resident){*fetched, pe};
        free(fetched);
    }
    qsort(residents, (size_t)count, sizeof *residents, by_host_then_pe);
    /* First each PE's first neighbour, which always precedes it; then that one's number. */
    for (int i = 0, first = 0; i < count; i++) {
        if (residents[i].host != residents[first].host) first = i;
        node_of[residents[i].pe] = residents[first].pe;
    }
    free(residents);
    for (int pe = 0, nodes = 0; pe < count; pe++)
        node_of[pe] = node_of[pe] == pe ? nodes++ : node_of[node_of[pe]];
}

static bool list_neighbours(struct strata_reason *why)
{
    int count = 0;
    for (int pe = 0; pe < strata_job.pe_count; pe++) {
        if (!strata_job_is_neighbour(pe)) continue;
        if (count == STRATA_MAX_NODE_PES)
            return strata_refuse(why, "a node has more than %d PEs; start fewer, or use more nodes",
                                 STRATA_MAX_NODE_PES);
        neighbour_table[count++] = pe;
    }
    bool consecutive = neighbour_table[count - 1] - neighbour_table[0] == count - 1;
    strata_job.neighbours = consecutive ? (struct strata_group){neighbour_table[0], 1, count, NULL}
                                        : (struct strata_group){0, 1, count, neighbour_table};
    return true;
}

static void number_virtual_nodes(int *node_of, int count)
{
    for (int pe = 0; pe < strata_job.pe_count; pe++)
        node_of[pe] = (int)((long long)pe * count / strata_job.pe_count);
}

bool strata_nodes_discover(const struct strata_launch *launch, bool wants_network,
                           struct strata_reason *why)
{
    bool is_one_machine = launch->host_size == launch->size;
    int virtual_nodes = strata_settings.virtual_nodes;
    if (virtual_nodes != 0 && !is_one_machine)
        return strata_refuse(
            why, "SHMEM_VIRTUAL_NODES splits one machine, and this job is on several; unset it");
    if (virtual_nodes > launch->size)
        return strata_refuse(
            why, "%d virtual nodes cannot be made of %d PEs; ask for fewer, or start more PEs",
            virtual_nodes, launch->size);
    if (virtual_nodes == 0) virtual_nodes = wants_network ? launch->size : 1;

    strata_job.node_count = 1;
    if (!is_one_machine || virtual_nodes > 1) {
        int *node_of = strata_job.node_of = strata_allocate((size_t)launch->size, sizeof(int));
        if (is_one_machine)
            number_virtual_nodes(node_of, virtual_nodes);
        else
            number_machines(node_of);
        for (int pe = 0; pe < launch->size; pe++)
            if (node_of[pe] == strata_job.node_count) strata_job.node_count++;
    }
    return list_neighbours(why);
}

int strata_nodes_first_pe(int node)
{
    int pe = 0;
    while (strata_job_node_of(pe) != node)
        pe++;
    return pe;
}

void strata_nodes_forget(void)
{
    free(strata_job.node_of);
    strata_job.node_of = NULL;
}

bool strata_nodes_crowded(const struct strata_launch *launch)
{
    cpu_set_t cpus;
    /* This fails only with more CPUs than the set holds. */
    if (sched_getaffinity(0, sizeof cpus, &cpus) != 0) memset(&cpus, 0xff, sizeof cpus);
    struct shmem_team *machine =
        launch->host_size == launch->size ? strata_world : strata_node_team;
    strata_team_merge(machine, &cpus, sizeof cpus);
    size_t cores = strata_min((size_t)CPU_COUNT(&cpus), strata_system_cpu_quota());
    return (size_t)machine->group.size > cores;
}

struct strata_region *strata_nodes_new_region(size_t size)
{
    const struct strata_group *node = &strata_job.neighbours;
    return strata_region_create(size, strata_group_pe(node, 0),
                                strata_group_pe(node, node->size - 1));
}

bool strata_nodes_map_files(struct strata_region *region, struct strata_node_file own,
                            struct strata_reason *why)
{
    const struct strata_group *node = &strata_job.neighbours;
    struct strata_node_file *files = strata_team_gather(strata_node_team, &own, sizeof own);
    bool mapped = true;
    for (int rank = 0; mapped && rank < node->size; rank++)
        mapped = rank == strata_node_team->rank ||
                 strata_shm_map_foreign(region, node->size, rank, strata_group_pe(node, rank),
                                        files[rank].pid, files[rank].file, why);
    free(files);
    return mapped;
}
