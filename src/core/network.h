/* Chooses and starts the transport between nodes. A job on one node has one only if it names one
 * whose hardware can hold spaces, and uses it for nothing but those. */
#ifndef STRATA_CORE_NETWORK_H
#define STRATA_CORE_NETWORK_H

#include "base/launcher.h"
#include "base/message.h"

bool strata_network_configure(struct strata_reason *why);

/* Whether the settings ask for one network transport by name. */
bool strata_network_is_named(void);

/* These two are collective. After the second, no PE needs anything more from another. */
void strata_network_open(const struct strata_launch *launch);
void strata_network_retire(void);

void strata_network_close(void);

#endif
