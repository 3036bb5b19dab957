/* Reads the SHMEM_SYMMETRIC_PARTITION variables. */
#ifndef STRATA_SPACES_PARTITIONS_H
#define STRATA_SPACES_PARTITIONS_H

#include "spaces/config.h"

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
void strata_partitions_clear(struct strata_partition partitions[SHMEM_MAX_PARTITIONS]);

#endif
