/* Starting, ending and asking about the library. */
#ifndef STRATA_SHMEM_SETUP_H
#define STRATA_SHMEM_SETUP_H

#include "declare.h"

#define SHMEM_MAJOR_VERSION 1
#define SHMEM_MINOR_VERSION 6
#define SHMEM_MAX_NAME_LEN 256
#define SHMEM_VENDOR_STRING "Strata SHMEM"

#define SHMEM_THREAD_SINGLE 0
#define SHMEM_THREAD_FUNNELED 1
#define SHMEM_THREAD_SERIALIZED 2
#define SHMEM_THREAD_MULTIPLE 3

STRATA_ROUTINE(void, shmem_init, (void))
STRATA_ROUTINE(int, shmem_init_thread, (int requested, int *provided))
STRATA_ROUTINE(void, shmem_finalize, (void))
STRATA_ROUTINE(STRATA_NORETURN void, shmem_global_exit, (int status))

STRATA_ROUTINE(int, shmem_my_pe, (void))
STRATA_ROUTINE(int, shmem_n_pes, (void))
STRATA_ROUTINE(void, shmem_query_initialized, (int *initialized))
STRATA_ROUTINE(void, shmem_query_thread, (int *provided))
STRATA_ROUTINE(int, shmem_pe_accessible, (int pe))
STRATA_ROUTINE(int, shmem_addr_accessible, (const void *addr, int pe))
STRATA_ROUTINE(void *, shmem_ptr, (const void *dest, int pe))
STRATA_ROUTINE(void, shmem_info_get_version, (int *major, int *minor))
STRATA_ROUTINE(void, shmem_info_get_name, (char *name))
STRATA_ROUTINE(void, shmem_pcontrol, (int level, ...))

#endif
