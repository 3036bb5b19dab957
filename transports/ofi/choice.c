/* Chooses a provider and a device. libfabric applies FI_PROVIDER and the cards' own variables; we
 * rank what is left. */
#include "transports/ofi/choice.h"

#include "transports/ofi/providers.h"

#include <netinet/in.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* A provider may hide what it is not asked for, so there is one query for each, richest first. */
static const uint64_t capability_sets[] = {FI_MSG | FI_RMA | FI_ATOMIC, FI_MSG | FI_RMA, FI_MSG};

/* Best first. */
enum reach { ORDINARY, IPV6, GUESTS_ONLY, UNFIT };

static struct fi_info *query(const struct strata_fabric_host *host, uint64_t capabilities)
{
    struct fi_info *hints = strata_ofi_library.dupinfo(NULL);
    if (hints == NULL) return NULL;
    hints->caps = capabilities | (host->is_one_machine ? 0 : FI_LOCAL_COMM | FI_REMOTE_COMM);
    hints->mode = FI_CONTEXT | FI_CONTEXT2;
    hints->ep_attr->type = FI_EP_RDM;
    if (capabilities & FI_RMA) hints->tx_attr->op_flags = FI_DELIVERY_COMPLETE;
    /* Ports share the domain, and memory is registered while they are in use. */
    hints->domain_attr->threading = FI_THREAD_SAFE;
    hints->domain_attr->data_progress = FI_PROGRESS_MANUAL;
    hints->domain_attr->resource_mgmt = FI_RM_ENABLED;
    hints->domain_attr->mr_mode = FI_MR_LOCAL | FI_MR_RAW | FI_MR_VIRT_ADDR | FI_MR_ALLOCATED |
                                  FI_MR_PROV_KEY | FI_MR_ENDPOINT;
    struct fi_info *offers = NULL;
    int code =
        strata_ofi_library.getinfo(strata_ofi_library.api_version, NULL, NULL, 0, hints, &offers);
    strata_ofi_library.freeinfo(hints);
    return code == 0 ? offers : NULL;
}

static bool starts_with(const char *text, const char *prefix)
{
    return strncmp(text, prefix, strlen(prefix)) == 0;
}

static enum reach reach_of_interface(const struct strata_fabric_host *host,
                                     const struct fi_info *offer)
{
    const struct sockaddr_in *v4 = offer->src_addr;
    const struct sockaddr_in6 *v6 = offer->src_addr;
    if (offer->src_addr == NULL) return UNFIT;
    bool is_v4 = v4->sin_family == AF_INET;
    /* The scope of a link-local address means nothing on another machine. */
    if (!is_v4 && (v4->sin_family != AF_INET6 || IN6_IS_ADDR_LINKLOCAL(&v6->sin6_addr)))
        return UNFIT;

    const char *interface = offer->domain_attr->name;
    const char *variable = strata_ofi_interface_variable(strata_ofi_provider_of(offer));
    if (variable != NULL) {
        /* Left to itself, a provider takes any interface when it cannot find this one. */
        const char *chosen = getenv(variable);
        if (chosen == NULL || strcmp(interface, chosen) != 0) return UNFIT;
    } else {
        bool is_loopback = is_v4 ? ntohl(v4->sin_addr.s_addr) >> IN_CLASSA_NSHIFT == IN_LOOPBACKNET
                                 : IN6_IS_ADDR_LOOPBACK(&v6->sin6_addr);
        if (is_loopback != host->is_one_machine) return UNFIT;
        if (starts_with(interface, "docker") || starts_with(interface, "virbr")) return GUESTS_ONLY;
    }
    return is_v4 ? ORDINARY : IPV6;
}

static enum reach reach_of(const struct strata_fabric_host *host, const struct fi_info *offer,
                           uint64_t capabilities)
{
    const struct strata_ofi_provider *provider = strata_ofi_provider_of(offer);
    if (strata_ofi_provider_has(provider, STRATA_OFI_NODE_LOCAL) ||
        offer->ep_attr->max_msg_size < STRATA_OFI_MESSAGE_LIMIT)
        return UNFIT;
    if ((capabilities & FI_ATOMIC) &&
        strata_ofi_provider_has(provider, STRATA_OFI_EMULATES_ATOMICS))
        return UNFIT;
    if (host->needs_hardware && !strata_ofi_provider_has(provider, STRATA_OFI_HARDWARE))
        return UNFIT;
    if (provider->interface_variable != NULL) return reach_of_interface(host, offer);
    /* A card has no loopback that would keep other machines out. */
    return host->is_one_machine && !strata_ofi_user_chose_hardware() ? UNFIT : ORDINARY;
}

static bool is_on_this_numa_node(const struct fi_info *offer)
{
    const struct fi_bus_attr *bus = offer->nic != NULL ? offer->nic->bus_attr : NULL;
    unsigned node = 0;
    if (bus == NULL || bus->bus_type != FI_BUS_PCI || getcpu(NULL, &node) != 0) return false;

    const struct fi_pci_attr *pci = &bus->attr.pci;
    char path[64];
    snprintf(path, sizeof(path), "/sys/bus/pci/devices/%04x:%02x:%02x.%x/numa_node", pci->domain_id,
             pci->bus_id, pci->device_id, pci->function_id);
    FILE *file = fopen(path, "re");
    if (file == NULL) return false;
    char line[16];
    bool is_here = fgets(line, sizeof(line), file) != NULL && strtol(line, NULL, 10) == (long)node;
    fclose(file);
    return is_here;
}

