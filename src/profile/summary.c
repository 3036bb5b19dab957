/* Writes the few lines that a profiled job prints at its end. */
#include "profile/report.h"

#include "base/text.h"
#include "profile/quote.h"

#include <errno.h>
#include <inttypes.h>

enum { SHOWN = 3 };

struct duration {
    char text[24];
};

static struct duration duration(uint64_t ns)
{
    static const char *const units[] = {"ns", "us", "ms", "s"};
    size_t unit = 0;
    double value = (double)ns;
    for (; value >= 1000 && unit + 1 < STRATA_COUNT(units); unit++)
        value /= 1000;
    struct duration result;
    snprintf(result.text, sizeof result.text, "%.*f %s", unit != 0 && value < 100, value,
             units[unit]);
    return result;
}

static double percent(uint64_t part, uint64_t whole)
{
    return whole != 0 ? 100 * (double)part / (double)whole : 0;
}

static const char *plural(uint64_t count)
{
    return count == 1 ? "" : "s";
}

static void write_head(FILE *out, const struct strata_report *report)
{
    fputs("strata: profile of ", out);
    strata_quote_for_terminal(out, program_invocation_short_name);
    fprintf(out, ": %d PE%s on %d node%s, %s", strata_job.pe_count,
            plural((uint64_t)strata_job.pe_count), strata_job.node_count,
            plural((uint64_t)strata_job.node_count),
            duration(report->total.profiled_ns / (uint64_t)strata_job.pe_count).text);
    if (report->occasion == STRATA_AT_GLOBAL_EXIT)
        fprintf(out, ", until PE %d called shmem_global_exit", strata_job.pe);
    if (report->occasion == STRATA_AT_FAILURE)
        fprintf(out, ", until PE %d exited with status %d", strata_job.pe,
                (uint8_t)report->exit_status);
    fputc('\n', out);
}

static void write_time(FILE *out, const struct strata_report *report)
{
    const struct strata_pe_row *total = &report->total;
    fprintf(out, "  time     %.1f%% in the library, in %" PRIu64 " call%s\n",
            percent(total->counts.ns, total->profiled_ns), total->counts.calls,
            plural(total->counts.calls));
    for (size_t i = 0; i < strata_min(report->routines.count, SHOWN); i++) {
        const struct strata_call_row *row = report->routines.rows[i];
        fprintf(out, "           %.1f%% in %s, %" PRIu64 " call%s\n",
                percent(row->counts.ns, total->profiled_ns), row->entry.routine, row->counts.calls,
                plural(row->counts.calls));
    }
}

static void write_skew(FILE *out, const struct strata_report *report)
{
    const struct strata_call_row *worst = NULL;
    for (size_t i = 0; i < report->calls.count; i++) {
        const struct strata_call_row *row = report->calls.rows[i];
        if (row->counts.waited_ns > (worst ? worst->counts.waited_ns : 0)) worst = row;
    }
    if (!worst) return;
    fprintf(out, "  skew     %.1f%% of the time waiting for late PEs, most in %s",
            percent(report->total.counts.waited_ns, report->total.profiled_ns),
            worst->entry.routine);
    if (worst->place.text[0]) fputs(" at ", out);
    strata_quote_for_terminal(out, worst->place.text);
    if (worst->of_latest.times_last != 0) fprintf(out, ", for PE %d", worst->latest_pe);
    fputc('\n', out);
}

static void write_traffic(FILE *out, const struct strata_report *report)
{
    const struct strata_traffic *traffic = &report->total.traffic;
    struct strata_tally remote = strata_traffic_total(traffic, STRATA_TO_SAME_NODE);
    fprintf(out, "  traffic  %s between PEs in %" PRIu64 " operation%s", STRATA_SIZE(remote.bytes),
            remote.operations, plural(remote.operations));
    if (strata_job.node_count > 1)
        fprintf(out, "; %s of it between nodes",
                STRATA_SIZE(strata_traffic_total(traffic, STRATA_TO_OTHER_NODE).bytes));
    fputc('\n', out);
}

/* The line before a wrapper's is the one that tells its users apart. */
static void write_name(FILE *out, const char *name, const struct strata_stack_names *stack)
{
    strata_quote_for_terminal(out, name);
    if (stack->frames[1].text[0]) fputs(" from ", out);
    strata_quote_for_terminal(out, stack->frames[1].text);
}

static void write_hottest(FILE *out, const struct strata_report *report)
{
    for (size_t i = 0; i < strata_min(report->sites.count, SHOWN); i++) {
        const struct strata_site_row *site = report->sites.rows[i];
        double heat = strata_site_heat(site);
        if (heat == 0) return;
        fprintf(out, "  %-8s ", i == 0 ? "hottest" : "");
        write_name(out, strata_site_name(site), &site->stack);
        fprintf(out, heat < 100 ? " (%s): %.3g" : " (%s): %.0f", STRATA_SIZE(site->entry.peak),
                heat);
        fputs(" remote bytes per byte\n", out);
    }
}

static void write_peaks(FILE *out, const struct strata_report *report)
{
    size_t shown = 0;
    /* The first is global data. */
    for (size_t i = 1; i < report->spaces.count && shown < SHOWN; i++) {
        const struct strata_space_row *space = report->spaces.rows[i];
        if (space->entry.peak == 0) continue;
        fprintf(out, "  %-8s %s of %s in ", shown++ == 0 ? "peak" : "",
                STRATA_SIZE(space->entry.peak), STRATA_SIZE(space->entry.size));
        const char *name = space->entry.name;
        if (!name[0]) fputs("the space of ", out);
        write_name(out, name[0] ? name : space->stack.frames[0].text, &space->stack);
        fputc('\n', out);
    }
}

void strata_report_summary(FILE *out, const struct strata_report *report)
{
    write_head(out, report);
    write_time(out, report);
    write_skew(out, report);
    write_traffic(out, report);
    write_hottest(out, report);
    write_peaks(out, report);
}
