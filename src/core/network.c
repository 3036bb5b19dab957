/* The PEs try candidates in the same order, and take the first that all of them can open. They
 * talk through the launcher until the control region can be reached. */
#include "core/network.h"

#include "base/settings.h"
#include "base/wait.h"
#include "core/context.h"
#include "core/nodes.h"
#include "core/window.h"
#include "transports/catalog.h"

#include <stdlib.h>

static bool is_automatic;
static int named; /* -1: shared memory alone */

/* What a PE publishes about a candidate: a card, or the text of a reason. */
struct bid {
    int candidate;
    bool has_opened;
    alignas(8) char content[];
};

bool strata_network_configure(struct strata_reason *why)
{
    struct strata_text name = strata_settings.transport;
    is_automatic = name.length == 0 || strata_text_is(name, "auto");
    named = -1;
    return is_automatic || strata_transport_find(name, &named, why);
}

bool strata_network_is_named(void)
{
    return named >= 0;
}

static void publish_bid(const char *key, int candidate, const struct strata_transport *transport,
                        const struct strata_reason *why)
{
    size_t size = sizeof *why;
    const void *content = transport ? transport->card(&size) : why;
    struct bid *bid = strata_allocate(1, sizeof *bid + size);
    bid->candidate = candidate;
    bid->has_opened = transport != NULL;
    memcpy(bid->content, content, size);
    strata_launcher_publish(key, bid, sizeof *bid + size);
    free(bid);
}

static bool collect_bids(const char *key, int candidate, const struct strata_transport *transport,
                         struct strata_reason *why)
{
    bool all_opened = true;
    for (int pe = 0; pe < strata_job.pe_count; pe++) {
        size_t size;
        struct bid *bid = strata_launcher_fetch(pe, key, &size);
        if (bid->candidate != candidate)
            strata_fatal_once("shmem_init",
                              "the PEs disagree on SHMEM_TRANSPORT; give every node the same");
        if (all_opened && !bid->has_opened)
            all_opened = strata_refuse(why, "on PE %d, %s", pe, bid->content);
        if (all_opened && transport) transport->add_peer(pe, bid->content, size - sizeof *bid);
        free(bid);
    }
    return all_opened;
}

static const struct strata_transport *try_everywhere(int round, int number,
                                                     const struct strata_transport_job *job,
                                                     struct strata_reason *why)
{
    char key[32];
    snprintf(key, sizeof key, "bid%d", round);
    int candidate = 2 * number + job->needs_hardware;
    const struct strata_transport *transport =
        number < 0 ? NULL : strata_transport_open(number, job, why);
    publish_bid(key, candidate, transport, why);
    strata_launcher_exchange();
    if (collect_bids(key, candidate, transport, why)) return transport;
    if (transport) transport->close();
    return NULL;
}

/* Any transport with hardware on every node beats any without. */
static const struct strata_transport *choose(struct strata_transport_job *job, int *number)
{
    struct strata_reason why = {""}, first = {""};
    for (int round = 0; round < (is_automatic ? 2 * strata_transport_count : 1); round++) {
        *number = is_automatic ? round % strata_transport_count : named;
        job->needs_hardware = is_automatic && round < strata_transport_count;
        const struct strata_transport *transport = try_everywhere(round, *number, job, &why);
        if (transport) return transport;
        if (!job->needs_hardware && !first.text[0]) first = why;
        if (strata_job.pe == 0)
            strata_debug("transport %s%s is passed over: %s", strata_transport_name(*number),
                         job->needs_hardware ? " with hardware" : "", why.text);
    }
    if (is_automatic)
        strata_fatal_once("shmem_init", "no transport works on every node; for %s, %s",
                          strata_transport_name(0), first.text);
    strata_fatal_once("shmem_init", "transport %s cannot be had: %s", strata_transport_name(named),
                      why.text);
}

static void reach_control_regions(void)
{
    struct strata_reason why;
    size_t size;
    if (!strata_window_open(strata_control, &why)) strata_fatal("shmem_init", "%s", why.text);
    const void *own = strata_job.network->window_key(strata_control->window, &size);
    strata_launcher_publish("control", own, size);
    strata_launcher_exchange();
    for (int pe = 0; pe < strata_job.pe_count; pe++) {
        void *key = strata_launcher_fetch(pe, "control", &size);
        strata_job.network->window_add_peer(strata_control->window, pe, key, size);
        free(key);
    }
}

/* The first PEs of the nodes watch each other in a ring. */
static int watched_pe(void)
{
    if (strata_job.pe != strata_group_pe(&strata_job.neighbours, 0)) return -1;
    return strata_nodes_first_pe((strata_job_node_of(strata_job.pe) + 1) % strata_job.node_count);
}

static void check_alone(struct strata_transport_job *job)
{
    struct strata_reason why;
    job->is_a_trial = true;
    const struct strata_transport *transport = strata_transport_open(named, job, &why);
    if (!transport)
        strata_fatal_once("shmem_init", "transport %s cannot be had: %s",
                          strata_transport_name(named), why.text);
    transport->close();
}

void strata_network_open(const struct strata_launch *launch)
{
    struct strata_transport_job job = {.pe = strata_job.pe,
                                       .pe_count = strata_job.pe_count,
                                       .watched_pe = -1,
                                       .is_one_machine = launch->host_size == launch->size,
                                       .is_named = strata_network_is_named(),
                                       .node_count = strata_job.node_count,
                                       .node_of = strata_job.node_of};
    bool is_alone = strata_job.node_count == 1;
    /* Starting a transport takes a launcher. */
    bool may_hold_spaces = launch->launched && named >= 0 && strata_transport_has_memory(named);
    if (is_alone && !may_hold_spaces) {
        /* One node has no use for it, but a transport that was asked for must exist. */
        if (strata_network_is_named()) check_alone(&job);
        if (strata_job.pe == 0) strata_debug("transport shm: every PE is on one node");
        return;
    }
    if (!is_automatic && named < 0) {
        /* An empty bid first, in case the other nodes were told something else. */
        try_everywhere(0, named, &job, &(struct strata_reason){""});
        strata_fatal_once("shmem_init",
                          "transport shm cannot join %d nodes; choose auto, or run on one node",
                          strata_job.node_count);
    }
    int number;
    if (!is_alone) job.watched_pe = watched_pe();
    const struct strata_transport *transport = choose(&job, &number);
    transport->start();
    strata_job.network = transport;
    strata_wait_configure(false, transport->progress);
    if (!is_alone) reach_control_regions();
    if (strata_job.pe == 0)
        strata_debug("transport %s, %s: %s", strata_transport_name(number),
                     is_automatic ? "the best that every node has" : "as asked for",
                     transport->description);
}

/* The last barrier is not enough: its own messages may still be on their way. */
void strata_network_retire(void)
{
    if (!strata_job.network) return;
    strata_job.network->retire();
    strata_ctx_quiet_all();
    strata_launcher_exchange();
}

void strata_network_close(void)
{
    if (!strata_job.network) return;
    strata_wait_configure(false, NULL);
    strata_window_close(strata_control);
    strata_job.network->close();
    strata_job.network = NULL;
}
