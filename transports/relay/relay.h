/* The relay makes a transport of a fabric. Where the fabric has hardware for an operation it hands
 * the operation over. Otherwise it gathers operations into messages that the target PE executes. */
#ifndef STRATA_TRANSPORTS_RELAY_RELAY_H
#define STRATA_TRANSPORTS_RELAY_RELAY_H

#include "transports/fabric.h"

/* NULL on failure. One fabric is open at a time. */
const struct strata_transport *strata_relay_open(const struct strata_fabric *fabric,
                                                 const struct strata_transport_job *job,
                                                 struct strata_reason *why);

#endif
