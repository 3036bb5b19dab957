/* A notice is posted only once a wait has lasted a tenth of a second, so it can take its time. */
#include "hangs/notice.h"

#include "base/source.h"
#include "base/wait.h"

#include <fcntl.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

/* A notice older than this is of a wait that has ended. */
#define LIFETIME_NS STRATA_SECOND

static struct strata_board private_board;
static struct strata_board *board = &private_board;
static pthread_mutex_t board_lock = PTHREAD_MUTEX_INITIALIZER;
static struct strata_notice_call (*call_of_thread)(void);

void strata_notice_open(struct strata_notice_call (*current_call)(void))
{
    call_of_thread = current_call;
}

struct strata_board *strata_notice_board(void)
{
    return board;
}

void strata_notice_move(struct strata_board *to)
{
    if (!to) to = &private_board;
    pthread_mutex_lock(&board_lock);
    if (to != board) memcpy(to, board, offsetof(struct strata_board, notices));
    to->notice_count = 0;
    board = to;
    strata_wait_activity = &to->activity_ns;
    pthread_mutex_unlock(&board_lock);
}

/* In a container the path may lead to some other process's file. */
static bool leads_to_boards(const char *path)
{
    static const char wanted[] = "/memfd:" STRATA_BOARDS_FILE " (deleted)";
    char target[sizeof wanted];
    return readlink(path, target, sizeof target) == sizeof wanted - 1 &&
           memcmp(target, wanted, sizeof wanted - 1) == 0;
}

bool strata_notice_join_oshrun(int pe)
{
    const char *path = getenv(STRATA_BOARDS_VARIABLE);
    int file = path && leads_to_boards(path) ? open(path, O_RDWR | O_CLOEXEC) : -1;
    if (file < 0) return false;
    struct stat status;
    off_t offset = (off_t)pe * STRATA_BOARD_BYTES;
    void *mapped = MAP_FAILED;
    if (fstat(file, &status) == 0 && offset >= 0 && offset + STRATA_BOARD_BYTES <= status.st_size)
        mapped = mmap(NULL, STRATA_BOARD_BYTES, PROT_READ | PROT_WRITE, MAP_SHARED, file, offset);
    close(file);
    if (mapped != MAP_FAILED) strata_notice_move(mapped);
    return mapped != MAP_FAILED;
}

/* The reader has another folder. A program that has been rebuilt keeps its path under /proc. */
static struct strata_linked link_of(struct strata_code code)
{
    struct strata_linked linked = {.address = code.address};
    char *path = code.object ? realpath(code.object, NULL) : NULL;
    const char *best = path && strlen(path) < sizeof linked.object ? path : code.object;
    if (best) snprintf(linked.object, sizeof linked.object, "%s", best);
    free(path);
    return linked;
}

static struct strata_notice draft(const struct strata_awaited *awaited)
{
    const struct strata_notice_call call = call_of_thread();
    struct strata_notice notice = {.thread = gettid(), .awaited = *awaited};
    __atomic_store_n(&board->library_threads, call.library_threads, __ATOMIC_RELAXED);
    if (call.routine) {
        snprintf(notice.routine, sizeof notice.routine, "%s", call.routine);
        notice.caller = link_of(strata_code_of(call.return_address));
    }
    if (awaited->subject == STRATA_NAME_GLOBAL)
        notice.variable = link_of(strata_code_at((const void *)(uintptr_t)awaited->address));
    notice.posted_ns = strata_now_ns();
    notice.began_ns = notice.posted_ns - STRATA_WAIT_CHECK_NS;
    return notice;
}

static void publish(struct strata_notice *place, const struct strata_notice *notice)
{
    const size_t start = offsetof(struct strata_notice, thread);
    /* These pair with the loads in copy_notice, in observe.c. */
    __atomic_add_fetch(&place->version, 1, __ATOMIC_RELAXED);
    __atomic_thread_fence(__ATOMIC_RELEASE);
    memcpy((char *)place + start, (const char *)notice + start, sizeof *notice - start);
    __atomic_add_fetch(&place->version, 1, __ATOMIC_RELEASE);
}

static bool is_current(const struct strata_notice *notice)
{
    return strata_now_ns() - notice->posted_ns < LIFETIME_NS;
}

/* This thread's notice, or else one that is free. With none, the wait goes unreported. */
static struct strata_notice *find_place(void)
{
    struct strata_notice *spare = NULL;
    int thread = gettid(), count = board->notice_count;
    for (struct strata_notice *notice = board->notices; notice < board->notices + count; notice++) {
        if (notice->thread == thread) return notice;
        if (!spare && !is_current(notice)) spare = notice;
    }
    if (spare || count == STRATA_BOARD_NOTICES) return spare;
    board->notices[count].thread = 0;
    __atomic_store_n(&board->notice_count, count + 1, __ATOMIC_RELAXED);
    return &board->notices[count];
}

static bool is_same_call(const struct strata_notice *a, const struct strata_notice *b)
{
    return a->thread == b->thread && a->caller.address == b->caller.address;
}

void strata_notice_post(const struct strata_awaited *awaited, unsigned checks)
{
    if (!call_of_thread) return;
    struct strata_notice notice = draft(awaited);
    pthread_mutex_lock(&board_lock);
    struct strata_notice *place = find_place();
    if (place && checks > 1 && is_same_call(place, &notice)) notice.began_ns = place->began_ns;
    if (place) publish(place, &notice);
    pthread_mutex_unlock(&board_lock);
}

void strata_notice_network(void)
{
    if (!call_of_thread) return;
    struct strata_notice notice =
        draft(&(struct strata_awaited){.kind = STRATA_AWAITS_NETWORK, .before = "for the network"});
    /* Else it is a thread of the library's. */
    if (!notice.routine[0] && board->standing.thread != notice.thread) return;
    pthread_mutex_lock(&board_lock);
    struct strata_notice *place = find_place();
    /* A long wait asks after its peers. If one does not answer, it is still the same wait,
     * except that a variable's value is then no longer known. */
    if (place && is_same_call(place, &notice) && is_current(place) &&
        place->awaited.kind != STRATA_AWAITS_VARIABLE) {
        notice = *place;
        notice.posted_ns = strata_now_ns();
    }
    if (place) publish(place, &notice);
    pthread_mutex_unlock(&board_lock);
}

void strata_notice_phase(enum strata_phase phase)
{
    board->pid = getpid();
    if (phase == STRATA_PHASE_STARTING || phase == STRATA_PHASE_FINISHING) {
        const struct strata_notice notice = draft(&(struct strata_awaited){0});
        publish(&board->standing, &notice);
    }
    /* Pairs with the load in observe.c. */
    __atomic_store_n(&board->phase, phase, __ATOMIC_RELEASE);
}
