/* Chooses a provider and a device from what libfabric offers. */
#ifndef STRATA_TRANSPORTS_OFI_CHOICE_H
#define STRATA_TRANSPORTS_OFI_CHOICE_H

#include "transports/fabric.h"
#include "transports/ofi/library.h"

enum { STRATA_OFI_MESSAGE_LIMIT = STRATA_FABRIC_HEAD_LIMIT + STRATA_FABRIC_BODY_LIMIT };

/* Loads the library if it may be of use. The caller frees the result, which is NULL on failure. */
struct fi_info *strata_ofi_choose(const struct strata_fabric_host *host, struct strata_reason *why);

#endif
