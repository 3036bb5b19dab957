/* The transport's life: finding a card, meeting the other PEs, and ending. */
#include "transports/fpga/fpga.h"

#include "base/settings.h"
#include "transports/fpga/card.h"
#include "transports/fpga/card_memory.h"
#include "transports/fpga/channels.h"
#include "transports/fpga/collectives.h"
#include "transports/fpga/failure.h"
#include "transports/fpga/operations.h"
#include "transports/fpga/simulated/simulator.h"
#include "transports/fpga/strided.h"
#include "transports/fpga/summary.h"
#include "transports/fpga/watchdog.h"
#include "transports/fpga/window.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* What a PE tells the others before the start. */
struct introduction {
    struct strata_fpga_node node;
    struct strata_fpga_secret domain;    /* that of a node's first PE is used */
    struct strata_sim_address simulator; /* only PE 0's is filled in */
};

static struct strata_transport transport;
static struct introduction own;
static bool has_retired;

static const void *introduce(size_t *size)
{
    *size = sizeof own;
    return &own;
}

static void add_peer(int pe, const void *content, size_t size)
{
    struct strata_fpga_card *card = &strata_fpga_card;
    struct introduction peer = {0};
    memcpy(&peer, content, strata_min(size, sizeof peer));
    int node = strata_fpga_node_of(pe);
    if (pe == 0) own.simulator = peer.simulator;
    if (node == card->own_node) card->node_pes++;
    if (pe > card->nodes[node].first_pe) return;
    card->nodes[node] = peer.node;
    if (node == card->own_node) own.domain = peer.domain;
}

static void start(void)
{
    struct strata_fpga_card *card = &strata_fpga_card;
    struct strata_reason why;
    if (card->is_simulated) card->device = strata_sim_attach(&own.simulator, card->own_node, &why);
    if (!card->device) strata_fatal_once("shmem_init", "%s", why.text);
    strata_fpga_summary_begin(card->is_simulated ? own.simulator.name : NULL);
    strata_fpga_card_connect(&own.domain);
    strata_fpga_streams_open();
    strata_fpga_watchdog_start();
    bool has_strides = strata_fpga_card_has(STRATA_NIC_OPTION_STRIDES);
    transport.put_blocks = has_strides ? strata_fpga_put_blocks : NULL;
    transport.get_blocks = has_strides ? strata_fpga_get_blocks : NULL;
    const struct strata_fpga_card_info *info = &card->device->info;
    snprintf(transport.description, sizeof transport.description,
             "%s, with %u queues and an MTU of %u%s", info->name, info->queues,
             1U << info->mtu_order, card->has_twins ? ", striping over two ports" : "");
}

static void retire(void)
{
    strata_fpga_watchdog_stop();
    strata_fpga_excuse_failures(true);
    has_retired = true;
}

static void halt(void)
{
    strata_fpga_watchdog_stop();
    if (has_retired) strata_fpga_summary_print();
}

static void close_transport(void)
{
    struct strata_fpga_card *card = &strata_fpga_card;
    halt();
    strata_fpga_collectives_close();
    strata_fpga_streams_close();
    if (card->device) card->device->ops->close(card->device);
    free(card->nodes);
    *card = (struct strata_fpga_card){0};
}

/* The job's first window is the library's own, which lasts to the end. */
static void add_window_peer(struct strata_window *window, int pe, const void *key, size_t size)
{
    strata_fpga_window_add_peer(window, pe, key, size);
    if (pe == strata_fpga_card.job.watched_pe)
        strata_fpga_watchdog_offer((struct strata_target){window, 0, pe});
}

/* The card serves other PEs by itself, but this one may be waiting for the answer to a batch. */
static bool progress(void)
{
    strata_fpga_watchdog_end_batches();
    return false;
}

static struct strata_transport transport = {
    .card = introduce,
    .add_peer = add_peer,
    .start = start,
    .retire = retire,
    .halt = halt,
    .close = close_transport,
    .atomics_match_cpu = false,
    .fence_covers_own_node = true,
    .pins_memory = true,
    .window_open = strata_fpga_window_open,
    .window_key = strata_fpga_window_key,
    .window_add_peer = add_window_peer,
    .window_close = strata_fpga_window_close,
    .memory_available = strata_fpga_memory_available,
    .window_allocate = strata_fpga_window_allocate,
    .memory_map = strata_fpga_memory_map,
    .channel_open = strata_fpga_stream_acquire,
    .channel_close = strata_fpga_stream_release,
    .put = strata_fpga_put,
    .get = strata_fpga_get,
    .atomic = strata_fpga_atomic,
    .put_signal = strata_fpga_put_signal,
    .fence = strata_fpga_fence,
    .quiet = strata_fpga_quiet,
    .await_stores = strata_fpga_await_stores,
    .set_batching = strata_fpga_set_batching,
    .progress = progress,
    .offload = &strata_fpga_collectives,
};

static bool prepare_simulator(const struct strata_transport_job *job, struct strata_reason *why)
{
    if (!job->is_named) return strata_refuse(why, "the machine has no card");
    if (!job->is_one_machine)
        return strata_refuse(why, "the machine has no card, and simulated cards cannot join "
                                  "several machines; run on one, or choose another transport");
    if (job->pe != 0) return true;
    return job->is_a_trial ? strata_sim_is_installed(why)
                           : strata_sim_start(job->node_count, &own.simulator, why);
}

static struct strata_fpga_device *open_real_card(const struct strata_transport_job *job,
                                                 struct strata_reason *why)
{
    struct strata_fpga_device *device = strata_fpga_pci_open(0, why);
    if (device && job->pe == 0 &&
        (strata_settings.fpga_faults.length || strata_settings.fpga_pcap.length ||
         strata_settings.fpga_waves.length))
        strata_warn("shmem_init", "SHMEM_FPGA_FAULTS, SHMEM_FPGA_PCAP and SHMEM_FPGA_WAVES have no "
                                  "effect on a real card; unset them");
    if (device && job->pe == 0 && strata_settings.fpga_without.length)
        strata_warn("shmem_init", "SHMEM_FPGA_WITHOUT has no effect on a real card; unset it");
    return device;
}

const struct strata_transport *strata_fpga_open(const struct strata_transport_job *job,
                                                struct strata_reason *why)
{
    struct strata_fpga_card *card = &strata_fpga_card;
    own = (struct introduction){.node = {.first_pe = job->pe}};
    *card = (struct strata_fpga_card){.job = *job, .is_simulated = strata_fpga_pci_count() == 0};
    if (!card->is_simulated) card->device = open_real_card(job, why);
    if (card->is_simulated ? !prepare_simulator(job, why) : !card->device) return NULL;

    card->own_node = strata_fpga_node_of(job->pe);
    card->nodes = strata_allocate((size_t)job->node_count, sizeof *card->nodes);
    for (int node = 0; node < job->node_count; node++)
        card->nodes[node].first_pe = job->pe_count;
    gethostname(own.node.host, sizeof own.node.host - 1);
    strata_fpga_fill_randomly(&own.domain, sizeof own.domain);
    has_retired = false;
    strata_fpga_excuse_failures(false);
    return &transport;
}
