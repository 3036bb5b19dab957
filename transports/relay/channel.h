/* The transport's operations: each takes the offloaded path or the gathered one. */
#ifndef STRATA_TRANSPORTS_RELAY_CHANNEL_H
#define STRATA_TRANSPORTS_RELAY_CHANNEL_H

#include "transports/transport.h"

/* Fills in the members that concern channels. */
void strata_relay_channels_install(struct strata_transport *transport);

#endif
