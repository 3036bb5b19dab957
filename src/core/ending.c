/* The launcher ends PEs with a signal, which loses what stdio has buffered. So each PE has a
 * sleeping thread that flushes its streams when another PE raises its alarm. */
#include "core/ending.h"

#include "base/launcher.h"
#include "base/thread.h"
#include "base/wait.h"
#include "core/context.h"
#include "core/control.h"
#include "core/watch.h"

#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

/* In rising order. */
enum { CALM, FLUSH, FLUSH_AND_END, STAND_DOWN };

/* The launcher should end this PE well within this time, but may have been cut off. */
enum { LAUNCHER_PATIENCE_SECONDS = 3 };

/* A stream can be locked for good, by a read of stdin for one. */
#define FLUSH_PATIENCE_NS (300 * STRATA_MILLISECOND)
/* An alarm from another node comes with no wake-up. */
#define REMOTE_ALARM_POLL_NS (50 * STRATA_MILLISECOND)

static pthread_t sentinel;
static bool has_sentinel;
static bool exiting;
static int exit_status;

static struct strata_control_header *neighbour(int rank)
{
    return strata_control_header(strata_group_pe(&strata_job.neighbours, rank));
}

static void ring(struct strata_control_header *header, uint32_t alarm)
{
    uint32_t now = __atomic_load_n(&header->alarm, __ATOMIC_RELAXED);
    while (now < alarm && !__atomic_compare_exchange_n(&header->alarm, &now, alarm, false,
                                                       __ATOMIC_RELEASE, __ATOMIC_RELAXED)) {
    }
    strata_futex_wake(&header->alarm);
}

static void alarm_node(uint32_t alarm)
{
    for (int rank = 0; rank < strata_job.neighbours.size; rank++)
        ring(neighbour(rank), alarm);
}

/* By a timer, since flushing may block. */
static void end_process_in(int seconds)
{
    struct sigevent event = {.sigev_notify = SIGEV_SIGNAL, .sigev_signo = SIGKILL};
    timer_t timer;
    if (timer_create(CLOCK_MONOTONIC, &event, &timer) == 0)
        timer_settime(timer, 0, &(struct itimerspec){.it_value = {seconds, 0}}, NULL);
}

static void *keep_watch(void *argument)
{
    struct strata_control_header *header = argument;
    for (uint32_t seen = CALM; seen != FLUSH_AND_END;) {
        uint32_t alarm;
        while ((alarm = __atomic_load_n(&header->alarm, __ATOMIC_ACQUIRE)) == seen)
            strata_futex_wait(&header->alarm, seen,
                              strata_job.node_count > 1 ? REMOTE_ALARM_POLL_NS
                                                        : 3600 * STRATA_SECOND);
        if (alarm == STAND_DOWN) return NULL;
        /* Another node rings only the first PE. */
        if (alarm == FLUSH && header == neighbour(0)) alarm_node(FLUSH);
        if (alarm == FLUSH_AND_END) end_process_in(LAUNCHER_PATIENCE_SECONDS);
        fflush(stdout);
        fflush(NULL);
        __atomic_store_n(&header->flushed, alarm, __ATOMIC_RELEASE);
        seen = alarm;
    }
    return NULL;
}

static _Noreturn void end_job(int status)
{
    if (has_sentinel) {
        uint64_t deadline = strata_now_ns() + FLUSH_PATIENCE_NS;
        alarm_node(FLUSH_AND_END);
        for (int rank = 0; rank < strata_job.neighbours.size; rank++)
            while (__atomic_load_n(&neighbour(rank)->flushed, __ATOMIC_ACQUIRE) != FLUSH_AND_END &&
                   strata_now_ns() < deadline)
                usleep(200);
    } else {
        fflush(NULL);
    }
    strata_launcher_abort(status);
}

static void alarm_other_nodes(void)
{
    const uint32_t alarm = FLUSH;
    const struct strata_place place = {strata_control,
                                       offsetof(struct strata_control_header, alarm)};
    for (int pe = 0, next_node = 0; pe < strata_job.pe_count; pe++) {
        if (strata_job_node_of(pe) != next_node) continue;
        next_node++;
        struct strata_route route = strata_route_to("shmem_global_exit", place, pe);
        if (!route.mapped) strata_route_put(&route, &alarm, sizeof alarm, STRATA_ON_RETURN);
    }
    strata_ctx_quiet(&strata_default_ctx);
    usleep(2 * REMOTE_ALARM_POLL_NS / STRATA_MICROSECOND);
}

void strata_ending_open(void)
{
    strata_messages.end_job = end_job;
    if (strata_job.pe_count == 1) return;
    sentinel =
        strata_thread_start("strata-sentinel", keep_watch, strata_control_header(strata_job.pe));
    has_sentinel = true;
}

void strata_ending_close(void)
{
    if (!has_sentinel) return;
    has_sentinel = false;
    ring(strata_control_header(strata_job.pe), STAND_DOWN);
    pthread_join(sentinel, NULL);
}

void strata_ending_global_exit(int status)
{
    static _Thread_local bool is_exiting_thread;
    /* A child of a PE has its parent's alarms and connections, and may use neither. */
    if (strata_job.state == STRATA_FORKED) exit(status);
    if (is_exiting_thread) end_job(status);
    if (__atomic_exchange_n(&exiting, true, __ATOMIC_ACQ_REL))
        for (;;)
            pause();
    is_exiting_thread = true;
    __atomic_store_n(&exit_status, status, __ATOMIC_RELAXED);
    strata_watch_interrupt(true, status);
    if (strata_job.state == STRATA_RUNNING) {
        if (strata_job.node_count > 1) alarm_other_nodes();
        __atomic_store_n(&strata_job.state, STRATA_EXITING, __ATOMIC_RELEASE);
    }
    exit(status);
}

void strata_ending_finish_exit(void)
{
    end_job(__atomic_load_n(&exit_status, __ATOMIC_RELAXED));
}
