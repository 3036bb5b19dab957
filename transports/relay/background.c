/* While the program polls, or a port has work, the thread ticks. Otherwise it sleeps on the
 * fabric's descriptor, so an idle PE costs almost nothing and a computing one answers at once. */
#include "transports/relay/background.h"

#include "base/thread.h"
#include "transports/relay/offload.h"
#include "transports/relay/port.h"
#include "transports/relay/watchdog.h"

#include <errno.h>
#include <poll.h>
#include <sys/eventfd.h>
#include <unistd.h>

/* A batch that the program leaves behind is sent within two ticks. */
enum { TICK_MS = 1 };
/* Each tick takes the core from a program that polls, so after some in a row the thread dozes. A PE
 * that then stops polling is served again within two dozes. */
enum { TICKS_BEFORE_DOZING = 8, DOZE_MS = 5 };
/* Under a flood, the program gets its turn at the lock after this many. */
enum { POLLS_PER_VISIT = 16 };

static pthread_t thread;
static int doorbell = -1;
static bool is_stopping;
/* How deeply the thread sleeps. Only a parked one relies on the fabric to wake it. */
static enum depth { TICKING, DOZING, PARKED } depth;

/* Pairs with the store in run(): the caller's work was left under a port's lock, which the thread
 * takes after that store. */
static void rouse_from(enum depth least)
{
    if (__atomic_load_n(&depth, __ATOMIC_RELAXED) >= least &&
        __atomic_exchange_n(&depth, TICKING, __ATOMIC_RELAXED) != TICKING)
        eventfd_write(doorbell, 1);
}

void strata_background_rouse(void)
{
    rouse_from(DOZING);
}

void strata_background_note_polling(struct relay_port *port)
{
    if (!__atomic_load_n(&port->was_polled, __ATOMIC_RELAXED))
        __atomic_store_n(&port->was_polled, true, __ATOMIC_RELAXED);
    /* Polling may use up the event that the thread sleeps on. */
    rouse_from(PARKED);
}

/* Returns how long this port lets the thread sleep, and what to sleep on. An idle port is served
 * too, since a fabric has business of its own there, such as setting up connections. */
static int visit(struct relay_port *port, int *descriptor)
{
    *descriptor = -1;
    bool was_polled = __atomic_exchange_n(&port->was_polled, false, __ATOMIC_RELAXED);
    port->polled_visits = was_polled ? port->polled_visits + 1 : 0;
    if (was_polled) return port->polled_visits > TICKS_BEFORE_DOZING ? DOZE_MS : TICK_MS;
    if (pthread_mutex_trylock(&port->lock) != 0) return TICK_MS;
    int polls = 0, sleep_ms = 0;
    strata_offload_try_flush(port);
    while (polls < POLLS_PER_VISIT && strata_port_progress(port))
        polls++;
    if (polls < POLLS_PER_VISIT && strata_relay.fabric->arm(port->fabric, descriptor))
        sleep_ms =
            *descriptor < 0 || strata_port_has_work(port) ? TICK_MS : STRATA_WATCHDOG_TICK_MS;
    pthread_mutex_unlock(&port->lock);
    return sleep_ms;
}

static void *run(void *unused)
{
    uint64_t next_watch_ns = 0;
    while (!__atomic_load_n(&is_stopping, __ATOMIC_ACQUIRE)) {
        if (strata_now_ns() >= next_watch_ns) {
            strata_watchdog_tick();
            next_watch_ns = strata_now_ns() + STRATA_WATCHDOG_TICK_MS * STRATA_MILLISECOND;
        }
        __atomic_store_n(&depth, PARKED, __ATOMIC_SEQ_CST);
        struct pollfd events[1 + RELAY_PORTS] = {{doorbell, POLLIN, 0}};
        unsigned ports = __atomic_load_n(&strata_relay.port_count, __ATOMIC_ACQUIRE);
        int sleep_ms = STRATA_WATCHDOG_TICK_MS;
        for (unsigned i = 0; i < ports; i++) {
            int allowed = visit(&strata_relay.ports[i], &events[1 + i].fd);
            events[1 + i].events = POLLIN;
            if (allowed < sleep_ms) sleep_ms = allowed;
        }
        if (sleep_ms <= DOZE_MS)
            __atomic_store_n(&depth, sleep_ms == DOZE_MS ? DOZING : TICKING, __ATOMIC_RELAXED);

        eventfd_t rings;
        if (poll(events, 1 + ports, sleep_ms) <= 0 || !events[0].revents) continue;
        eventfd_read(doorbell, &rings);
        /* Dozing again at once would make the program ring for every batch. */
        for (unsigned i = 0; i < ports; i++)
            strata_relay.ports[i].polled_visits = 0;
    }
    return unused;
}

void strata_background_start(void)
{
    doorbell = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK);
    if (doorbell < 0)
        strata_fatal("shmem_init", "eventfd failed (%s); raise ulimit -n", strerror(errno));
    is_stopping = false;
    thread = strata_thread_start("strata-network", run, NULL);
}

void strata_background_stop(void)
{
    if (doorbell < 0) return;
    __atomic_store_n(&is_stopping, true, __ATOMIC_RELEASE);
    eventfd_write(doorbell, 1);
    /* A signal handler may have called exit while its thread held a lock that this one needs. */
    struct timespec deadline = {time(NULL) + 5, 0};
    if (pthread_timedjoin_np(thread, NULL, &deadline) != 0) return;
    close(doorbell);
    doorbell = -1;
    depth = TICKING;
}
