/* Shared memory without names. Peers open a memfd through /proc, so only processes of the same user
 * get in, nothing outlives the job, and the size of /dev/shm does not matter. */
#ifndef STRATA_TRANSPORTS_SHM_FILES_H
#define STRATA_TRANSPORTS_SHM_FILES_H

#include "base/message.h"

/* `huge_page_size` is 0 for ordinary pages. These two return a descriptor, or -1. */
int strata_shm_file_create(size_t huge_page_size, struct strata_reason *why);
int strata_shm_file_open(int pid, int file, struct strata_reason *why);

/* For a file of ordinary pages, which never shrinks. */
bool strata_shm_file_grow(int file, uint64_t size, struct strata_reason *why);

#endif
