/* Which NUMA nodes hold each kind of memory, seen from this PE. */
#ifndef STRATA_SPACES_KINDS_H
#define STRATA_SPACES_KINDS_H

#include "spaces/config.h"

/* In the kernel's layout for a node mask. */
struct strata_nodes {
    unsigned long bits[STRATA_MAX_NUMA_NODES / (8 * sizeof(long))];
};

void strata_nodes_add(struct strata_nodes *nodes, int node);
int strata_nodes_count(const struct strata_nodes *nodes);

/* The first member above `previous`, or -1. Start with -1. */
int strata_nodes_next(const struct strata_nodes *nodes, int previous);

/* Bytes that can be committed on these nodes; with none, anywhere. */
size_t strata_nodes_available(const struct strata_nodes *nodes);

/* Takes the value of SHMEM_MEMORY_KINDS. The machine is looked at only when a space needs it. */
bool strata_kinds_configure(struct strata_text overrides, struct strata_reason *why);
void strata_kinds_forget(void);

/* The usable nodes of a kind: all of them, or the nearest. */
struct strata_nodes strata_kinds_nodes(shmem_space_kind_t kind, bool all);

/* SHMEM_SPACE_KIND_DEFAULT for a node that this process cannot use. */
shmem_space_kind_t strata_kinds_of_node(int node);

/* The node that the process's own policy draws on, or -1 if that may be several; and its kind. */
int strata_kinds_default_node(shmem_space_kind_t *kind);

#endif
