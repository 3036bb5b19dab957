/* The PMIx server through which PEs find each other. */
#ifndef STRATA_OSHRUN_SERVER_H
#define STRATA_OSHRUN_SERVER_H

#include <hwloc.h>

/* What a PE did. Each event is in the pipe before the PE's call returns. */
struct strata_event {
    enum { STRATA_CONNECTED, STRATA_FINALIZED, STRATA_ABORTED, STRATA_LOST } kind;
    int pe;
    int status; /* of an abort */
};

/* Returns a pipe of struct strata_event, which never blocks. */
int strata_server_start(int pes, hwloc_topology_t topology);

/* The whole environment of a PE, to be released with strata_server_free_environment. */
char **strata_server_environment(int pe);
void strata_server_free_environment(char **environment);

/* Removes the files that PEs registered for clean-up, as MPI libraries do. */
void strata_server_stop(void);

#endif
