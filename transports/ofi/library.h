/* libfabric itself. It exports only a few functions that we need; the rest of its interface is
 * inline calls through the objects that these return. */
#ifndef STRATA_TRANSPORTS_OFI_LIBRARY_H
#define STRATA_TRANSPORTS_OFI_LIBRARY_H

#include "base/message.h"

#include <rdma/fabric.h>
#include <rdma/fi_errno.h>

struct strata_ofi_library {
    __typeof__(fi_version) *version;
    __typeof__(fi_getinfo) *getinfo;
    __typeof__(fi_dupinfo) *dupinfo;
    __typeof__(fi_freeinfo) *freeinfo;
    __typeof__(fi_fabric) *fabric;
    __typeof__(fi_strerror) *strerror;
    uint32_t api_version; /* the older of the header's and the library's */
};
extern struct strata_ofi_library strata_ofi_library STRATA_HIDDEN;

/* The library then stays until the process ends. */
bool strata_ofi_library_load(struct strata_reason *why);

/* The words for a libfabric error number of either sign. */
const char *strata_ofi_error(ssize_t code);

/* Fills in the reason and returns false. */
bool strata_ofi_refuse(struct strata_reason *why, const char *format, ...) STRATA_PRINTF(2, 3);

#endif
