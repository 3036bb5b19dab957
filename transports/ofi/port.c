/* Opens and closes ports, and makes links from their addresses. */
#include "transports/ofi/port.h"

#include "transports/ofi/choice.h"

#include <rdma/fi_cm.h>
#include <stdlib.h>
#include <string.h>

/* A provider keeps what arrives while no buffer is posted, so these counts affect only speed. */
enum { MAIN_BUFFERS = 32, OTHER_BUFFERS = 8, IN_FLIGHT_LIMIT = 1024 };

/* Not every provider reports a message that it has cut short. The spare room gives it away. */
enum { SMALL_BUFFER_SIZE = 1024, LARGE_BUFFER_SIZE = STRATA_OFI_MESSAGE_LIMIT + STRATA_CACHE_LINE };

/* An address is this, the endpoint's name, and the key to the probe target if there is one. */
struct address_head {
    uint64_t network; /* equal for two ports that speak the same protocol */
    uint64_t name_size;
};

static uint64_t network(void)
{
    const struct fi_info *info = strata_ofi.info;
    const char *provider = info->fabric_attr->prov_name;
    uint64_t formats = (uint64_t)info->addr_format << 32 | info->ep_attr->protocol;
    return strata_hash(STRATA_HASH_SEED, provider, strlen(provider)) ^ formats;
}

static int open_cq(struct strata_fabric_port *port)
{
    struct fi_cq_attr attributes = {
        .size = port->in_flight_limit + port->receives.count,
        .format = FI_CQ_FORMAT_MSG,
        .wait_obj = FI_WAIT_FD,
    };
    if (!strata_ofi_provider_has(strata_ofi.provider, STRATA_OFI_NEEDS_POLLING) &&
        fi_cq_open(strata_ofi.domain, &attributes, &port->cq, NULL) == 0) {
        if (fi_control(&port->cq->fid, FI_GETWAIT, &port->descriptor) != 0) port->descriptor = -1;
        return 0;
    }
    port->cq = NULL;
    attributes.wait_obj = FI_WAIT_NONE;
    return fi_cq_open(strata_ofi.domain, &attributes, &port->cq, NULL);
}

static int open_endpoint(struct strata_fabric_port *port)
{
    struct fi_av_attr attributes = {
        .type = strata_ofi.info->domain_attr->av_type,
        .count = (size_t)strata_ofi.host.pe_count,
    };
    int code = open_cq(port);
    if (code == 0) code = fi_av_open(strata_ofi.domain, &attributes, &port->av, NULL);
    if (code == 0) code = fi_endpoint(strata_ofi.domain, strata_ofi.info, &port->endpoint, NULL);
    if (code == 0) code = fi_ep_bind(port->endpoint, &port->av->fid, 0);
    if (code == 0) code = fi_ep_bind(port->endpoint, &port->cq->fid, FI_TRANSMIT | FI_RECV);
    if (code != 0) return code;
#if FI_MAJOR_VERSION > 1 || FI_MINOR_VERSION >= 21
    /* EFA's own path within a node would leave files in /dev/shm after a crash. */
    const bool no = false;
    fi_setopt(&port->endpoint->fid, FI_OPT_ENDPOINT, FI_OPT_SHARED_MEMORY_PERMITTED, &no,
              sizeof(no));
#endif
    return fi_enable(port->endpoint);
}

static bool open_probe_target(struct strata_fabric_port *port, struct strata_reason *why)
{
    if (!strata_ofi.flushes_by_read || port != strata_ofi.main_port) return true;
    static uint64_t word;
    port->probe_target =
        strata_ofi_memory_open_on(port->endpoint, &word, sizeof(word), FI_REMOTE_READ, why);
    return port->probe_target != NULL;
}

static int make_address(struct strata_fabric_port *port)
{
    unsigned char name[256];
    size_t name_size = sizeof(name);
    int code = fi_getname(&port->endpoint->fid, name, &name_size);
    if (code != 0) return code;

    const struct address_head head = {network(), name_size};
    size_t key_size = port->probe_target != NULL ? port->probe_target->key_size : 0;
    port->address_size = sizeof(head) + name_size + key_size;
    port->address = malloc(port->address_size);
    if (port->address == NULL) return -FI_ENOMEM;
    memcpy(port->address, &head, sizeof(head));
    memcpy(port->address + sizeof(head), name, name_size);
    if (key_size > 0)
        memcpy(port->address + sizeof(head) + name_size, port->probe_target->key, key_size);
    return 0;
}

