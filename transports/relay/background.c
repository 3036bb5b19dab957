/* While the program polls, or a port has work, the thread ticks. Otherwise it sleeps on the
 * fabric's descriptor, so an idle PE costs almost nothing and a computing one answers at once. */
#include "transports/relay/background.h"

#include "base/thread.h"
#include "transports/relay/port.h"
#include "transports/relay/watchdog.h"

#include <errno.h>
#include <poll.h>
#include <sys/eventfd.h>
#include <unistd.h>

/* The longest that a batch is held back. */
enum { TICK_MS = 1 };
/* Under a flood, the program gets its turn at the lock after this many. */
enum { POLLS_PER_VISIT = 16 };

static pthread_t thread;
static int doorbell = -1;
static bool is_stopping;
static bool is_parked; /* sleeping for longer than a tick */
static bool program_has_polled;

void strata_background_rouse(void)
{
    /* Pairs with the store in run(): the caller's work was left under a port's lock, which the
     * thread takes after it parks. */
    if (__atomic_load_n(&is_parked, __ATOMIC_RELAXED) &&
        __atomic_exchange_n(&is_parked, false, __ATOMIC_RELAXED))
        eventfd_write(doorbell, 1);
}

void strata_background_note_polling(void)
{
    if (!__atomic_load_n(&program_has_polled, __ATOMIC_RELAXED))
        __atomic_store_n(&program_has_polled, true, __ATOMIC_RELAXED);
    /* Polling may use up the event that the thread sleeps on. */
    strata_background_rouse();
}

/* Returns how long this port lets the thread sleep, and arms `descriptor` if that is wanted. */
static int visit(struct relay_port *port, int *descriptor)
{
    if (pthread_mutex_trylock(&port->lock) != 0) return TICK_MS;
    int polls = 0;
    if (descriptor || strata_port_has_work(port))
        while (polls < POLLS_PER_VISIT && strata_port_progress(port))
            polls++;
    int sleep_ms = strata_port_has_work(port) ? TICK_MS : STRATA_WATCHDOG_TICK_MS;
    if (polls == POLLS_PER_VISIT ||
        (descriptor && !strata_relay.fabric->arm(port->fabric, descriptor)))
        sleep_ms = 0;
    else if (descriptor && *descriptor < 0)
        sleep_ms = TICK_MS;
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
        struct pollfd events[] = {{doorbell, POLLIN, 0}, {-1, POLLIN, 0}};
        bool program_polls = __atomic_exchange_n(&program_has_polled, false, __ATOMIC_RELAXED);
        __atomic_store_n(&is_parked, !program_polls, __ATOMIC_SEQ_CST);
        int sleep_ms = program_polls ? TICK_MS : visit(RELAY_MAIN_PORT, &events[1].fd);
        for (unsigned i = 1; i < __atomic_load_n(&strata_relay.port_count, __ATOMIC_ACQUIRE); i++)
            sleep_ms =
                (int)strata_min((size_t)sleep_ms, (size_t)visit(&strata_relay.ports[i], NULL));
        if (sleep_ms <= TICK_MS) __atomic_store_n(&is_parked, false, __ATOMIC_RELAXED);

        eventfd_t rings;
        if (poll(events, STRATA_COUNT(events), sleep_ms) > 0 && events[0].revents)
            eventfd_read(doorbell, &rings);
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
    pthread_join(thread, NULL);
    close(doorbell);
    doorbell = -1;
    is_parked = false;
}
