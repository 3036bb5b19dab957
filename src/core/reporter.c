/* A signal wakes a thread, which reports on the whole node, so one PE that can hear is enough. The
 * network is not used, since it may be what has hung. SIGURG is there because launchers can pass
 * it on, and because a process that does not expect it ignores it. */
#include "core/reporter.h"

#include "base/launcher.h"
#include "base/thread.h"
#include "base/wait.h"
#include "core/call.h"
#include "core/control.h"
#include "hangs/notice.h"
#include "hangs/observe.h"
#include "hangs/report.h"

#include <errno.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <unistd.h>

/* Signals that reach a node's PEs within this time are one question. */
#define ECHO_NS STRATA_SECOND

/* A launcher that reads a pipe in pieces may put another PE's text between them. */
enum { WHOLE_READ_BYTES = 1024, DRAIN_TRIES = 200 };

enum form { FOR_PEOPLE, FOR_OSHRUN, FORMS };
enum { STAND_DOWN = 1 << FORMS };

static struct {
    pid_t pid;
    int pe;
    bool is_escorted;
    bool has_joined_oshrun, has_thread;
    pthread_t thread;
    uint32_t requests; /* a bit for each form, and STAND_DOWN */
    /* What the handler itself says while there is no thread: before, and after. */
    bool is_listening, has_finalized;
    char answers[2][FORMS][96];
    pthread_mutex_t view_lock;
    bool sees_node;
} reporter = {.view_lock = PTHREAD_MUTEX_INITIALIZER};

static void say(const char *text)
{
    for (size_t left = strlen(text); left > 0;) {
        ssize_t written = write(STDERR_FILENO, text, left);
        if (written <= 0) return;
        text += written;
        left -= (size_t)written;
    }
}

static void request(uint32_t bits)
{
    __atomic_fetch_or(&reporter.requests, bits, __ATOMIC_RELEASE);
    strata_futex_wake(&reporter.requests);
}

static void on_signal(int number)
{
    if (getpid() != reporter.pid) return; /* a child of the PE */
    int saved = errno;
    enum form form = number == SIGURG && reporter.is_escorted ? FOR_OSHRUN : FOR_PEOPLE;
    if (__atomic_load_n(&reporter.is_listening, __ATOMIC_RELAXED))
        request(1U << form);
    else
        say(reporter.answers[reporter.has_finalized][form]);
    errno = saved;
}

static void await_launcher(void)
{
    int unread;
    for (int tries = 0; tries < DRAIN_TRIES && ioctl(STDERR_FILENO, FIONREAD, &unread) == 0 &&
                        unread > WHOLE_READ_BYTES;
         tries++)
        usleep(1000);
}

static void send_to_oshrun(const struct strata_sightings *seen)
{
    for (size_t i = 0; i < seen->count; i++) {
        char line[STRATA_SIGHTING_LINE];
        bool is_last = i + 1 == seen->count || seen->items[i + 1].pe != seen->items[i].pe;
        strata_sighting_encode(&seen->items[i], is_last, line);
        await_launcher();
        say(line);
    }
}

/* A neighbour whose board is not here yet answers for itself. */
static int list_visible(struct strata_observed pes[STRATA_MAX_NODE_PES])
{
    int count = 0;
    for (int rank = 0; reporter.sees_node && rank < strata_job.neighbours.size; rank++) {
        int pe = strata_group_pe(&strata_job.neighbours, rank);
        pes[count] = (struct strata_observed){pe, strata_control_board(pe)};
        count += pes[count].board->pid != 0;
    }
    if (count == 0) pes[count++] = (struct strata_observed){reporter.pe, strata_notice_board()};
    return count;
}

static bool claim_question(enum form form)
{
    struct strata_board *first =
        reporter.sees_node ? strata_control_board(strata_group_pe(&strata_job.neighbours, 0))
                           : strata_notice_board();
    uint64_t *reported_ns = &first->reported_ns[form];
    uint64_t last = __atomic_load_n(reported_ns, __ATOMIC_RELAXED), now = strata_now_ns();
    return now - last >= ECHO_NS && __atomic_compare_exchange_n(reported_ns, &last, now, false,
                                                                __ATOMIC_RELAXED, __ATOMIC_RELAXED);
}

static void answer(enum form form)
{
    struct strata_sightings seen = {0};
    struct strata_observed pes[STRATA_MAX_NODE_PES];
    pthread_mutex_lock(&reporter.view_lock);
    int pe_count = reporter.sees_node ? strata_job.pe_count : reporter.pe + 1;
    if (claim_question(form)) strata_observe(pes, list_visible(pes), pe_count, &seen);
    pthread_mutex_unlock(&reporter.view_lock);

    if (form == FOR_OSHRUN) {
        send_to_oshrun(&seen);
    } else if (seen.count > 0) {
        char *text = strata_hang_report(&seen, pe_count, "strata");
        if (text) say(text);
        free(text);
    }
    strata_sightings_clear(&seen);
}

