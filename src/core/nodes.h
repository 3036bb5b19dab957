/* Finds out which PEs share memory. */
#ifndef STRATA_CORE_NODES_H
#define STRATA_CORE_NODES_H

#include "base/launcher.h"

struct strata_region;

/* Fills in the nodes and neighbours of strata_job. Collective. With `wants_network`, a job on one
 * machine has a node for each PE unless SHMEM_VIRTUAL_NODES says otherwise. */
bool strata_nodes_discover(const struct strata_launch *launch, bool wants_network,
                           struct strata_reason *why);
void strata_nodes_forget(void);
int strata_nodes_first_pe(int node);

/* Whether the machine has more PEs than cores that they may use. Collective. */
bool strata_nodes_crowded(const struct strata_launch *launch);

/* An empty region that has room for the slices of this node. */
struct strata_region *strata_nodes_new_region(size_t size);

/* A descriptor of a process on this node. */
struct strata_node_file {
    int pid;
    int file;
};

/* Maps each neighbour's file as its slice of such a region. Collective over the node. */
bool strata_nodes_map_files(struct strata_region *region, struct strata_node_file own,
                            struct strata_reason *why);

#endif
