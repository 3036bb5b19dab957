/* Opens the chosen provider's domain, and tells the relay what it can do. */
#include "transports/ofi/domain.h"

#include "transports/ofi/choice.h"
#include "transports/ofi/operations.h"

#include <rdma/fi_endpoint.h>
#include <stdio.h>
#include <string.h>
#if FI_MAJOR_VERSION > 1 || FI_MINOR_VERSION >= 18
#include <rdma/fi_ext.h>
#endif

/* Some providers claim SIZE_MAX and keep lengths in 32 bits. */
#define TRANSFER_LIMIT STRATA_GIB

struct strata_ofi strata_ofi;

bool strata_ofi_check(ssize_t code, const char *what, struct strata_reason *why)
{
    if (code == 0) return true;
    const char *remedy = "FI_LOG_LEVEL=warn shows more";
    if (code == -FI_EMFILE) remedy = "raise ulimit -n";
    if (code == -FI_ENOMEM && (strata_ofi.mr_mode & FI_MR_ALLOCATED))
        remedy = "raise ulimit -l, or ask for less symmetric memory";
    return strata_ofi_refuse(why, "libfabric's %s provider cannot %s: %s; %s",
                             strata_ofi.info->fabric_attr->prov_name, what, strata_ofi_error(code),
                             remedy);
}

static bool keeps_order(const struct fi_info *info, const struct strata_fabric_traits *traits)
{
    uint64_t order = info->tx_attr->msg_order & info->rx_attr->msg_order;
    /* To libfabric a fetching atomic is a read. */
    uint64_t needed = FI_ORDER_WAW;
    if (traits->atomics[0][true] | traits->atomics[1][true])
        needed |= FI_ORDER_RAW | FI_ORDER_WAR | FI_ORDER_RAR;
    return strata_ofi_provider_has(strata_ofi.provider, STRATA_OFI_PLACES_IN_ORDER) &&
           (order & needed) == needed &&
           info->ep_attr->max_order_waw_size >= traits->largest_transfer;
}

/* Only the newer EFA cards write to memory themselves, and only an endpoint can tell. */
static bool is_efa_with_rdma(void)
{
    bool is_emulated = true;
#if FI_MAJOR_VERSION > 1 || FI_MINOR_VERSION >= 18
    struct fid_ep *endpoint;
    size_t size = sizeof(is_emulated);
    if (strcmp(strata_ofi.provider->name, "efa") != 0 ||
        fi_endpoint(strata_ofi.domain, strata_ofi.info, &endpoint, NULL) != 0)
        return false;
    fi_getopt(&endpoint->fid, FI_OPT_ENDPOINT, FI_OPT_EFA_EMULATED_WRITE, &is_emulated, &size);
    fi_close(&endpoint->fid);
#endif
    return !is_emulated;
}

static bool card_does_rma(void)
{
    return strata_ofi.has_rma &&
           strata_ofi_provider_has(strata_ofi.provider, STRATA_OFI_HARDWARE) &&
           (!strata_ofi_provider_has(strata_ofi.provider, STRATA_OFI_EMULATES_RMA) ||
            is_efa_with_rdma());
}

static void describe(struct strata_fabric_traits *traits)
{
    const struct fi_info *info = strata_ofi.info;
    *traits = (struct strata_fabric_traits){
        .is_hardware = card_does_rma(),
        .has_rma = strata_ofi.has_rma,
        .pins_memory = strata_ofi.has_rma && (strata_ofi.mr_mode & FI_MR_ALLOCATED),
        .registers_local = (strata_ofi.mr_mode & FI_MR_LOCAL) != 0,
        .largest_transfer = strata_min(info->ep_attr->max_msg_size, TRANSFER_LIMIT),
    };
    if (strata_ofi.has_rma && (info->caps & FI_ATOMIC)) strata_ofi_list_atomics(traits->atomics);
    uint32_t version = strata_ofi_library.version();
    snprintf(traits->description, sizeof(traits->description), "libfabric %u.%u, %s on %s",
             FI_MAJOR(version), FI_MINOR(version), info->fabric_attr->prov_name,
             info->domain_attr->name);
}

bool strata_ofi_open(const struct strata_fabric_host *host, struct strata_fabric_traits *traits,
                     struct strata_reason *why)
{
    struct fi_info *info = strata_ofi_choose(host, why);
    if (info == NULL) return false;
    /* Each operation states how far it must get. The default would only slow injected messages. */
    info->tx_attr->op_flags = 0;
    strata_ofi = (struct strata_ofi){
        .host = *host,
        .provider = strata_ofi_provider_of(info),
        .info = info,
        .mr_mode = info->domain_attr->mr_mode,
        .has_rma = host->may_offload && (info->caps & FI_RMA),
    };
    if (!strata_ofi_check(strata_ofi_library.fabric(info->fabric_attr, &strata_ofi.fabric, NULL),
                          "open its fabric", why) ||
        !strata_ofi_check(fi_domain(strata_ofi.fabric, info, &strata_ofi.domain, NULL),
                          "open its domain", why)) {
        strata_ofi_close();
        return false;
    }

    describe(traits);
    strata_ofi.keeps_order = keeps_order(info, traits);
    strata_ofi.flushes_by_read =
        strata_ofi.has_rma &&
        strata_ofi_provider_has(strata_ofi.provider, STRATA_OFI_COMPLETES_EARLY);
    host->debug("%s: registration mode %#x, keys of %zu bytes, injects %zu bytes, a fence %s",
                traits->description, (unsigned)strata_ofi.mr_mode, info->domain_attr->mr_key_size,
                info->tx_attr->inject_size, strata_ofi.keeps_order ? "is free" : "waits");
    return true;
}

void strata_ofi_close(void)
{
    if (strata_ofi.domain != NULL) fi_close(&strata_ofi.domain->fid);
    if (strata_ofi.fabric != NULL) fi_close(&strata_ofi.fabric->fid);
    if (strata_ofi.info != NULL) strata_ofi_library.freeinfo(strata_ofi.info);
    strata_ofi = (struct strata_ofi){0};
}
