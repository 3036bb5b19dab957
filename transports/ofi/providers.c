/* The providers that we know, best first, and the variables by which users steer them. */
#include "transports/ofi/providers.h"

#include <stdlib.h>
#include <string.h>

enum {
    HARDWARE = STRATA_OFI_HARDWARE,
    EMULATES_RMA = STRATA_OFI_EMULATES_RMA,
    EMULATES_ATOMICS = STRATA_OFI_EMULATES_ATOMICS,
    PLACES_IN_ORDER = STRATA_OFI_PLACES_IN_ORDER,
    COMPLETES_EARLY = STRATA_OFI_COMPLETES_EARLY,
    NEEDS_POLLING = STRATA_OFI_NEEDS_POLLING,
    NODE_LOCAL = STRATA_OFI_NODE_LOCAL
};

static const struct strata_ofi_provider providers[] = {
    /* Ordered writes would cost Slingshot its adaptive routing, so we do not ask for them. */
    {"cxi", HARDWARE, NULL},
    {"efa", HARDWARE | EMULATES_RMA | EMULATES_ATOMICS, NULL},
    {"opx", HARDWARE | EMULATES_RMA | EMULATES_ATOMICS | NEEDS_POLLING, NULL},
    {"psm2", HARDWARE | EMULATES_RMA | EMULATES_ATOMICS | NEEDS_POLLING, NULL},
    {"verbs;ofi_rxm", HARDWARE | EMULATES_ATOMICS | PLACES_IN_ORDER | COMPLETES_EARLY, NULL},
    {"tcp", PLACES_IN_ORDER, "FI_TCP_IFACE"},
    {"tcp;ofi_rxm", PLACES_IN_ORDER, "FI_TCP_IFACE"},
    {"net", PLACES_IN_ORDER, "FI_NET_IFACE"},
    {"net;ofi_rxm", PLACES_IN_ORDER, "FI_NET_IFACE"},
    /* In libfabric 1.17, concurrent atomics crash the first of these and the second can stall. */
    {"udp;ofi_rxd", EMULATES_ATOMICS | NEEDS_POLLING, "FI_UDP_IFACE"},
    {"sockets", NEEDS_POLLING, "FI_SOCKETS_IFACE"},
    {"shm", NODE_LOCAL, NULL},
    {"sm2", NODE_LOCAL, NULL},
    {"any other", NEEDS_POLLING, NULL},
};

const struct strata_ofi_provider *strata_ofi_provider_of(const struct fi_info *info)
{
    size_t i = 0;
    while (i < STRATA_COUNT(providers) - 1 &&
           strcmp(providers[i].name, info->fabric_attr->prov_name) != 0)
        i++;
    return &providers[i];
}

static bool is_set(const char *variable)
{
    const char *value = variable != NULL ? getenv(variable) : NULL;
    return value != NULL && value[0] != '\0';
}

const char *strata_ofi_interface_variable(const struct strata_ofi_provider *provider)
{
    if (is_set(provider->interface_variable)) return provider->interface_variable;
    for (size_t i = 0; i < STRATA_COUNT(providers); i++)
        if (is_set(providers[i].interface_variable)) return providers[i].interface_variable;
    return NULL;
}

bool strata_ofi_user_chose_hardware(void)
{
    static const char *const variables[] = {"FI_CXI_DEVICE_NAME", "FI_EFA_IFACE",
                                            "FI_OPX_HFI_SELECT", "FI_VERBS_DEVICE_NAME",
                                            "FI_VERBS_IFACE"};
    for (size_t i = 0; i < STRATA_COUNT(variables); i++)
        if (is_set(variables[i])) return true;
    /* A list that starts with a caret only rules providers out. */
    const char *names = getenv("FI_PROVIDER");
    return names != NULL && names[0] != '\0' && names[0] != '^';
}
