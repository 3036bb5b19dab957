/* Reads the SHMEM_SYMMETRIC_PARTITION variables. */
#ifndef STRATA_SPACES_PARTITIONS_H
#define STRATA_SPACES_PARTITIONS_H

#include "spaces/config.h"

/* Pages are committed as they are touched, so this costs nothing unless a transport pins them. */
#define STRATA_DEFAULT_HEAP_SIZE (4 * STRATA_GIB)

struct strata_partition {
    shmem_space_config_t config; /* size is 0 where the partition is not set */
    struct strata_text variable;
};

/* Parses one variable's value. The caller frees config->pool. */
bool strata_partition_parse(const char *value, shmem_space_config_t *config,
                            struct strata_reason *why);

bool strata_partitions_read(char *const *environment,
                            struct strata_partition partitions[SHMEM_MAX_PARTITIONS],
                            struct strata_reason *why);

/* Partition 0, or else 1. */
int strata_partitions_heap_id(const struct strata_partition partitions[SHMEM_MAX_PARTITIONS]);

/* Raises that one to SHMEM_SYMMETRIC_SIZE, or gives it `fallback` if neither has a size. Returns
 * whether it grew. */
bool strata_partition_size_as_heap(struct strata_partition *heap, size_t fallback);

void strata_partitions_clear(struct strata_partition partitions[SHMEM_MAX_PARTITIONS]);

#endif
