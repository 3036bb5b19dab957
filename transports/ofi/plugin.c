/* The libfabric plug-in's one exported symbol. */
#include "transports/ofi/operations.h"
#include "transports/ofi/port.h"

__attribute__((visibility("default"))) const struct strata_fabric STRATA_FABRIC_SYMBOL = {
    .open = strata_ofi_open,
    .close = strata_ofi_close,
    .port_open = strata_ofi_port_open,
    .port_close = strata_ofi_port_close,
    .port_address = strata_ofi_port_address,
    .progress = strata_ofi_progress,
    .arm = strata_ofi_arm,
    .link_open = strata_ofi_link_open,
    .send = strata_ofi_send,
    .memory_open = strata_ofi_memory_open,
    .memory_close = strata_ofi_memory_close,
    .memory_key = strata_ofi_memory_key,
    .key_open = strata_ofi_key_open,
    .key_close = strata_ofi_key_close,
    .put = strata_ofi_put,
    .get = strata_ofi_get,
    .atomic = strata_ofi_atomic,
    .flush = strata_ofi_flush,
    .fence = strata_ofi_fence,
};
