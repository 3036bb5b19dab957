/* Opens and closes the relay, and settles with the other PEs what the fabric will be asked to do.
 */
#include "transports/relay/relay.h"

#include "base/settings.h"
#include "transports/relay/background.h"
#include "transports/relay/channel.h"
#include "transports/relay/offload.h"
#include "transports/relay/port.h"
#include "transports/relay/serve.h"
#include "transports/relay/watchdog.h"
#include "transports/relay/window.h"

#include <errno.h>
#include <stdlib.h>
#include <sys/random.h>
#include <unistd.h>

struct card {
    uint64_t cookie; /* PE 0's is the job's */
    struct relay_host_name host;
    bool offloads_rma;
    bool offloads_atomics;
    unsigned atomics[2][2];
    size_t largest_transfer;
    char address[];
};

struct strata_relay strata_relay;

static struct strata_transport transport;
static struct strata_fabric_host host;
static struct card *own_card;
static size_t own_card_size;

static const void *card(size_t *size)
{
    *size = own_card_size;
    return own_card;
}

/* The job does only what every PE can, so that all use one path for a word. */
static void add_peer(int pe, const void *bytes, size_t size)
{
    const struct card *peer = bytes;
    struct strata_fabric_traits *traits = &strata_relay.traits;
    if (pe == 0) strata_relay.cookie = peer->cookie;
    strata_relay.addresses[pe] = relay_blob_of(peer->address, size - sizeof *peer);
    strata_relay.host_names[pe] = peer->host;
    strata_relay.offloads_rma &= peer->offloads_rma;
    strata_relay.offloads_atomics &= peer->offloads_atomics;
    traits->largest_transfer = strata_min(traits->largest_transfer, peer->largest_transfer);
    for (int i = 0; i < 4; i++)
        traits->atomics[i / 2][i % 2] &= peer->atomics[i / 2][i % 2];
}

static void start(void)
{
    transport.atomics_match_cpu = !strata_relay.offloads_atomics;
    transport.pins_memory = strata_relay.offloads_rma && strata_relay.traits.pins_memory;
    snprintf(transport.description, sizeof transport.description, "%s; %s",
             strata_relay.traits.description,
             strata_relay.offloads_atomics ? "puts, gets and atomics are offloaded"
             : strata_relay.offloads_rma
                 ? "puts and gets are offloaded, and atomics are gathered into messages"
                 : "operations are gathered into messages");
    strata_watchdog_start();
    strata_background_start();
}

static void close_relay(void)
{
    strata_background_stop();
    while (strata_relay.port_count > 0)
        strata_port_close(&strata_relay.ports[--strata_relay.port_count]);
    strata_relay.fabric->close();
    for (int pe = 0; pe < strata_relay.job.pe_count; pe++)
        free(strata_relay.addresses[pe].data);
    free(strata_relay.addresses);
    free(strata_relay.host_names);
    free(own_card);
    own_card = NULL;
}

static bool choose_offload(struct strata_reason *why)
{
    const struct strata_fabric_traits *traits = &strata_relay.traits;
    enum strata_offload wish = strata_settings.network_offload;
    bool has_atomics = strata_offload_covers_atomics(traits);
    if ((wish >= STRATA_OFFLOAD_RMA && !traits->has_rma) ||
        (wish == STRATA_OFFLOAD_ALL && !has_atomics))
        return strata_refuse(
            why, "%s lacks the operations that SHMEM_NETWORK_OFFLOAD asks for; unset it",
            traits->description);
    bool by_default = wish == STRATA_OFFLOAD_AUTO && traits->is_hardware && traits->has_rma;
    strata_relay.offloads_rma = by_default || wish >= STRATA_OFFLOAD_RMA;
    strata_relay.offloads_atomics = (by_default && has_atomics) || wish == STRATA_OFFLOAD_ALL;
    return true;
}

static bool write_card(struct strata_reason *why)
{
    size_t size;
    const void *address = strata_relay.fabric->port_address(RELAY_MAIN_PORT->fabric, &size);
    own_card_size = sizeof *own_card + size;
    own_card = strata_allocate(1, own_card_size);
    gethostname(own_card->host.text, sizeof own_card->host.text - 1);
    own_card->offloads_rma = strata_relay.offloads_rma;
    own_card->offloads_atomics = strata_relay.offloads_atomics;
    own_card->largest_transfer = strata_relay.traits.largest_transfer;
    memcpy(own_card->atomics, strata_relay.traits.atomics, sizeof own_card->atomics);
    memcpy(own_card->address, address, size);
    return getentropy(&own_card->cookie, sizeof own_card->cookie) == 0 ||
           strata_refuse(why, "getrandom failed (%s); allow that system call", strerror(errno));
}

const struct strata_transport *strata_relay_open(const struct strata_fabric *fabric,
                                                 const struct strata_transport_job *job,
                                                 struct strata_reason *why)
{
    strata_relay = (struct strata_relay){.fabric = fabric, .job = *job};
    enum strata_offload wish = strata_settings.network_offload;
    /* Unless it is named, a fabric is tried without hardware only after some node has had none. */
    bool is_software = !job->is_named && !job->needs_hardware;
    host = (struct strata_fabric_host){.is_one_machine = job->is_one_machine,
                                       .needs_hardware = job->needs_hardware,
                                       .may_offload = wish != STRATA_OFFLOAD_NONE &&
                                                      !(wish == STRATA_OFFLOAD_AUTO && is_software),
                                       .pe_count = job->pe_count,
                                       .received = strata_serve_message,
                                       .completed = strata_port_complete,
                                       .failed = strata_watchdog_failed,
                                       .debug = strata_debug};
    if (!fabric->open(&host, &strata_relay.traits, why)) return NULL;
    /* A library's software puts would go unused, and would still serve whoever sends one. */
    if (wish == STRATA_OFFLOAD_AUTO && host.may_offload && !strata_relay.traits.is_hardware) {
        fabric->close();
        host.may_offload = false;
        if (!fabric->open(&host, &strata_relay.traits, why)) return NULL;
    }
    strata_relay.addresses = strata_allocate((size_t)job->pe_count, sizeof *strata_relay.addresses);
    strata_relay.host_names =
        strata_allocate((size_t)job->pe_count, sizeof *strata_relay.host_names);
    strata_relay.port_count = choose_offload(why) && strata_port_open(RELAY_MAIN_PORT, 0, why);
    if (strata_relay.port_count == 0 || !write_card(why)) {
        close_relay();
        return NULL;
    }
    transport = (struct strata_transport){.card = card,
                                          .add_peer = add_peer,
                                          .start = start,
                                          .retire = strata_watchdog_retire,
                                          .halt = strata_background_stop,
                                          .close = close_relay,
                                          .window_open = strata_relay_window_open,
                                          .window_key = strata_relay_window_key,
                                          .window_add_peer = strata_relay_window_add_peer,
                                          .window_close = strata_relay_window_close};
    strata_relay_channels_install(&transport);
    return &transport;
}
