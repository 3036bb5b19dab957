/* The question is SIGURG, which the launcher passes on. The answers come back on its standard
 * error, so no port is opened and the job's own network plays no part. */
#include "tools/oshrun/inquiry.h"

#include "hangs/report.h"
#include "tools/common/tool.h"
#include "tools/oshrun/descendants.h"
#include "tools/oshrun/slurm.h"
#include "tools/oshrun/system.h"

#include <math.h>
#include <signal.h>
#include <string.h>

/* Seconds: for a node to answer; and after a report, in which a node would take another question
 * for an echo of the last. */
#define ANSWER_PATIENCE 6.0
#define ECHO 1.0

static struct {
    int pes;
    bool is_under_slurm;
    bool is_wanted;
    double ask_at, give_up_at; /* the second is infinite unless a question is out */
    bool *has_answered;
    int answers;
    struct strata_sightings seen;
} inquiry = {.give_up_at = INFINITY};

void strata_inquiry_open(int pes, bool is_under_slurm)
{
    inquiry.pes = pes;
    inquiry.is_under_slurm = is_under_slurm;
    inquiry.has_answered = strata_resize(NULL, (size_t)pes * sizeof(bool));
}

static bool is_asking(void)
{
    return !isinf(inquiry.give_up_at);
}

void strata_inquiry_request(void)
{
    inquiry.is_wanted = true;
}

bool strata_inquiry_is_pending(void)
{
    return inquiry.is_wanted || is_asking();
}

void strata_inquiry_hear(char *line)
{
    struct strata_sighting sighting;
    bool is_last;
    if (!is_asking() || !strata_sighting_decode(line, &sighting, &is_last) ||
        sighting.pe >= inquiry.pes || inquiry.has_answered[sighting.pe])
        return;
    strata_sightings_add(&inquiry.seen, sighting);
    inquiry.has_answered[sighting.pe] = is_last;
    inquiry.answers += is_last;
}

/* Returns why it could not, or NULL. */
static const char *ask(void)
{
    if (inquiry.is_under_slurm) return strata_slurm_signal_step("URG");
    /* Not the child alone, which may be a script or salloc. The rest ignore it. */
    strata_descendants_signal(SIGURG, 0);
    return NULL;
}

static char *conclude(void)
{
    for (size_t i = 0; i < inquiry.seen.count; i++)
        inquiry.has_answered[inquiry.seen.items[i].pe] = true;
    for (int pe = 0; pe < inquiry.pes; pe++)
        if (!inquiry.has_answered[pe])
            strata_sightings_add(
                &inquiry.seen,
                (struct strata_sighting){
                    .pe = pe,
                    .plight = STRATA_PE_IS_SILENT,
                    .what = "be stopped or cut off, have ended, or not have loaded the library"});
    char *report = strata_hang_report(&inquiry.seen, inquiry.pes, strata_tool_name);
    strata_sightings_clear(&inquiry.seen);
    inquiry.give_up_at = INFINITY;
    inquiry.ask_at = strata_now() + ECHO;
    return report;
}

char *strata_inquiry_advance(void)
{
    if (is_asking())
        return inquiry.answers == inquiry.pes || strata_now() >= inquiry.give_up_at ? conclude()
                                                                                    : NULL;
    if (!inquiry.is_wanted || strata_now() < inquiry.ask_at) return NULL;
    inquiry.is_wanted = false;
    const char *obstacle = ask();
    if (obstacle)
        return strata_format("%s: cannot ask the PEs what they wait for: %s\n", strata_tool_name,
                             obstacle);
    memset(inquiry.has_answered, 0, (size_t)inquiry.pes * sizeof(bool));
    inquiry.answers = 0;
    inquiry.give_up_at = strata_now() + ANSWER_PATIENCE;
    return NULL;
}

double strata_inquiry_deadline(void)
{
    return inquiry.is_wanted && !is_asking() ? inquiry.ask_at : inquiry.give_up_at;
}
