/* Each pair of nodes uses what both of their cards can do. */
#include "transports/fpga/channels.h"

#include "base/launcher.h"
#include "base/settings.h"
#include "transports/fpga/card.h"

#include <errno.h>
#include <stdlib.h>

enum { PSN_MASK = 0xffffff };

/* What a node tells the others. One PSN starts all of its channels. */
struct endpoint {
    uint64_t mac;
    uint32_t ip;
    uint32_t psn;
    uint32_t options;
    enum strata_fpga_port port;
    uint32_t per_node; /* channels: 1, or 2 for twins */
    struct strata_fpga_channels channels;
};

static void insist(int error, const char *what)
{
    struct strata_reason why;
    if (error != 0 && !strata_fpga_refuse(&why, error, what, 0))
        strata_fatal("shmem_init", "%s", why.text);
}

static int reserve(struct endpoint *own, uint32_t per_node)
{
    struct strata_fpga_device *device = strata_fpga_card.device;
    own->per_node = per_node;
    return device->ops->reserve_channels(
        device, per_node * (uint32_t)strata_fpga_card.job.node_count, &own->channels);
}

static void publish_endpoint(void)
{
    const struct strata_fpga_card_info *info = &strata_fpga_card.device->info;
    struct endpoint own = {.mac = info->mac,
                           .ip = info->ip,
                           .options = info->options,
                           .port = strata_settings.fpga_port};
    strata_fpga_fill_randomly(&own.psn, sizeof own.psn);
    own.psn &= PSN_MASK;
    bool wants_twins =
        own.port == STRATA_BOTH_PORTS && strata_fpga_card.job.node_count > 1 &&
        strata_fpga_card_has(STRATA_NIC_OPTION_TWO_PORTS | STRATA_NIC_OPTION_ORDERING) &&
        2 * (uint32_t)strata_fpga_card.job.node_count <= info->channels;
    int error = reserve(&own, wants_twins ? 2 : 1);
    if (error == ENOSPC && wants_twins) {
        strata_warn("shmem_init",
                    "%s has too few channels left for two to each node, so this node does not "
                    "stripe; end other jobs, or set SHMEM_FPGA_PORT",
                    info->name);
        error = reserve(&own, 1);
    }
    insist(error, "channels");
    strata_launcher_publish("endpoint", &own, sizeof own);
}

static struct endpoint endpoint_of(int node)
{
    struct endpoint *fetched =
        strata_launcher_fetch(strata_fpga_card.nodes[node].first_pe, "endpoint", NULL);
    struct endpoint endpoint = *fetched;
    free(fetched);
    return endpoint;
}

/* Of the first channel to another node. A node that names no port follows a peer that does. */
static uint32_t flags_between(const struct endpoint *own, const struct endpoint *theirs,
                              bool has_twins)
{
    uint32_t shared = own->options & theirs->options, flags = STRATA_NIC_CHANNEL_VENDOR_OPCODES;
    enum strata_fpga_port port = own->port != STRATA_BOTH_PORTS ? own->port : theirs->port;
    if (shared & STRATA_NIC_OPTION_PACKING) flags |= STRATA_NIC_CHANNEL_PACKS;
    if (has_twins) flags |= STRATA_NIC_CHANNEL_EXTENDED_OPCODES | STRATA_NIC_CHANNEL_TWIN;
    if (port == STRATA_PORT_1) flags |= STRATA_NIC_CHANNEL_SECOND_PORT;
    if (port == STRATA_BOTH_PORTS && (shared & STRATA_NIC_OPTION_TWO_PORTS))
        flags |= STRATA_NIC_CHANNEL_FAILOVER;
    return flags;
}

static void open_channels(const struct endpoint *own, const struct endpoint *theirs, int node)
{
    struct strata_fpga_device *device = strata_fpga_card.device;
    const struct strata_fpga_node *other = &strata_fpga_card.nodes[node];
    struct strata_fpga_peer peer = {
        .mac = theirs->mac,
        .ip = theirs->ip,
        .qp = theirs->channels.first_qp + theirs->per_node * (uint32_t)strata_fpga_card.own_node,
        .send_psn = own->psn,
        .receive_psn = theirs->psn,
        .flags = node == strata_fpga_card.own_node ? STRATA_NIC_CHANNEL_VENDOR_OPCODES
                                                   : flags_between(own, theirs, other->has_twins),
    };
    int error = device->ops->open_channel(device, other->channel, &peer);
    if (error == 0 && other->has_twins) {
        peer.qp++;
        peer.flags |= STRATA_NIC_CHANNEL_SECOND_PORT;
        error = device->ops->open_channel(device, other->channel + 1U, &peer);
    }
    if (error == EHOSTUNREACH)
        strata_fatal("shmem_init",
                     "PE %d on %s does not answer ARP, or %s has no route to it; check that host "
                     "and the network",
                     other->first_pe, other->host, device->info.name);
    insist(error, "channels");
}

/* Every PE finds the same fault. */
static void check_second_ports(const struct endpoint *endpoints)
{
    const struct strata_fpga_card *card = &strata_fpga_card;
    bool is_named = false;
    for (int node = 0; node < card->job.node_count; node++)
        is_named |= endpoints[node].port == STRATA_PORT_1;
    for (int node = 0; is_named && node < card->job.node_count; node++)
        if (!(endpoints[node].options & STRATA_NIC_OPTION_TWO_PORTS))
            strata_fatal_once("shmem_init",
                              "SHMEM_FPGA_PORT is 1, but the card of PE %d on %s has only port 0; "
                              "choose that, or unset it",
                              card->nodes[node].first_pe, card->nodes[node].host);
}

void strata_fpga_card_connect(const struct strata_fpga_secret *domain)
{
    struct strata_fpga_card *card = &strata_fpga_card;
    bool is_first = card->job.pe == card->nodes[card->own_node].first_pe;
    insist(card->device->ops->join(card->device, domain), "protection domains");
    if (is_first) publish_endpoint();
    strata_launcher_exchange();

    struct endpoint *endpoints = strata_allocate((size_t)card->job.node_count, sizeof *endpoints);
    for (int node = 0; node < card->job.node_count; node++)
        endpoints[node] = endpoint_of(node);
    check_second_ports(endpoints);
    const struct endpoint *own = &endpoints[card->own_node];
    card->has_twins = own->per_node == 2;
    card->options = own->options;
    for (int node = 0; node < card->job.node_count; node++) {
        card->options &= endpoints[node].options;
        card->nodes[node].channel =
            (uint16_t)(own->channels.first + own->per_node * (uint32_t)node);
        card->nodes[node].has_twins =
            card->has_twins && endpoints[node].per_node == 2 && node != card->own_node;
        if (is_first) open_channels(own, &endpoints[node], node);
    }
    free(endpoints);
}
