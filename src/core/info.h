/* The text that oshinfo and SHMEM_INFO both print. */
#ifndef STRATA_CORE_INFO_H
#define STRATA_CORE_INFO_H

#include "spaces/kinds.h"

#include <stdio.h>

/* Its memory, huge pages and transports. The plug-ins are looked for in `library_folder`, or with
 * NULL beside the running library. */
void strata_info_machine(FILE *out, const char *library_folder);

/* `members` is empty, or says which PEs the line is about, as in " on PEs 2-3". */
void strata_info_heap(FILE *out, int id, bool is_default, const char *members,
                      const shmem_space_config_t *obtained, const char *because);

/* The kinds of which each CPU has a nearest tier. */
enum { STRATA_TIER_KINDS = 4 };
extern const shmem_space_kind_t strata_tier_kinds[STRATA_TIER_KINDS];
struct strata_nodes strata_info_tier(const struct strata_numa_node *home, shmem_space_kind_t kind);

const char *strata_info_kind(const struct strata_numa_node *node);

/* Such as "0-13,112-125". The caller frees it. */
char *strata_info_cpus(const struct hwloc_bitmap_s *cpus);

#endif
