/* A notice is true if it is posted again after the question. One that is not may belong to a thread
 * that has only been starved of a core, so it is given up once the kernel shows otherwise. */
#include "hangs/observe.h"

#include "base/message.h"
#include "base/wait.h"
#include "hangs/task.h"
#include "hangs/wording.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>

#define FIRST_LOOK_NS (5 * STRATA_WAIT_CHECK_NS / 2)
#define NEXT_LOOK_NS (20 * STRATA_MILLISECOND)
#define PATIENCE_NS (3 * STRATA_SECOND)
#define LONG_PAST_NS (10 * STRATA_SECOND)

/* A waiting thread that is overdue posts as soon as it runs, and sleeps only briefly on a mutex. */
enum { TICKS_TO_BE_SURE = 3, SLEEPS_TO_BE_SURE = 3 };

struct inquiry {
    enum { OPEN, TRUE_NOW, PAST } verdict;
    int looks, sleeps;
    unsigned long first_ticks;
};

struct observer {
    uint64_t asked_ns;
    struct strata_wording wording;
    struct strata_sightings *seen;
};

#define TERMINATE(text) ((text)[sizeof(text) - 1] = '\0')

/* False if the writer never finishes, as when it was stopped half-way. */
static bool copy_notice(const struct strata_notice *notice, struct strata_notice *copy)
{
    for (int tries = 0; tries < 50; tries++) {
        /* These pair with the increments in publish, in notice.c. */
        uint32_t version = __atomic_load_n(&notice->version, __ATOMIC_ACQUIRE);
        memcpy(copy, notice, sizeof *copy);
        __atomic_thread_fence(__ATOMIC_ACQUIRE);
        if (version % 2 == 0 && version == __atomic_load_n(&notice->version, __ATOMIC_RELAXED)) {
            /* A program with a stray pointer can write here too. */
            TERMINATE(copy->routine);
            TERMINATE(copy->caller.object);
            TERMINATE(copy->variable.object);
            TERMINATE(copy->awaited.before);
            TERMINATE(copy->awaited.after);
            return version != 0;
        }
        nanosleep(&(struct timespec){.tv_nsec = STRATA_MILLISECOND}, NULL);
    }
    return false;
}

static int notice_count(const struct strata_board *board)
{
    int count = __atomic_load_n(&board->notice_count, __ATOMIC_RELAXED);
    return (int)strata_min((size_t)count, STRATA_BOARD_NOTICES);
}

static void inquire(struct inquiry *inquiry, const struct strata_board *board, int index,
                    uint64_t asked_ns)
{
    const struct strata_notice *notice = &board->notices[index];
    struct strata_task_status task = strata_task_read(board->pid, notice->thread);
    /* After the state, or a thread could post and fall asleep between the two. */
    uint64_t posted_ns = __atomic_load_n(&notice->posted_ns, __ATOMIC_RELAXED);
    if (inquiry->looks++ == 0) inquiry->first_ticks = task.ticks;
    inquiry->sleeps = task.state == 'R' ? 0 : inquiry->sleeps + 1;
    if (posted_ns >= asked_ns)
        inquiry->verdict = TRUE_NOW;
    else if (asked_ns - posted_ns > LONG_PAST_NS || inquiry->sleeps >= SLEEPS_TO_BE_SURE ||
             task.ticks - inquiry->first_ticks >= TICKS_TO_BE_SURE)
        inquiry->verdict = PAST;
}

static void pause_for(uint64_t ns)
{
    for (struct timespec left = strata_timespec(ns); nanosleep(&left, &left) != 0;)
        continue;
}

static void settle(const struct strata_observed *pes, int count,
                   struct inquiry (*inquiries)[STRATA_BOARD_NOTICES], uint64_t asked_ns)
{
    bool is_open = true;
    for (uint64_t nap = FIRST_LOOK_NS; is_open && strata_now_ns() - asked_ns < PATIENCE_NS;
         nap = NEXT_LOOK_NS) {
        pause_for(nap);
        is_open = false;
        for (int i = 0; i < count; i++) {
            for (int n = 0; n < notice_count(pes[i].board); n++) {
                struct inquiry *inquiry = &inquiries[i][n];
                if (inquiry->verdict == OPEN) inquire(inquiry, pes[i].board, n, asked_ns);
                is_open |= inquiry->verdict == OPEN;
            }
        }
    }
}

static void add(struct observer *self, int pe, enum strata_plight plight, const char *where,
                const char *what)
{
    strata_sightings_add(self->seen, (struct strata_sighting){
                                         .pe = pe, .plight = plight, .where = where, .what = what});
}

