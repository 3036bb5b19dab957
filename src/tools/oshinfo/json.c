/* Prints the report as one JSON object. oshinfo(1) documents the members. */
#include "base/system.h"
#include "config.h"
#include "spaces/pages.h"
#include "tools/common/json_string.h"
#include "tools/oshinfo/oshinfo.h"
#include "transports/catalog.h"

#include <stdlib.h>
#include <string.h>

static int depth;
static bool is_first = true;

/* Starts a value. `name` is NULL inside an array. */
static void member(const char *name)
{
    if (depth > 0) printf("%s\n%*s", is_first ? "" : ",", 2 * depth, "");
    if (name) printf("\"%s\": ", name);
    is_first = false;
}

static void begin(const char *name, char bracket)
{
    member(name);
    putchar(bracket);
    depth++;
    is_first = true;
}

static void end(char bracket)
{
    depth--;
    if (!is_first) printf("\n%*s", 2 * depth, "");
    putchar(bracket);
    is_first = false;
}

/* An empty text is null. */
static void text(const char *name, const char *value)
{
    member(name);
    if (value && value[0])
        strata_print_json_string(value);
    else
        fputs("null", stdout);
}

static void number(const char *name, size_t value)
{
    member(name);
    printf("%zu", value);
}

/* 0 stands for unknown. */
static void figure(const char *name, double value)
{
    member(name);
    if (value > 0)
        printf("%.7g", value);
    else
        fputs("null", stdout);
}

static void flag(const char *name, bool value)
{
    member(name);
    fputs(value ? "true" : "false", stdout);
}

static void node_list(const char *name, const struct strata_nodes *nodes)
{
    const char *separator = "";
    member(name);
    putchar('[');
    for (STRATA_EACH_NODE(node, nodes)) {
        printf("%s%d", separator, node);
        separator = ", ";
    }
    putchar(']');
}

static void print_node(const struct strata_topology *topology, const struct strata_numa_node *node)
{
    begin(NULL, '{');
    number("node", (size_t)node->index);
    text("kind", strata_info_kind(node));
    text("why", node->evidence);
    text("device", node->device);
    flag("allowed", strata_nodes_has(&topology->allowed, node->index));
    number("capacity", node->capacity);
    number("free", strata_min(strata_system_node_available_memory(node->index), node->capacity));
    figure("bandwidth_mib_s", (double)node->bandwidth);
    figure("latency_ns", (double)node->latency);
    number("free_2m_pages", strata_system_free_huge_pages(node->index, 2 * STRATA_MIB));
    number("free_1g_pages", strata_system_free_huge_pages(node->index, STRATA_GIB));
    end('}');
}

static void print_tiers(const struct strata_numa_node *home)
{
    char *cpus = strata_info_cpus(home->cpus);
    begin(NULL, '{');
    text("cpus", cpus);
    for (int i = 0; i < STRATA_TIER_KINDS; i++) {
        struct strata_nodes nodes = strata_info_tier(home, strata_tier_kinds[i]);
        node_list(strata_kind_name(strata_tier_kinds[i]), &nodes);
    }
    end('}');
    free(cpus);
}

static void print_memory(void)
{
    const struct strata_topology *topology = strata_kinds_topology();
    begin("nodes", '[');
    for (int i = 0; i < topology->count; i++)
        if (topology->nodes[i].capacity > 0) print_node(topology, &topology->nodes[i]);
    end(']');
    begin("tiers", '[');
    for (int i = 0; i < topology->count; i++)
        if (topology->nodes[i].has_cpus) print_tiers(&topology->nodes[i]);
    end(']');
    begin("huge_pages", '{');
    number("free_2m_pages", strata_system_free_huge_pages(-1, 2 * STRATA_MIB));
    number("free_1g_pages", strata_system_free_huge_pages(-1, STRATA_GIB));
    flag("transparent", strata_transparent_pages_exist());
    end('}');
}

static void print_card_memory(void)
{
    const struct strata_memory_outlook outlook = strata_transport_memory_outlook();
    begin("card_memory", '{');
    text("card", outlook.card);
    number("capacity", outlook.bytes);
    number("free", outlook.free);
    text("error", outlook.absence.text);
    end('}');
}

static void print_transports(const char *library_folder)
{
    begin("transports", '{');
    flag("shm", true);
    for (int i = 0; i < strata_transport_count; i++)
        flag(strata_transport_name(i), strata_transport_is_installed(i, library_folder));
    end('}');
    glob_t devices = strata_transport_rdma_devices();
    begin("rdma_devices", '[');
    for (size_t i = 0; i < devices.gl_pathc; i++)
        text(NULL, strrchr(devices.gl_pathv[i], '/') + 1);
    end(']');
    globfree(&devices);
}

static void print_landing(const struct strata_landing *landing)
{
    begin(NULL, '{');
    number("partition", (size_t)landing->partition);
    flag("default_heap", landing->is_default);
    number("first_pe", (size_t)landing->first_pe);
    number("last_pe", (size_t)landing->last_pe);
    number("size", landing->obtained.size);
    text("kind", strata_kind_name(landing->obtained.kind));
    node_list("nodes", &landing->nodes);
    text("pool", landing->obtained.pool);
    number("page_size", landing->obtained.pgsize);
    flag("transparent", landing->is_transparent);
    flag("substitute", landing->is_substitute);
    text("why", landing->because.text);
    end('}');
}

static void print_measurement(const struct strata_measurement *measurement)
{
    begin(NULL, '{');
    number("node", (size_t)measurement->node);
    number("threads", (size_t)measurement->threads);
    number("size", measurement->size);
    number("page_size", measurement->page_size);
    figure("bandwidth_mib_s", measurement->bandwidth);
    figure("latency_ns", measurement->latency);
    text("error", measurement->failure.text);
    end('}');
}

void strata_print_json(const struct strata_report *report)
{
    const struct strata_forecast *forecast = &report->forecast;
    begin(NULL, '{');
    text("version", PACKAGE_VERSION);
    print_memory();
    print_card_memory();
    print_transports(report->library_folder);
    number("pes", (size_t)forecast->pe_count);
    begin("heaps", '[');
    for (size_t i = 0; i < forecast->count; i++)
        print_landing(&forecast->landings[i]);
    end(']');
    text("error", forecast->would_start ? NULL : forecast->refusal.text);
    if (report->measurements) {
        begin("measured", '[');
        for (size_t i = 0; i < report->measurement_count; i++)
            print_measurement(&report->measurements[i]);
        end(']');
    }
    end('}');
    putchar('\n');
}