/* Whether a PE on `other` can talk to one on `offer`. */
static bool is_same_network(const struct fi_info *offer, const struct fi_info *other)
{
    return strcmp(offer->fabric_attr->prov_name, other->fabric_attr->prov_name) == 0 &&
           strcmp(offer->fabric_attr->name, other->fabric_attr->name) == 0 &&
           offer->addr_format == other->addr_format &&
           offer->ep_attr->protocol == other->ep_attr->protocol;
}

/* Shares a node's PEs among its cards on the network of `first`, the nearest cards if any are. */
static const struct fi_info *choose_card(const struct fi_info *first)
{
    enum { CARD_LIMIT = 64 };
    const struct fi_info *cards[CARD_LIMIT] = {first};
    size_t count = 1;
    for (const struct fi_info *next = first->next; next && count < CARD_LIMIT; next = next->next) {
        bool is_new = is_same_network(first, next);
        for (size_t i = 0; i < count && is_new; i++)
            is_new = strcmp(cards[i]->domain_attr->name, next->domain_attr->name) != 0;
        if (is_new) cards[count++] = next;
    }

    size_t near_count = 0;
    for (size_t i = 0; i < count; i++)
        if (is_on_this_numa_node(cards[i])) cards[near_count++] = cards[i];
    const char *rank = getenv("PMIX_RANK");
    return cards[(rank ? strtoul(rank, NULL, 10) : 0) % (near_count > 0 ? near_count : count)];
}

static void explain_failure(const struct strata_fabric_host *host, bool had_offers,
                            struct strata_reason *why)
{
    const char *names = getenv("FI_PROVIDER");
    const struct strata_ofi_provider any = {0};
    const char *variable = strata_ofi_interface_variable(&any);
    if (host->needs_hardware)
        strata_ofi_refuse(why, "libfabric has no provider for a card that this job may use; see "
                               "fi_info -t FI_EP_RDM");
    else if (!had_offers && names != NULL)
        strata_ofi_refuse(why,
                          "FI_PROVIDER=%.100s leaves libfabric no provider of reliable messages "
                          "between nodes; unset it, or name one from fi_info -t FI_EP_RDM",
                          names);
    else if (variable != NULL)
        strata_ofi_refuse(why,
                          "libfabric has no usable provider on %s=%.100s; name one interface that "
                          "is up and has an address",
                          variable, getenv(variable));
    else
        strata_ofi_refuse(why,
                          "libfabric has no usable provider on %s; see fi_info -t FI_EP_RDM, and "
                          "choose with FI_PROVIDER or FI_TCP_IFACE",
                          host->is_one_machine ? "loopback"
                                               : "an interface that leaves this machine");
}

struct fi_info *strata_ofi_choose(const struct strata_fabric_host *host, struct strata_reason *why)
{
    /* Starting libfabric can take half a second. */
    if (host->needs_hardware && host->is_one_machine && !strata_ofi_user_chose_hardware()) {
        strata_ofi_refuse(
            why, "a job on one machine stays on loopback; name a card's provider in FI_PROVIDER");
        return NULL;
    }
    if (!strata_ofi_library_load(why)) return NULL;

    struct fi_info *lists[STRATA_COUNT(capability_sets)] = {0};
    const struct fi_info *best = NULL;
    enum reach best_reach = UNFIT;
    bool had_offers = false;
    for (size_t i = 0; i < STRATA_COUNT(capability_sets); i++) {
        uint64_t capabilities = capability_sets[i];
        if (!host->may_offload && capabilities != FI_MSG) continue;
        lists[i] = query(host, capabilities);
        for (const struct fi_info *offer = lists[i]; offer != NULL; offer = offer->next) {
            had_offers |=
                !strata_ofi_provider_has(strata_ofi_provider_of(offer), STRATA_OFI_NODE_LOCAL);
            enum reach reach = reach_of(host, offer, capabilities);
            if (reach < best_reach ||
                (reach == best_reach && reach != UNFIT &&
                 strata_ofi_provider_of(offer) < strata_ofi_provider_of(best))) {
                best = offer;
                best_reach = reach;
            }
        }
    }

    struct fi_info *chosen = NULL;
    if (best == NULL) {
        explain_failure(host, had_offers, why);
    } else {
        if (strata_ofi_provider_has(strata_ofi_provider_of(best), STRATA_OFI_HARDWARE))
            best = choose_card(best);
        chosen = strata_ofi_library.dupinfo(best);
        if (chosen == NULL) strata_ofi_refuse(why, "out of memory; free some");
    }
    for (size_t i = 0; i < STRATA_COUNT(lists); i++)
        if (lists[i] != NULL) strata_ofi_library.freeinfo(lists[i]);
    return chosen;
}