static void add_end(struct observer *self, int pe, const struct strata_board *board)
{
    char how[32] = "";
    int status = board->wait_status;
    if (board->has_ended && WIFSIGNALED(status))
        snprintf(how, sizeof how, "by signal %d", WTERMSIG(status));
    else if (board->has_ended)
        snprintf(how, sizeof how, "with status %d", WEXITSTATUS(status));
    add(self, pe, STRATA_PE_HAS_ENDED, how, NULL);
}

/* Whether it was stopped in its last wait or after it cannot be told, unless another has begun. */
static void add_stop(struct observer *self, int pe, const struct strata_board *board, char state)
{
    struct strata_notice last = {0}, notice;
    for (int n = 0; n < notice_count(board); n++)
        if (copy_notice(&board->notices[n], &notice) && notice.posted_ns > last.posted_ns)
            last = notice;
    struct strata_reason seen = {""};
    if (last.posted_ns != 0 && board->activity_ns < last.posted_ns + STRATA_WAIT_CHECK_NS)
        strata_refuse(&seen, "last seen waiting in %s",
                      strata_wording_of_call(&self->wording, &last).text);
    add(self, pe, STRATA_PE_IS_STOPPED, state == 't' ? "by a debugger" : "", seen.text);
}

static void add_other_threads(struct observer *self, int pe, int count)
{
    char what[64];
    snprintf(what, sizeof what, "%d more thread%s outside the library", count,
             count == 1 ? "" : "s");
    if (count > 0) add(self, pe, STRATA_PE_HAS_MORE_THREADS, NULL, what);
}

static void add_pe(struct observer *self, int pe, const struct strata_board *board,
                   const struct inquiry *inquiries)
{
    struct strata_notice notice;
    int waiting = 0;
    for (int n = 0; n < notice_count(board); n++) {
        if (inquiries[n].verdict != TRUE_NOW || !copy_notice(&board->notices[n], &notice)) continue;
        strata_wording_add_wait(&self->wording, pe, board, &notice, self->seen);
        waiting++;
    }
    /* These pair with the stores in strata_notice_phase and in oshrun. */
    bool has_ended = __atomic_load_n(&board->has_ended, __ATOMIC_ACQUIRE);
    enum strata_phase phase = __atomic_load_n(&board->phase, __ATOMIC_ACQUIRE);
    struct strata_task_status task = strata_task_read(board->pid, board->pid);
    bool is_gone = board->pid != 0 && (!task.state || task.state == 'Z') &&
                   task.process_threads <= 1; /* main may have called pthread_exit */
    bool is_changing = phase == STRATA_PHASE_STARTING || phase == STRATA_PHASE_FINISHING;

    if (waiting > 0) {
        if (phase == STRATA_PHASE_RUNNING && waiting < STRATA_BOARD_NOTICES)
            add_other_threads(self, pe,
                              task.process_threads - (task.state == 'Z') - board->library_threads -
                                  waiting);
    } else if (has_ended || is_gone) {
        add_end(self, pe, board);
    } else if (task.state == 'T' || task.state == 't') {
        add_stop(self, pe, board, task.state);
    } else if (is_changing && copy_notice(&board->standing, &notice)) {
        strata_wording_add_wait(&self->wording, pe, board, &notice, self->seen);
    } else if (phase == STRATA_PHASE_UNSTARTED) {
        add(self, pe, STRATA_PE_IS_UNSTARTED, NULL, NULL);
    } else if (phase == STRATA_PHASE_FINALIZED) {
        add(self, pe, STRATA_PE_IS_FINALIZED, NULL, NULL);
    } else {
        bool has_waited = board->activity_ns >= self->asked_ns;
        add(self, pe, has_waited ? STRATA_PE_IS_BUSY : STRATA_PE_IS_OUTSIDE, NULL, NULL);
    }
}

void strata_observe(const struct strata_observed *pes, int count, int pe_count,
                    struct strata_sightings *seen)
{
    struct observer self = {strata_now_ns(), {.pe_count = pe_count}, seen};
    struct inquiry(*inquiries)[STRATA_BOARD_NOTICES] =
        strata_allocate((size_t)count, sizeof *inquiries);
    settle(pes, count, inquiries, self.asked_ns);
    for (int i = 0; i < count; i++)
        add_pe(&self, pes[i].pe, pes[i].board, inquiries[i]);
    strata_wording_clear(&self.wording);
    free(inquiries);
}
