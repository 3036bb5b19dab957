/* The one open domain, which all ports share, and what follows from its attributes. */
#ifndef STRATA_TRANSPORTS_OFI_DOMAIN_H
#define STRATA_TRANSPORTS_OFI_DOMAIN_H

#include "transports/fabric.h"
#include "transports/ofi/providers.h"

#include <rdma/fi_domain.h>

/* Constant between open and close, but for main_port, which is set before there is another. */
struct strata_ofi {
    struct strata_fabric_host host;
    const struct strata_ofi_provider *provider;
    struct fi_info *info;
    struct fid_fabric *fabric;
    struct fid_domain *domain;
    struct strata_fabric_port *main_port;
    int mr_mode;
    bool has_rma;
    bool keeps_order;     /* of puts and atomics to one target */
    bool flushes_by_read; /* see order.c */
};
extern struct strata_ofi strata_ofi STRATA_HIDDEN;

bool strata_ofi_open(const struct strata_fabric_host *host, struct strata_fabric_traits *traits,
                     struct strata_reason *why);
void strata_ofi_close(void);

/* True if libfabric's `code` is success. Otherwise the reason says that it could not do `what`. */
bool strata_ofi_check(ssize_t code, const char *what, struct strata_reason *why);

#endif
