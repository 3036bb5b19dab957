/* Writes a report as JSON, which docs/profiling.md describes. Every number is an integer, so the
 * program's locale does not matter. */
#include "profile/report.h"

#include "config.h"
#include "profile/quote.h"
#include "spaces/config.h"

#include <inttypes.h>
#include <limits.h>
#include <stdlib.h>
#include <unistd.h>

static const char *const flows[] = {"put", "get", "atomic", "collective"};
static const char *const reaches[] = {"self", "same_node", "other_node"};
static const char *const activities[] = {"transfer", "atomic", "collective", "wait",
                                         "ordering", "memory", "other"};
static const char *const occasions[] = {"finalize", "exit", "global_exit", "failure", "pcontrol"};
static const char *const site_kinds[] = {"blocks", "variable", "rest"};

/* The members of the outer levels get a line each. */
enum { LINED_LEVELS = 2 };

struct json {
    FILE *out;
    int depth;
    bool has_member;
};

/* `name` is NULL in an array. */
static void begin_member(struct json *json, const char *name)
{
    if (json->has_member) fputc(',', json->out);
    if (json->depth > 0 && json->depth <= LINED_LEVELS)
        fprintf(json->out, "\n%*s", json->depth, "");
    if (name) fprintf(json->out, "\"%s\":", name);
    json->has_member = true;
}

static void begin(struct json *json, const char *name, char bracket)
{
    begin_member(json, name);
    fputc(bracket, json->out);
    json->depth++;
    json->has_member = false;
}

static void end(struct json *json, char bracket)
{
    fputc(bracket, json->out);
    json->depth--;
    json->has_member = true;
}

static void number(struct json *json, const char *name, uint64_t value)
{
    begin_member(json, name);
    fprintf(json->out, "%" PRIu64, value);
}

static void string(struct json *json, const char *name, const char *text)
{
    begin_member(json, name);
    strata_quote_json(json->out, text);
}

static void truth(struct json *json, const char *name, bool value)
{
    begin_member(json, name);
    fputs(value ? "true" : "false", json->out);
}

static void write_flows(struct json *json, const struct strata_flows *counts)
{
    for (int flow = 0; flow < STRATA_FLOWS; flow++) {
        begin(json, flows[flow], '{');
        number(json, "operations", counts->of[flow].operations);
        number(json, "bytes", counts->of[flow].bytes);
        end(json, '}');
    }
}

static void write_traffic(struct json *json, const struct strata_traffic *traffic)
{
    begin(json, "traffic", '{');
    for (int reach = 0; reach < STRATA_REACHES; reach++) {
        begin(json, reaches[reach], '{');
        write_flows(json, &traffic->to[reach]);
        end(json, '}');
    }
    end(json, '}');
}

static void write_stack(struct json *json, const struct strata_stack_names *stack)
{
    begin(json, "stack", '[');
    for (int i = 0; i < STRATA_STACK_DEPTH && stack->frames[i].text[0]; i++)
        string(json, NULL, stack->frames[i].text);
    end(json, ']');
}

static void write_command(struct json *json)
{
    begin(json, "command", '[');
    FILE *words = fopen("/proc/self/cmdline", "re");
    char *word = NULL;
    size_t room = 0;
    while (words && getdelim(&word, &room, '\0', words) > 0)
        string(json, NULL, word);
    free(word);
    if (words) fclose(words);
    end(json, ']');
}

static void write_job(struct json *json, const struct strata_report *report)
{
    char host[HOST_NAME_MAX + 1] = "";
    gethostname(host, sizeof host - 1);
    begin(json, "job", '{');
    write_command(json);
    string(json, "library", PACKAGE_STRING);
    number(json, "pes", (uint64_t)strata_job.pe_count);
    number(json, "nodes", (uint64_t)strata_job.node_count);
    string(json, "transport", strata_job.network ? strata_job.network->description : "shm");
    number(json, "started", (uint64_t)report->started);
    number(json, "elapsed_ns", report->age_ns);
    string(json, "written_at", occasions[report->occasion]);
    number(json, "written_by", (uint64_t)strata_job.pe);
    string(json, "host", host);
    number(json, "exit_status", (uint8_t)report->exit_status);
    truth(json, "abridged", report->is_abridged);
    end(json, '}');
}

static void write_pe_figures(struct json *json, const struct strata_pe_row *row)
{
    number(json, "profiled_ns", row->profiled_ns);
    number(json, "calls", row->counts.calls);
    number(json, "ns", row->counts.ns);
    begin(json, "ns_in", '{');
    for (int activity = 0; activity < STRATA_ACTIVITIES; activity++)
        number(json, activities[activity], row->ns[activity]);
    end(json, '}');
    number(json, "waited_ns", row->counts.waited_ns);
    number(json, "times_last", row->counts.times_last);
    number(json, "delayed_ns", row->counts.delayed_ns);
    number(json, "measuring_ns", row->counts.measuring_ns);
    write_traffic(json, &row->traffic);
}

static void write_pes(struct json *json, const struct strata_report *report)
{
    begin(json, "total", '{');
    write_pe_figures(json, &report->total);
    end(json, '}');
    begin(json, "pes", '[');
    for (int pe = 0; pe < strata_job.pe_count; pe++) {
        begin(json, NULL, '{');
        number(json, "pe", (uint64_t)pe);
        number(json, "node", (uint64_t)strata_job_node_of(pe));
        write_pe_figures(json, &report->pes[pe]);
        end(json, '}');
    }
    end(json, ']');
}

