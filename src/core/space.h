/* Spaces: a region, the team that owns it, and its allocator. */
#ifndef STRATA_CORE_SPACE_H
#define STRATA_CORE_SPACE_H

#include "core/team.h"
#include "spaces/allocator.h"
#include "spaces/placement.h"
#include "transports/shm/slices.h"

#include <pthread.h>

struct shmem_space {
    bool in_use;
    bool is_partition; /* the default heap is one too */
    struct strata_region *region;
    shmem_space_config_t config; /* what was obtained */
    int lock_home;
    struct strata_fam *fam; /* NULL outside a pool */

    /* Of an owner only. */
    struct shmem_team *team;
    struct strata_shm_slice slice; /* on the card, `file_offset` is the transport's name for it */
    size_t stride;
    struct strata_reason placed_because;
    pthread_mutex_t allocator_lock;
    struct strata_allocator allocator;
    size_t root;   /* an offset, or STRATA_NO_OFFSET */
    size_t dumped; /* bytes that a core dump holds */
};

extern struct shmem_space *strata_default_space STRATA_HIDDEN;

/* Why this thread's last space call failed. */
struct strata_reason *strata_space_error(void);

/* NULL for SHMEM_SPACE_INVALID; fatal for any other handle that is not a live space. */
struct shmem_space *strata_space_of(const char *routine, shmem_space_t handle);
shmem_space_t strata_space_handle(struct shmem_space *space);
struct shmem_space *strata_space_holding(const void *address);

/* The space in which this PE has mapped the address, for any PE's slice. It takes no lock. */
struct shmem_space *strata_space_mapping(const void *address);

/* Goes through the live spaces, from NULL to NULL. */
struct shmem_space *strata_space_next(const struct shmem_space *previous);

/* These two are collective, and give NULL on every member or on none. A partition is named by its
 * variable in warnings; `partition` is NULL for other spaces. */
struct shmem_space *strata_space_create(struct shmem_team *team, const shmem_space_config_t *config,
                                        const char *partition, struct strata_reason *why);
struct shmem_space *strata_space_attach(struct shmem_team *team, struct shmem_space *held,
                                        struct strata_reason *why);

/* An empty record, or NULL at the limit. */
struct shmem_space *strata_space_claim(bool is_partition, struct strata_reason *why);

/* Gives back the region and its slice, and keeps the record. */
void strata_space_drop_region(struct shmem_space *space);

/* Undoes whatever has been done since the claim. */
void strata_space_release(struct shmem_space *space);
void strata_spaces_close(void);

#endif
