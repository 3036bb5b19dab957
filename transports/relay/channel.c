/* Channels share the main port unless they are exclusive. A quiet completes its whole port, which
 * is more than it must and costs no bookkeeping for each operation. */
#include "transports/relay/channel.h"

#include "transports/relay/gather.h"
#include "transports/relay/link.h"
#include "transports/relay/offload.h"

#include <stdlib.h>
#include <sys/resource.h>

static pthread_mutex_t ports_lock = PTHREAD_MUTEX_INITIALIZER;

/* Over sockets, a port may come to need a descriptor for each direction of each conversation. Half
 * of the limit is left to the program. */
static unsigned most_ports(void)
{
    enum { DESCRIPTORS_OF_A_PORT = 8 };
    struct rlimit limit;
    if (getrlimit(RLIMIT_NOFILE, &limit) != 0) return RELAY_PORTS;
    size_t each = DESCRIPTORS_OF_A_PORT +
                  (strata_relay.traits.is_hardware ? 0 : 2 * (size_t)strata_relay.job.pe_count);
    return (unsigned)strata_min(limit.rlim_cur / 2 / each, RELAY_PORTS);
}

/* Ports stay open once made, which spares their peers a protocol for hanging up. */
static struct relay_port *least_used_port(void)
{
    unsigned count = strata_relay.port_count;
    struct relay_port *best = NULL;
    for (struct relay_port *port = strata_relay.ports + 1; port < strata_relay.ports + count;
         port++)
        if (!best || port->channels < best->channels) best = port;
    if (best && (best->channels == 0 || count == RELAY_PORTS)) return best;

    struct strata_reason why;
    bool may_open =
        count < most_ports() || strata_refuse(&why, "descriptors are short; raise ulimit -n");
    if (!may_open || !strata_port_open(&strata_relay.ports[count], count, &why)) {
        strata_debug("a private context shares a path: %s", why.text);
        return best ? best : RELAY_MAIN_PORT;
    }
    /* Pairs with the loads of those that go through the ports without this lock. */
    __atomic_store_n(&strata_relay.port_count, count + 1, __ATOMIC_RELEASE);
    return &strata_relay.ports[count];
}

static struct strata_channel *open_channel(bool exclusive)
{
    struct strata_channel *channel = strata_allocate(1, sizeof *channel);
    pthread_mutex_lock(&ports_lock);
    channel->port = exclusive ? least_used_port() : RELAY_MAIN_PORT;
    channel->port->channels++;
    pthread_mutex_unlock(&ports_lock);
    return channel;
}

static void close_channel(struct strata_channel *channel)
{
    pthread_mutex_lock(&ports_lock);
    channel->port->channels--;
    pthread_mutex_unlock(&ports_lock);
    free(channel);
}

static void complete(struct relay_port *port)
{
    strata_offload_flush(port);
    strata_links_confirm(port);
    strata_port_settle(port);
}

/* Messages keep their order. Offloaded operations keep none with each other or with messages. */
static void order(struct relay_port *port)
{
    if (!strata_relay.offloads_rma) return;
    if (!strata_relay.offloads_atomics || !strata_relay.fabric->fence(port->fabric)) complete(port);
}

static void start_put(const struct strata_channel *channel, const struct strata_target *target,
                      const void *source, size_t size, enum strata_completion completion)
{
    if (strata_relay.offloads_rma)
        strata_offload_put(channel->port, target, source, size, completion);
    else
        strata_gather_put(channel, target, source, size, completion);
}

static void start_atomic(const struct strata_channel *channel, const struct strata_target *target,
                         const struct strata_atomic *atomic, void *result,
                         enum strata_completion completion)
{
    if (strata_relay.offloads_atomics)
        strata_offload_atomic(channel->port, target, atomic, result, completion);
    else
        strata_gather_atomic(channel, target, atomic, result, completion);
}

static void finish(const struct strata_channel *channel, const struct strata_target *target,
                   bool is_urgent)
{
    strata_gather_release(channel, target->pe, is_urgent);
    strata_port_leave(channel->port);
}

static void put(struct strata_channel *channel, const struct strata_target *target,
                const void *source, size_t size, enum strata_completion completion)
{
    strata_port_enter(channel->port);
    start_put(channel, target, source, size, completion);
    finish(channel, target, false);
}

static void get(struct strata_channel *channel, const struct strata_target *target, void *dest,
                size_t size, enum strata_completion completion)
{
    strata_port_enter(channel->port);
    if (strata_relay.offloads_rma)
        strata_offload_get(channel->port, target, dest, size, completion);
    else
        strata_gather_get(channel, target, dest, size, completion);
    finish(channel, target, false);
}

static void atomic(struct strata_channel *channel, const struct strata_target *target,
                   const struct strata_atomic *operation, void *result,
                   enum strata_completion completion)
{
    strata_port_enter(channel->port);
    start_atomic(channel, target, operation, result, completion);
    finish(channel, target, !result && completion == STRATA_ON_RETURN);
}

static void put_signal(struct strata_channel *channel, const struct strata_target *target,
                       const void *source, size_t size, const struct strata_target *signal_target,
                       const struct strata_atomic *signal, enum strata_completion completion)
{
    strata_port_enter(channel->port);
    start_put(channel, target, source, size, completion);
    order(channel->port);
    start_atomic(channel, signal_target, signal, NULL, completion);
    finish(channel, target, completion == STRATA_ON_RETURN || size > RELAY_COPY_LIMIT);
}

static void fence(struct strata_channel *channel)
{
    if (!strata_relay.offloads_rma) return;
    strata_port_enter(channel->port);
    order(channel->port);
    strata_port_leave(channel->port);
}

static void quiet(struct strata_channel *channel)
{
    strata_port_enter(channel->port);
    complete(channel->port);
    strata_port_leave(channel->port);
}

static void set_batching(struct strata_channel *channel, bool batching)
{
    strata_port_enter(channel->port);
    channel->is_batching = batching;
    if (!batching) strata_links_send(channel->port, true);
    strata_port_leave(channel->port);
}

void strata_relay_channels_install(struct strata_transport *transport)
{
    transport->channel_open = open_channel;
    transport->channel_close = close_channel;
    transport->put = put;
    transport->get = get;
    transport->atomic = atomic;
    transport->put_signal = put_signal;
    transport->fence = fence;
    transport->quiet = quiet;
    transport->set_batching = set_batching;
    transport->progress = strata_ports_progress;
}
