/* The transports that a job can choose from. */
#ifndef STRATA_TRANSPORTS_CATALOG_H
#define STRATA_TRANSPORTS_CATALOG_H

#include "base/text.h"
#include "transports/transport.h"

/* They are numbered from 0, best first. */
extern const int strata_transport_count;
const char *strata_transport_name(int number);
bool strata_transport_is_built_in(int number);
/* Whether its hardware may hold spaces, so that a job on one node has a use for it too. */
bool strata_transport_has_memory(int number);

/* -1 for shared memory alone. */
bool strata_transport_find(struct strata_text name, int *number, struct strata_reason *why);

/* Loads the plug-in, so a job that needs none pays for none. NULL on failure. */
const struct strata_transport *strata_transport_open(int number,
                                                     const struct strata_transport_job *job,
                                                     struct strata_reason *why);

#endif
