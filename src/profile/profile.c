/* The profiler's life: starting, shmem_pcontrol, and who writes the report when. */
#include "profile/profile.h"

#include "base/settings.h"
#include "core/exchange.h"
#include "profile/calls.h"
#include "profile/files.h"
#include "profile/quote.h"
#include "profile/report.h"
#include "profile/sites.h"

#include <stdlib.h>
#include <unistd.h>

enum { LEVEL_FLUSH = 2 };
/* For a PE that ends the job while another is writing, and will then end it itself. */
#define WRITER_PATIENCE_NS (30 * STRATA_SECOND)
enum { UNCLAIMED, CLAIMED, WRITTEN };

static struct strata_profile_paths paths;
static int author; /* the first PE that has the setting; it checks the files and writes them */
static time_t first_started;
static bool is_counting;

/* Guards the next three, the stopwatch, and this PE's writing of the files. */
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static bool is_open;
static uint64_t earlier_ns, opened_ns;

/* The last shmem_finalize is never left, so it is counted when every PE has come to the end. */
static _Thread_local const struct strata_call *finalizing;

static uint64_t age_ns(void)
{
    return earlier_ns + (is_open ? strata_now_ns() - opened_ns : 0);
}

uint64_t strata_profile_age_ns(void)
{
    pthread_mutex_lock(&lock);
    uint64_t age = age_ns();
    pthread_mutex_unlock(&lock);
    return age;
}

static void set_counting(bool counts)
{
    __atomic_store_n(&is_counting, counts, __ATOMIC_RELAXED);
    strata_book_set_stopwatch(counts, age_ns());
}

static bool is_wanted(void)
{
    return strata_profile_is_wanted(strata_settings.profile);
}

static void agree_on_paths(void)
{
    uint64_t from_end = is_wanted() ? (uint64_t)(strata_job.pe_count - strata_job.pe) : 0;
    strata_team_max(strata_world, &from_end, 1);
    author = strata_job.pe_count - (int)from_end;
    struct strata_reason why;
    bool is_chosen = strata_job.pe != author ||
                     strata_profile_choose_paths(strata_settings.profile, &paths, &why);
    if (strata_team_first_reason(strata_world, !is_chosen, &why) >= 0)
        strata_fatal_once("shmem_init", "SHMEM_PROFILE: %s", why.text);
    for (int form = 0; form < STRATA_FORMS; form++) {
        uint64_t length = strlen(paths.of[form]);
        strata_team_max(strata_world, &length, 1);
        strata_team_merge(strata_world, paths.of[form], length);
    }
}

static void open_profile(void)
{
    if (!strata_book) agree_on_paths();
    strata_book_open();
    strata_book_store(&strata_book->head.claim, UNCLAIMED);
    strata_sites_open();
    if (first_started == 0) first_started = time(NULL);
    strata_team_sync(strata_world);
    pthread_mutex_lock(&lock);
    is_open = true;
    opened_ns = strata_now_ns();
    set_counting(true);
    pthread_mutex_unlock(&lock);
}

static FILE *open_text(char **text, size_t *length)
{
    FILE *out = open_memstream(text, length);
    if (!out) strata_fatal("SHMEM_PROFILE", "no private memory is left; raise ulimit -v");
    return out;
}

/* In one piece, so that no other PE's output comes between its lines. */
static void print_summary(const struct strata_report *report, bool has_files)
{
    char *text;
    size_t length;
    FILE *out = open_text(&text, &length);
    strata_report_summary(out, report);
    for (int form = 0; has_files && form < STRATA_FORMS; form++) {
        fputs(form == STRATA_PAGE ? "  page     " : "  data     ", out);
        strata_quote_for_terminal(out, paths.of[form]);
        fputc('\n', out);
    }
    bool is_whole = fclose(out) == 0;
    if (is_whole && write(STDERR_FILENO, text, length) < 0) strata_debug("the summary was lost");
    free(text);
}

