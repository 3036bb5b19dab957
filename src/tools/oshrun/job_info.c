/* Describes a job of one program on one machine. Our library reads only the sizes; the other keys
 * are those that MPI libraries expect, since a program may use both. */
#include "tools/oshrun/job_info.h"

#include "tools/common/tool.h"
#include "tools/oshrun/options.h"

#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

static void add(pmix_data_array_t *list, const char *key, const void *value, pmix_data_type_t type)
{
    list->array = strata_resize(list->array, (list->size + 1) * sizeof(pmix_info_t));
    pmix_info_t *info = (pmix_info_t *)list->array + list->size++;
    memset(info, 0, sizeof *info);
    PMIx_Info_load(info, key, value, type);
}

static void add_process(pmix_data_array_t *job, pmix_rank_t rank, const char *host)
{
    pmix_data_array_t process = {.type = PMIX_INFO};
    uint16_t local_rank = (uint16_t)rank;
    uint32_t zero = 0;
    add(&process, PMIX_RANK, &rank, PMIX_PROC_RANK); /* PMIx requires it first */
    add(&process, PMIX_GLOBAL_RANK, &rank, PMIX_PROC_RANK);
    add(&process, PMIX_APP_RANK, &rank, PMIX_PROC_RANK);
    add(&process, PMIX_LOCAL_RANK, &local_rank, PMIX_UINT16);
    add(&process, PMIX_NODE_RANK, &local_rank, PMIX_UINT16);
    add(&process, PMIX_APPNUM, &zero, PMIX_UINT32);
    add(&process, PMIX_NODEID, &zero, PMIX_UINT32);
    add(&process, PMIX_HOSTNAME, host, PMIX_STRING);
    add(job, PMIX_PROC_DATA, &process, PMIX_DATA_ARRAY);

    pmix_info_t *copied = process.array;
    PMIX_INFO_FREE(copied, process.size);
}

pmix_data_array_t strata_job_info(const char *job_name, int pes)
{
    char host[HOST_NAME_MAX + 1] = "localhost";
    gethostname(host, sizeof host - 1);
    char ranks[STRATA_MAX_LOCAL_PES * sizeof ",255"];
    for (int pe = 0, length = 0; pe < pes; pe++)
        length += snprintf(ranks + length, sizeof ranks - (size_t)length, pe ? ",%d" : "%d", pe);

    pmix_data_array_t job = {.type = PMIX_INFO};
    uint32_t size = (uint32_t)pes, one = 1;
    pmix_rank_t leader = 0;
    add(&job, PMIX_JOBID, job_name, PMIX_STRING);
    add(&job, PMIX_JOB_SIZE, &size, PMIX_UINT32);
    add(&job, PMIX_UNIV_SIZE, &size, PMIX_UINT32);
    add(&job, PMIX_MAX_PROCS, &size, PMIX_UINT32);
    add(&job, PMIX_APP_SIZE, &size, PMIX_UINT32);
    add(&job, PMIX_LOCAL_SIZE, &size, PMIX_UINT32);
    add(&job, PMIX_NODE_SIZE, &size, PMIX_UINT32);
    add(&job, PMIX_JOB_NUM_APPS, &one, PMIX_UINT32);
    add(&job, PMIX_NUM_NODES, &one, PMIX_UINT32);
    add(&job, PMIX_LOCALLDR, &leader, PMIX_PROC_RANK);
    add(&job, PMIX_LOCAL_PEERS, ranks, PMIX_STRING);

    char *node_map, *process_map;
    if (PMIx_generate_regex(host, &node_map) != PMIX_SUCCESS ||
        PMIx_generate_ppn(ranks, &process_map) != PMIX_SUCCESS)
        strata_die(STRATA_EXIT_FAILURE, "PMIx cannot describe the host '%s'", host);
    add(&job, PMIX_NODE_MAP, node_map, PMIX_REGEX);
    add(&job, PMIX_PROC_MAP, process_map, PMIX_REGEX);
    free(node_map);
    free(process_map);

    for (int pe = 0; pe < pes; pe++)
        add_process(&job, (pmix_rank_t)pe, host);
    return job;
}
