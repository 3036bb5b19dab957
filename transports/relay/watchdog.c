/* A peer is lost when the fabric says so, or when it owes a reply and stays silent. A heartbeat
 * sees to it that each node owes one. Time is counted in ticks, so a suspended job does not time
 * out. */
#include "transports/relay/watchdog.h"

#include "base/settings.h"
#include "transports/relay/link.h"

#include <unistd.h>

enum {
    TICKS_PER_SECOND = 1000 / STRATA_WATCHDOG_TICK_MS,
    /* Connections also break when a job is being ended, and then its launcher has the better word.
     */
    GRACE_TICKS = 3 * TICKS_PER_SECOND
};

static struct {
    pthread_mutex_t lock;
    bool is_watching; /* for more than the replies that the program itself asks for */
    unsigned ticks;
    unsigned ticks_since_failure;
    struct strata_reason failure;
} watch = {.lock = PTHREAD_MUTEX_INITIALIZER};

static void set_watching(bool is_watching)
{
    pthread_mutex_lock(&watch.lock);
    __atomic_store_n(&watch.is_watching, is_watching, __ATOMIC_RELAXED);
    watch.ticks = watch.ticks_since_failure = 0;
    watch.failure.text[0] = '\0';
    pthread_mutex_unlock(&watch.lock);
}

void strata_watchdog_start(void)
{
    set_watching(true);
}

void strata_watchdog_retire(void)
{
    set_watching(false);
}

void strata_watchdog_failed(void *port, int pe, const char *cause)
{
    (void)port;
    pthread_mutex_lock(&watch.lock);
    if (!watch.failure.text[0] && pe >= 0)
        strata_refuse(&watch.failure,
                      "the connection to PE %d on %s is lost (%s); check that host and the network",
                      pe, strata_relay.host_names[pe].text, cause);
    else if (!watch.failure.text[0])
        strata_refuse(&watch.failure, "the network failed (%s); check this host's card and its log",
                      cause);
    pthread_mutex_unlock(&watch.lock);
}

void strata_watchdog_unreachable(int pe, const char *cause)
{
    sleep(GRACE_TICKS / TICKS_PER_SECOND);
    strata_fatal(NULL, "PE %d on %s cannot be reached: %s", pe, strata_relay.host_names[pe].text,
                 cause);
}

static void ask_for_reply(struct relay_link *link)
{
    if (link->answered == link->asked)
        strata_link_request(link, strata_link_message(link, STRATA_WIRE_BATCH), true);
}

/* A stuck flush does not say which peer it is waiting for, so all that the port knows are asked. */
static void beat(struct relay_port *port)
{
    if (port == RELAY_MAIN_PORT && strata_relay.job.watched_pe >= 0)
        ask_for_reply(strata_link_find(port, strata_relay.job.watched_pe, 0));
    bool is_stuck = strata_relay.offloads_rma && strata_port_has_old_op(port);
    for (int pe = 0; is_stuck && pe < strata_relay.job.pe_count; pe++)
        for (struct relay_link *link = port->links[pe]; link; link = link->next_to_pe)
            if (link->peer_port == 0) ask_for_reply(link);
    strata_links_send(port, false);
}

static void check_links(struct relay_port *port)
{
    int limit = strata_settings.peer_timeout;
    for (struct relay_link *link = port->open; link; link = link->next_open) {
        bool is_silent = link->answered < link->asked && link->received == link->watched_received;
        link->silent_ticks = is_silent ? link->silent_ticks + 1 : 0;
        link->watched_received = link->received;
        if (limit > 0 && link->silent_ticks / TICKS_PER_SECOND >= (unsigned)limit)
            strata_fatal(NULL,
                         "PE %d on %s has not answered for %d seconds; check that host and the "
                         "network, or raise SHMEM_PEER_TIMEOUT",
                         link->pe, strata_relay.host_names[link->pe].text, limit);
    }
}

void strata_watchdog_tick(void)
{
    pthread_mutex_lock(&watch.lock);
    bool should_beat = ++watch.ticks % TICKS_PER_SECOND == 0;
    if (watch.is_watching && watch.failure.text[0] && ++watch.ticks_since_failure > GRACE_TICKS)
        strata_fatal(NULL, "%s", watch.failure.text);
    pthread_mutex_unlock(&watch.lock);

    for (unsigned i = 0; i < __atomic_load_n(&strata_relay.port_count, __ATOMIC_ACQUIRE); i++) {
        struct relay_port *port = &strata_relay.ports[i];
        pthread_mutex_lock(&port->lock);
        /* Under the port's lock, so that a quiet after retiring covers the last beat. */
        if (should_beat && __atomic_load_n(&watch.is_watching, __ATOMIC_RELAXED)) beat(port);
        check_links(port);
        pthread_mutex_unlock(&port->lock);
    }
}
