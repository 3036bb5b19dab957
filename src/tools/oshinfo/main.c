/* oshinfo: shows the machine as the library sees it, and where a job's heaps would land. */
#include "base/settings.h"
#include "config.h"
#include "tools/oshinfo/oshinfo.h"

#include "tools/common/tool.h"
#include "tools/oshcc/oshcc.h"

#include <getopt.h>
#include <shmem/setup.h>
#include <stdlib.h>

const char strata_tool_name[] = "oshinfo";

/* As oshrun allows on one machine. */
enum { MOST_PES = 256 };
#define LARGEST_MEASUREMENT (64 * STRATA_GIB)

static const char usage[] =
    "usage: oshinfo [OPTION...]\n"
    "Shows this machine's memory tiers, huge pages and transports, and where the heaps that the\n"
    "SHMEM_ variables define would land.\n"
    "\n"
    "  -np N, -n N       forecast for N PEs on this machine (default: one for each core)\n"
    "  --bind-to HOW     share, core or none, as for oshrun (default: share)\n"
    "  --measure[=SIZE]  time each NUMA node, over SIZE bytes if that is given\n"
    "  --json            print one JSON object\n"
    "  --version         print the version\n"
    "  -h, --help        print this text\n";

struct options {
    int pe_count; /* 0: one for each core */
    enum strata_binding binding;
    bool json;
    bool measure;
    size_t measure_size;
};

static _Noreturn void refuse(const char *wanted, const char *given)
{
    strata_die(STRATA_EXIT_USAGE, "%s, not '%.60s'; see oshinfo --help", wanted, given);
}

static enum strata_binding parse_binding(const char *value)
{
    if (strata_text_is(strata_text_of(value), "share")) return STRATA_BIND_SHARE;
    if (strata_text_is(strata_text_of(value), "core")) return STRATA_BIND_CORE;
    if (strata_text_is(strata_text_of(value), "none")) return STRATA_BIND_NONE;
    refuse("--bind-to needs share, core or none", value);
}

static int parse_pe_count(const char *value)
{
    int count;
    if (strata_text_to_int(strata_text_of(value), MOST_PES, &count) && count > 0) return count;
    refuse("-np needs a number of PEs from 1 to 256", value);
}

static size_t parse_size(const char *value)
{
    size_t size;
    struct strata_text rest;
    if (strata_text_to_size(strata_text_of(value), &size, &rest) && rest.length == 0 && size > 0 &&
        size <= LARGEST_MEASUREMENT)
        return size;
    refuse("--measure needs a size of up to 64G, such as 512M", value);
}

static void print_version(void)
{
    printf("%s (OpenSHMEM %d.%d)\n", PACKAGE_STRING, SHMEM_MAJOR_VERSION, SHMEM_MINOR_VERSION);
}

static struct options parse_options(int argc, char **argv)
{
    static const struct option known[] = {{"np", required_argument, NULL, 'n'},
                                          {"bind-to", required_argument, NULL, 'b'},
                                          {"measure", optional_argument, NULL, 'm'},
                                          {"json", no_argument, NULL, 'j'},
                                          {"version", no_argument, NULL, 'v'},
                                          {"help", no_argument, NULL, 'h'},
                                          {NULL, 0, NULL, 0}};
    struct options options = {.binding = STRATA_BIND_SHARE};
    for (int option; (option = getopt_long_only(argc, argv, "+:n:h", known, NULL)) != -1;) {
        switch (option) {
        case 'n':
            options.pe_count = parse_pe_count(optarg);
            break;
        case 'b':
            options.binding = parse_binding(optarg);
            break;
        case 'm':
            options.measure = true;
            if (optarg) options.measure_size = parse_size(optarg);
            break;
        case 'j':
            options.json = true;
            break;
        case 'v':
            print_version();
            strata_exit_after_printing();
        case 'h':
            fputs(usage, stdout);
            strata_exit_after_printing();
        default:
            refuse("give a known option with its value", argv[optind > 1 ? optind - 1 : 1]);
        }
    }
    if (optind < argc) refuse("give options only", argv[optind]);
    return options;
}

static void print_forecast(const struct strata_forecast *forecast)
{
    printf("Heaps of a job of %d PE%s here:\n", forecast->pe_count,
           forecast->pe_count == 1 ? "" : "s");
    for (size_t i = 0; i < forecast->count; i++) {
        const struct strata_landing *landing = &forecast->landings[i];
        char members[40] = "";
        if (landing->last_pe - landing->first_pe + 1 < forecast->pe_count)
            snprintf(members, sizeof members,
                     landing->first_pe == landing->last_pe ? " on PE %d" : " on PEs %d-%d",
                     landing->first_pe, landing->last_pe);
        strata_info_heap(stdout, landing->partition, landing->is_default, members,
                         &landing->obtained, landing->because.text);
    }
}

static void print_measurements(const struct strata_report *report)
{
    puts("Measured (reading, from the nearest CPUs):");
    for (size_t i = 0; i < report->measurement_count; i++) {
        const struct strata_measurement *result = &report->measurements[i];
        printf("  %4d  %-5s ", result->node,
               strata_info_kind(strata_topology_node(strata_kinds_topology(), result->node)));
        if (result->failure.text[0])
            printf("not measured: %s\n", result->failure.text);
        else
            printf("%7.1f GiB/s %6.1f ns  %d threads, %s in %s pages\n", result->bandwidth / 1024,
                   result->latency, result->threads, STRATA_SIZE(result->size),
                   STRATA_SIZE(result->page_size));
    }
}

int main(int argc, char **argv)
{
    struct options options = parse_options(argc, argv);
    struct strata_reason why;
    if (!strata_settings_read(&why) || !strata_kinds_configure(strata_settings.memory_kinds, &why))
        strata_die(STRATA_EXIT_FAILURE, "%s", why.text);
    strata_messages.debug = strata_settings.debug;
    strata_settings_suggest();

    /* hwloc's plug-ins look for devices, and are slow to load. */
    setenv("HWLOC_PLUGINS_PATH", "", 0);
    static struct strata_machine machine;
    strata_machine_load(&machine);
    if (options.pe_count == 0)
        options.pe_count = (int)strata_min((size_t)strata_machine_cores(&machine), MOST_PES);

    static struct strata_report report;
    report.library_folder = strata_installed_folder(STRATA_LIBDIR, "libshmem.so");
    report.forecast = strata_forecast(&machine, options.binding, options.pe_count);
    if (options.measure)
        report.measurements =
            strata_measure(&machine, options.measure_size, &report.measurement_count);

    if (options.json) {
        strata_print_json(&report);
    } else {
        print_version();
        strata_info_machine(stdout, report.library_folder);
        if (options.measure) print_measurements(&report);
        print_forecast(&report.forecast);
    }
    if (report.forecast.would_start) strata_exit_after_printing();
    strata_die(STRATA_EXIT_FAILURE, "the job would not start: %s", report.forecast.refusal.text);
}