static void write_report(enum strata_occasion occasion, int exit_status)
{
    struct strata_report report = {.occasion = occasion,
                                   .exit_status = exit_status,
                                   .started = first_started,
                                   .age_ns = age_ns()};
    strata_report_gather(&report);
    char *json;
    size_t length;
    FILE *out = open_text(&json, &length);
    strata_report_json(out, &report);
    bool is_whole = !ferror(out);
    is_whole &= fclose(out) == 0;
    struct strata_reason why;
    bool has_files = is_whole
                         ? strata_profile_write(&paths, (struct strata_text){json, length}, &why)
                         : strata_refuse(&why, "no private memory is left for it; raise ulimit -v");
    free(json);
    if (occasion != STRATA_AT_PCONTROL) print_summary(&report, has_files);
    if (!has_files) strata_warn("SHMEM_PROFILE", "%s", why.text);
    strata_report_free(&report);
}

static void set_level(long level)
{
    pthread_mutex_lock(&lock);
    if (is_open) set_counting(level > 0);
    if (is_open && level == LEVEL_FLUSH && strata_job.pe == author)
        write_report(STRATA_AT_PCONTROL, 0);
    pthread_mutex_unlock(&lock);
}

static void enter(struct strata_call *call)
{
    if (call->kind == STRATA_CALL_FINALIZE) finalizing = call;
    strata_profile_before(call);
}

static void leave(struct strata_call *call)
{
    if (call->kind == STRATA_CALL_FINALIZE) finalizing = NULL;
    if (call->kind == STRATA_CALL_PCONTROL)
        set_level(call->arguments[0]);
    else
        strata_profile_after(call, __atomic_load_n(&is_counting, __ATOMIC_RELAXED));
}

static void conclude(struct shmem_team *everyone)
{
    if (!is_open) return;
    uint64_t any_exits = finalizing == NULL;
    strata_team_max(everyone, &any_exits, 1);
    if (finalizing) {
        struct strata_call call = *finalizing;
        /* A PE that exited did not note when it arrived. */
        call.members = any_exits ? NULL : everyone;
        leave(&call);
    }
    pthread_mutex_lock(&lock);
    set_counting(false);
    earlier_ns = age_ns();
    is_open = false;
    strata_team_sync(everyone);
    if (strata_job.pe == author) write_report(any_exits ? STRATA_AT_EXIT : STRATA_AT_FINALIZE, 0);
    strata_team_sync(everyone);
    strata_book_close();
    pthread_mutex_unlock(&lock);
}

static uint64_t change_claim(uint64_t from, uint64_t to)
{
    struct strata_route claim = strata_book_route(author, offsetof(struct strata_book, head.claim));
    uint64_t old = 0;
    strata_route_atomic(&claim, (struct strata_atomic){STRATA_COMPARE_SWAP, sizeof old, to, from},
                        &old, STRATA_ON_RETURN);
    return old;
}

/* A network is not asked, since the PE at its other end may be gone. */
static void await_writer(void)
{
    const uint64_t *claim =
        (const void *)strata_book_route(author, offsetof(struct strata_book, head.claim)).mapped;
    fflush(NULL);
    uint64_t deadline = strata_now_ns() + WRITER_PATIENCE_NS;
    while (strata_now_ns() < deadline &&
           !(claim && __atomic_load_n(claim, __ATOMIC_RELAXED) == WRITTEN))
        usleep(10 * STRATA_MILLISECOND / STRATA_MICROSECOND);
}

/* Many PEs may end the job at once. The first writes, and the others must not end it meanwhile. */
static void interrupt(bool is_global_exit, int status)
{
    pthread_mutex_lock(&lock);
    uint64_t claim = is_open ? change_claim(UNCLAIMED, CLAIMED) : WRITTEN;
    if (claim == UNCLAIMED) {
        write_report(is_global_exit ? STRATA_AT_GLOBAL_EXIT : STRATA_AT_FAILURE, status);
        change_claim(CLAIMED, WRITTEN);
    } else if (claim == CLAIMED) {
        await_writer();
    }
    pthread_mutex_unlock(&lock);
}

const struct strata_tool strata_profiler = {.is_wanted = is_wanted,
                                            .open = open_profile,
                                            .enter = enter,
                                            .leave = leave,
                                            .interrupt = interrupt,
                                            .conclude = conclude,
                                            .close = strata_sites_close};