struct strata_fabric_port *strata_ofi_port_open(void *owner, struct strata_reason *why)
{
    struct strata_fabric_port *port = calloc(1, sizeof(*port));
    if (port == NULL) {
        strata_ofi_refuse(why, "out of memory; free some");
        return NULL;
    }
    if (strata_ofi.main_port == NULL) strata_ofi.main_port = port;
    unsigned count = port == strata_ofi.main_port ? MAIN_BUFFERS : OTHER_BUFFERS;
    size_t queue_size = strata_ofi.info->tx_attr->size;
    port->owner = owner;
    port->descriptor = -1;
    port->in_flight_limit = strata_min(strata_max(queue_size, 1), IN_FLIGHT_LIMIT);
    port->receives = (struct strata_ofi_pool){.buffer_size = LARGE_BUFFER_SIZE, .count = count};
    port->large = port->receives;
    port->small =
        (struct strata_ofi_pool){.buffer_size = SMALL_BUFFER_SIZE, .count = STRATA_OFI_POOL_LIMIT};
    TAILQ_INIT(&port->writes);
    TAILQ_INIT(&port->others);

    if (strata_ofi_check(open_endpoint(port), "open an endpoint", why) &&
        strata_ofi_pool_open(&port->receives, port->endpoint, why) &&
        strata_ofi_check(strata_ofi_post_receives(port), "post receive buffers", why) &&
        open_probe_target(port, why) &&
        strata_ofi_check(make_address(port), "name its endpoint", why))
        return port;
    strata_ofi_port_close(port);
    return NULL;
}

static void deregister(struct strata_fabric_port *port)
{
    for (struct strata_ofi_request *r = TAILQ_FIRST(&port->writes); r; r = TAILQ_NEXT(r, in_port))
        strata_ofi_request_release(r);
    for (struct strata_ofi_request *r = TAILQ_FIRST(&port->others); r; r = TAILQ_NEXT(r, in_port))
        strata_ofi_request_release(r);
    strata_ofi_pool_deregister(&port->receives);
    strata_ofi_pool_deregister(&port->small);
    strata_ofi_pool_deregister(&port->large);
    strata_ofi_memory_close(port->probe_target);
}

void strata_ofi_port_close(struct strata_fabric_port *port)
{
    if (port == strata_ofi.main_port) strata_ofi.main_port = NULL;
    /* Registrations outlive the endpoint that may be using them, unless they are bound to it. */
    bool is_bound = (strata_ofi.mr_mode & FI_MR_ENDPOINT) != 0;
    if (is_bound) deregister(port);
    int code = port->endpoint != NULL ? fi_close(&port->endpoint->fid) : 0;
    if (code != 0) {
        /* It may still write to its buffers and contexts, so they must stay. */
        strata_ofi.host.debug("libfabric cannot close an endpoint: %s", strata_ofi_error(code));
        return;
    }
    if (!is_bound) deregister(port);

    if (port->av != NULL) fi_close(&port->av->fid);
    if (port->cq != NULL) fi_close(&port->cq->fid);
    strata_ofi_pool_close(&port->receives);
    strata_ofi_pool_close(&port->small);
    strata_ofi_pool_close(&port->large);
    while (!SLIST_EMPTY(&port->links)) {
        struct strata_fabric_link *link = SLIST_FIRST(&port->links);
        SLIST_REMOVE_HEAD(&port->links, in_port);
        strata_ofi_key_close(link->probe_key);
        free(link);
    }
    free(port->address);
    free(port);
}

const void *strata_ofi_port_address(struct strata_fabric_port *port, size_t *size)
{
    *size = port->address_size;
    return port->address;
}

static bool connect_link(struct strata_fabric_link *link, const unsigned char *address, size_t size,
                         struct strata_reason *why)
{
    struct address_head head = {0};
    if (size >= sizeof(head)) memcpy(&head, address, sizeof(head));
    /* fi_av_insert takes no length, and wants the alignment of a struct. */
    _Alignas(max_align_t) unsigned char name[256] = {0};
    if (head.network != network() || head.name_size > strata_min(size - sizeof(head), sizeof(name)))
        return strata_ofi_refuse(why,
                                 "PE %d does not use libfabric's %s provider with addresses like "
                                 "ours; set FI_PROVIDER and the interface alike on every node",
                                 link->pe, strata_ofi.info->fabric_attr->prov_name);
    memcpy(name, address + sizeof(head), head.name_size);
    int inserted = fi_av_insert(link->port->av, name, 1, &link->address, 0, NULL);
    if (inserted != 1)
        return strata_ofi_check(inserted < 0 ? inserted : -FI_EADDRNOTAVAIL, "take an address",
                                why);

    size_t used = sizeof(head) + head.name_size;
    if (used == size || !strata_ofi.flushes_by_read) return true;
    link->probe_key = strata_ofi_key_open(link, address + used, size - used, why);
    return link->probe_key != NULL;
}

struct strata_fabric_link *strata_ofi_link_open(struct strata_fabric_port *port,
                                                const void *address, size_t size, int pe,
                                                struct strata_reason *why)
{
    struct strata_fabric_link *link = calloc(1, sizeof(*link));
    if (link == NULL) {
        strata_ofi_refuse(why, "out of memory; free some");
        return NULL;
    }
    link->port = port;
    link->pe = pe;
    if (!connect_link(link, address, size, why)) {
        free(link);
        return NULL;
    }
    SLIST_INSERT_HEAD(&port->links, link, in_port);
    return link;
}
