/* The spaces that start-up makes: the default heap and the environment's partitions. */
#ifndef STRATA_CORE_PARTITIONS_H
#define STRATA_CORE_PARTITIONS_H

#include "core/space.h"

#include <stdio.h>

bool strata_partitions_configure(struct strata_reason *why);

/* Collective. */
void strata_partitions_open(void);
void strata_partitions_close(void);

/* NULL if that partition is not set. The second also warns, once for each ID. */
struct shmem_space *strata_partition_space(int id);
struct shmem_space *strata_partition_for_allocation(const char *routine, int id);

/* The lowest ID of a space, or -1 if it is no partition. */
int strata_partition_id(const struct shmem_space *space);

/* Whether SHMEM_SYMMETRIC_SIZE or its default sets the size, and not the partition's variable. */
bool strata_partition_has_default_size(int id);

#endif
