/* The transports that a job can choose from. */
#ifndef STRATA_TRANSPORTS_CATALOG_H
#define STRATA_TRANSPORTS_CATALOG_H

#include "base/text.h"
#include "transports/transport.h"

#include <glob.h>

/* They are numbered from 0, best first. */
extern const int strata_transport_count;
const char *strata_transport_name(int number);
bool strata_transport_is_built_in(int number);
/* A plug-in is looked for in `library_folder`, or with NULL beside the running library. */
bool strata_transport_is_installed(int number, const char *library_folder);
/* Whether its hardware may hold spaces, so that a job on one node has a use for it too. */
bool strata_transport_has_memory(int number);

/* The memory that a job would find on the cards of the transport that has any. */
struct strata_memory_outlook {
    const char *transport;
    char card[48]; /* empty for a card that is yet to be simulated */
    size_t bytes;
    size_t free;
    struct strata_reason absence; /* where `bytes` is 0 */
};
struct strata_memory_outlook strata_transport_memory_outlook(void);

/* Paths whose last parts name the machine's RDMA devices. Release them with globfree. */
glob_t strata_transport_rdma_devices(void);

/* -1 for shared memory alone. */
bool strata_transport_find(struct strata_text name, int *number, struct strata_reason *why);

/* Loads the plug-in, so a job that needs none pays for none. NULL on failure. */
const struct strata_transport *strata_transport_open(int number,
                                                     const struct strata_transport_job *job,
                                                     struct strata_reason *why);

#endif
