/* Checks a space configuration, and names its kinds and policies. */
#ifndef STRATA_SPACES_CONFIG_H
#define STRATA_SPACES_CONFIG_H

#include "base/message.h"
#include "base/text.h"

#include <shmem/spaces.h>

/* Capacity is the size rounded up to this, whatever the page size. */
#define STRATA_CAPACITY_GRAIN (4 * STRATA_KIB)

enum { STRATA_MAX_NUMA_NODES = 1024 };

/* Copies the fields that the mask names, leaves the rest at their defaults, and rounds the size. */
bool strata_config_resolve(const shmem_space_config_t *given, shmem_space_config_t *resolved,
                           struct strata_reason *why);

/* The node's index, or -1 for the nearest. */
int strata_config_numa_node(const shmem_space_config_t *config);

const char *strata_kind_name(shmem_space_kind_t kind);
bool strata_kind_parse(struct strata_text text, shmem_space_kind_t *kind);
bool strata_policy_parse(struct strata_text text, shmem_space_policy_t *policy);

#endif