static void write_matrix(struct json *json, const struct strata_report *report, int flow,
                         bool of_bytes)
{
    begin(json, of_bytes ? "bytes" : "operations", '[');
    const struct strata_flows *cell = report->map;
    for (int origin = 0; origin < report->map_side; origin++) {
        begin(json, NULL, '[');
        for (int target = 0; target < report->map_side; target++, cell++)
            number(json, NULL, of_bytes ? cell->of[flow].bytes : cell->of[flow].operations);
        end(json, ']');
    }
    end(json, ']');
}

static void write_map(struct json *json, const struct strata_report *report)
{
    begin(json, "map", '{');
    number(json, "pes_per_cell", (uint64_t)strata_pes_per_cell(strata_job.pe_count));
    for (int flow = 0; flow < STRATA_FLOWS; flow++) {
        begin(json, flows[flow], '{');
        write_matrix(json, report, flow, false);
        write_matrix(json, report, flow, true);
        end(json, '}');
    }
    end(json, '}');
}

static void write_sizes(struct json *json, const struct strata_report *report)
{
    begin(json, "sizes", '[');
    for (int size = 0; size < STRATA_SIZE_CLASSES; size++) {
        if (memcmp(&report->sizes[size], &(struct strata_flows){0}, sizeof *report->sizes) == 0)
            continue;
        begin(json, NULL, '{');
        number(json, "up_to", UINT64_C(1) << size);
        write_flows(json, &report->sizes[size]);
        end(json, '}');
    }
    end(json, ']');
}

static void write_skew(struct json *json, const struct strata_call_row *row)
{
    begin(json, "skew", '{');
    number(json, "mean_ns", row->counts.skew_ns / row->counts.calls);
    number(json, "worst_ns", row->counts.worst_skew_ns);
    number(json, "waited_ns", row->counts.waited_ns);
    if (row->of_latest.times_last != 0) {
        begin(json, "latest", '{');
        number(json, "pe", (uint64_t)row->latest_pe);
        number(json, "times_last", row->of_latest.times_last);
        number(json, "calls", row->of_latest.calls);
        end(json, '}');
    }
    end(json, '}');
}

static void write_calls(struct json *json, const char *name, const struct strata_rows *table,
                        bool with_places)
{
    begin(json, name, '[');
    for (size_t i = 0; i < table->count; i++) {
        const struct strata_call_row *row = table->rows[i];
        begin(json, NULL, '{');
        string(json, "routine", row->entry.routine);
        if (with_places) string(json, "source", row->place.text);
        string(json, "activity", activities[row->entry.activity]);
        number(json, "pes", (uint64_t)row->pes);
        number(json, "calls", row->counts.calls);
        number(json, "bytes", row->counts.bytes);
        number(json, "ns", row->counts.ns);
        number(json, "longest_ns", row->counts.longest_ns);
        number(json, "busiest_pe", (uint64_t)row->busiest_pe);
        number(json, "busiest_ns", row->busiest_ns);
        if (row->counts.skew_ns != 0) write_skew(json, row);
        end(json, '}');
    }
    end(json, ']');
}

static void write_spaces(struct json *json, const struct strata_rows *table)
{
    begin(json, "spaces", '[');
    for (size_t i = 0; i < table->count; i++) {
        const struct strata_space_row *row = table->rows[i];
        begin(json, NULL, '{');
        string(json, "name", row->entry.name);
        write_stack(json, &row->stack);
        string(json, "kind", strata_kind_name((shmem_space_kind_t)row->entry.kind));
        number(json, "page_size", row->entry.page_size);
        number(json, "owners", (uint64_t)row->owners);
        number(json, "created", row->entry.created);
        number(json, "size", row->entry.size);
        number(json, "peak", row->entry.peak);
        write_traffic(json, &row->traffic);
        end(json, '}');
    }
    end(json, ']');
}

static void write_sites(struct json *json, const struct strata_rows *table)
{
    begin(json, "allocations", '[');
    for (size_t i = 0; i < table->count; i++) {
        const struct strata_site_row *row = table->rows[i];
        begin(json, NULL, '{');
        string(json, "kind", site_kinds[row->entry.kind]);
        string(json, "name", strata_site_name(row));
        write_stack(json, &row->stack);
        number(json, "space", row->space->index);
        number(json, "blocks", row->entry.blocks);
        number(json, "peak", row->entry.peak);
        number(json, "footprint", row->footprint);
        write_traffic(json, &row->traffic);
        end(json, '}');
    }
    end(json, ']');
}

void strata_report_json(FILE *out, const struct strata_report *report)
{
    struct json *json = &(struct json){.out = out};
    begin(json, NULL, '{');
    string(json, "format", STRATA_PROFILE_MARK);
    number(json, "version", 1);
    write_job(json, report);
    write_pes(json, report);
    write_calls(json, "routines", &report->routines, false);
    write_calls(json, "calls", &report->calls, true);
    write_spaces(json, &report->spaces);
    write_sites(json, &report->sites);
    write_sizes(json, report);
    write_map(json, report);
    fputs("\n}\n", out);
}