static bool has_our_handler(int number)
{
    struct sigaction action;
    return sigaction(number, NULL, &action) == 0 && action.sa_handler == on_signal;
}

static void *serve(void *unused)
{
    /* For a program that blocks every signal. SIGQUIT stays blocked, or this thread would take it
     * from a program that waits for it with sigwait. */
    sigset_t urgent;
    sigemptyset(&urgent);
    sigaddset(&urgent, SIGURG);
    if (has_our_handler(SIGURG)) pthread_sigmask(SIG_UNBLOCK, &urgent, NULL);
    for (;;) {
        uint32_t requests = __atomic_exchange_n(&reporter.requests, 0, __ATOMIC_ACQUIRE);
        if (requests & STAND_DOWN) return unused;
        for (enum form form = 0; form < FORMS; form++)
            if (requests & 1U << form) answer(form);
        if (requests == 0) strata_futex_wait(&reporter.requests, 0, 3600 * STRATA_SECOND);
    }
}

static void prepare_answers(bool has_finalized)
{
    const struct strata_sighting self = {.pe = reporter.pe,
                                         .plight = has_finalized ? STRATA_PE_IS_FINALIZED
                                                                 : STRATA_PE_IS_UNSTARTED,
                                         .where = "",
                                         .what = "",
                                         .members = "",
                                         .ahead = -1};
    char line[STRATA_SIGHTING_LINE];
    char(*answers)[96] = reporter.answers[has_finalized];
    strata_sighting_encode(&self, true, line);
    snprintf(answers[FOR_OSHRUN], sizeof *answers, "%.95s", line);
    snprintf(answers[FOR_PEOPLE], sizeof *answers, "strata: PE %d %s\n", reporter.pe,
             has_finalized ? "is past shmem_finalize" : "has not called shmem_init");
}

/* A signal that the program handles or ignores stays the program's. Under oshrun, though, it is
 * oshrun that has had SIGQUIT ignored. */
static void take_signal(int number)
{
    struct sigaction action;
    if (sigaction(number, NULL, &action) != 0) return;
    bool is_oshruns = number == SIGQUIT && reporter.is_escorted && action.sa_handler == SIG_IGN;
    if (action.sa_handler != SIG_DFL && !is_oshruns) return;
    action = (struct sigaction){.sa_handler = on_signal, .sa_flags = SA_RESTART | SA_ONSTACK};
    sigaction(number, &action, NULL);
}

/* Before main, so that a PE which is slow to call shmem_init can say so, and survives. */
__attribute__((constructor)) static void on_load(void)
{
    const char *rank = getenv("PMIX_RANK");
    reporter.pe = rank ? (int)strtol(rank, NULL, 10) : -1;
    if (reporter.pe < 0 || !strata_launcher_is_present() || strata_launcher_is_oshrun()) return;
    reporter.pid = getpid();
    reporter.is_escorted = getenv(STRATA_ESCORTED_VARIABLE) != NULL;
    prepare_answers(false);
    prepare_answers(true);
    take_signal(SIGQUIT);
    take_signal(SIGURG);
}

static struct strata_notice_call current_call(void)
{
    return (struct strata_notice_call){
        strata_note.routine, strata_note.caller,
        __atomic_load_n(&strata_job.library_threads, __ATOMIC_RELAXED)};
}

void strata_reporter_open(void)
{
    strata_notice_open(current_call);
    if (strata_launcher_is_present() && strata_launcher_is_oshrun() && !reporter.has_joined_oshrun)
        reporter.has_joined_oshrun = strata_notice_join_oshrun(reporter.pe);
    strata_notice_phase(STRATA_PHASE_STARTING);
    if (reporter.pid == 0) return;
    reporter.pid = getpid();
    reporter.requests = 0;
    reporter.thread = strata_thread_start("strata-reporter", serve, NULL);
    reporter.has_thread = true;
    __atomic_store_n(&reporter.is_listening, true, __ATOMIC_RELAXED);
}

void strata_reporter_join_node(void)
{
    const struct strata_group *node = &strata_job.neighbours;
    for (int rank = 0; rank < node->size; rank++)
        strata_notice_board()->neighbours[rank] = strata_group_pe(node, rank);
    if (!reporter.has_thread) return;
    pthread_mutex_lock(&reporter.view_lock);
    strata_notice_move(strata_control_board(strata_job.pe));
    reporter.sees_node = true;
    pthread_mutex_unlock(&reporter.view_lock);
}

void strata_reporter_leave_node(void)
{
    strata_notice_phase(STRATA_PHASE_FINALIZED);
    if (!reporter.has_thread) return;
    pthread_mutex_lock(&reporter.view_lock);
    strata_notice_move(NULL);
    reporter.sees_node = false;
    pthread_mutex_unlock(&reporter.view_lock);
}

void strata_reporter_close(void)
{
    if (!reporter.has_thread) return;
    reporter.has_finalized = true;
    __atomic_store_n(&reporter.is_listening, false, __ATOMIC_RELAXED);
    request(STAND_DOWN);
    pthread_join(reporter.thread, NULL);
    reporter.has_thread = false;
}
