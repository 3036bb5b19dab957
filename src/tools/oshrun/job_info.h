/* The description of a job that PMIx hands to its clients. */
#ifndef STRATA_OSHRUN_JOB_INFO_H
#define STRATA_OSHRUN_JOB_INFO_H

#include <pmix_server.h>

/* An array of pmix_info_t for PMIx_server_register_nspace. */
pmix_data_array_t strata_job_info(const char *job_name, int pes);

#endif
