/* What Linux says this process has and may use. */
#ifndef STRATA_BASE_SYSTEM_H
#define STRATA_BASE_SYSTEM_H

#include "base/util.h"

size_t strata_system_page_size(void);

/* Bytes that can be committed without swapping or passing a cgroup's limit. */
size_t strata_system_available_memory(void);

/* The same for one NUMA node, cgroups aside. */
size_t strata_system_node_available_memory(int node);

/* The cgroup CPU quota in whole cores, rounded down to at least 1; SIZE_MAX if there is none. */
size_t strata_system_cpu_quota(void);

int strata_system_thread_count(void);

/* Equal for two processes that can open each other's descriptors through /proc. */
uint64_t strata_system_host_id(void);

#endif
