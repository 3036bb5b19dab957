/* Describes the machine as the library sees it. */
#include "core/info.h"

#include "base/system.h"
#include "spaces/pages.h"
#include "transports/catalog.h"

#include <hwloc.h>
#include <stdlib.h>
#include <string.h>

const shmem_space_kind_t strata_tier_kinds[STRATA_TIER_KINDS] = {
    SHMEM_SPACE_KIND_DDR, SHMEM_SPACE_KIND_HBM, SHMEM_SPACE_KIND_CXL, SHMEM_SPACE_KIND_LOW_LATENCY};

struct strata_nodes strata_info_tier(const struct strata_numa_node *home, shmem_space_kind_t kind)
{
    struct strata_viewpoint from = strata_kinds_viewpoint(home->cpus);
    return strata_kinds_select(&from, kind, false);
}

const char *strata_info_kind(const struct strata_numa_node *node)
{
    return node->kind == SHMEM_SPACE_KIND_DEFAULT ? "other" : strata_kind_name(node->kind);
}

char *strata_info_cpus(const struct hwloc_bitmap_s *cpus)
{
    size_t size = (size_t)hwloc_bitmap_list_snprintf(NULL, 0, cpus) + 1;
    char *text = strata_allocate(1, size);
    hwloc_bitmap_list_snprintf(text, size, cpus);
    return text;
}

static void describe_node(FILE *out, const struct strata_topology *topology,
                          const struct strata_numa_node *node)
{
    char bandwidth[32] = "-", latency[32] = "-";
    if (node->bandwidth)
        snprintf(bandwidth, sizeof bandwidth, "%.1f GiB/s", (double)node->bandwidth / 1024);
    if (node->latency)
        snprintf(latency, sizeof latency, "%llu ns", (unsigned long long)node->latency);
    size_t available = strata_min(strata_system_node_available_memory(node->index), node->capacity);
    fprintf(out, "  %4d  %-5s %11s %11s %13s %8s  %s", node->index, strata_info_kind(node),
            STRATA_SIZE(node->capacity), STRATA_SIZE(available), bandwidth, latency,
            node->evidence);
    if (node->device[0]) fprintf(out, " (%s)", node->device);
    fputs(strata_nodes_has(&topology->allowed, node->index) ? "\n" : "; outside the cpuset\n", out);
}

static void describe_tiers(FILE *out, const struct strata_topology *topology,
                           const struct strata_numa_node *home)
{
    char *cpus = strata_info_cpus(home->cpus);
    fprintf(out, "Nearest to CPUs %s:\n", cpus);
    free(cpus);
    for (int i = 0; i < STRATA_TIER_KINDS; i++) {
        struct strata_nodes nodes = strata_info_tier(home, strata_tier_kinds[i]);
        size_t capacity = 0;
        for (STRATA_EACH_NODE(node, &nodes))
            capacity += strata_topology_node(topology, node)->capacity;
        fprintf(out, "  %-12s ", strata_kind_name(strata_tier_kinds[i]));
        if (capacity == 0)
            fputs("none\n", out);
        else
            fprintf(out, "%s on %s\n", STRATA_SIZE(capacity), STRATA_NODES(&nodes));
    }
}

static void describe_card_memory(FILE *out)
{
    const struct strata_memory_outlook outlook = strata_transport_memory_outlook();
    fprintf(out, "Card memory, for jobs whose transport is %s:\n  %-12s ", outlook.transport,
            "NIC");
    if (outlook.bytes == 0)
        fprintf(out, "none: %.*s\n", (int)strcspn(outlook.absence.text, ";"), outlook.absence.text);
    else if (outlook.card[0])
        fprintf(out, "%s on %s; %s free\n", STRATA_SIZE(outlook.bytes), outlook.card,
                STRATA_SIZE(outlook.free));
    else
        fprintf(out, "%s on each simulated card, since the machine has no card\n",
                STRATA_SIZE(outlook.bytes));
}

static void describe_huge_pages(FILE *out, const struct strata_topology *topology)
{
    fputs("Huge pages:\n", out);
    for (int page_class = STRATA_BASE_PAGES - 1; page_class >= 0; page_class--) {
        size_t size = strata_page_class_size(page_class);
        fprintf(out, "  %-12s %zu free", STRATA_SIZE(size),
                strata_system_free_huge_pages(-1, size));
        for (STRATA_EACH_NODE(node, &topology->allowed)) {
            size_t pages = strata_system_free_huge_pages(node, size);
            if (pages > 0) fprintf(out, "; %zu on node %d", pages, node);
        }
        fputc('\n', out);
    }
    fprintf(out, "  %-12s %s\n", "transparent",
            strata_transparent_pages_exist() ? "2 MiB, used when the pool has too few" : "none");
}

static void describe_transports(FILE *out, const char *library_folder)
{
    fprintf(out, "Transports:\n  %-12s built in\n", "shm");
    for (int number = 0; number < strata_transport_count; number++)
        fprintf(out, "  %-12s %s\n", strata_transport_name(number),
                strata_transport_is_built_in(number)                    ? "built in"
                : strata_transport_is_installed(number, library_folder) ? "installed"
                                                                        : "not installed");
    glob_t devices = strata_transport_rdma_devices();
    fputs("  RDMA devices", out);
    for (size_t i = 0; i < devices.gl_pathc; i++)
        fprintf(out, " %s", strrchr(devices.gl_pathv[i], '/') + 1);
    fputs(devices.gl_pathc == 0 ? " none\n" : "\n", out);
    globfree(&devices);
}

void strata_info_machine(FILE *out, const char *library_folder)
{
    const struct strata_topology *topology = strata_kinds_topology();
    fputs("Memory (bandwidth and latency are the firmware's, from the nearest CPUs):\n", out);
    fprintf(out, "  %4s  %-5s %11s %11s %13s %8s  %s\n", "node", "kind", "capacity", "free",
            "bandwidth", "latency", "why that kind");
    for (int i = 0; i < topology->count; i++)
        if (topology->nodes[i].capacity > 0) describe_node(out, topology, &topology->nodes[i]);
    for (int i = 0; i < topology->count; i++)
        if (topology->nodes[i].has_cpus) describe_tiers(out, topology, &topology->nodes[i]);
    describe_card_memory(out);
    describe_huge_pages(out, topology);
    describe_transports(out, library_folder);
}

void strata_info_heap(FILE *out, int id, bool is_default, const char *members,
                      const shmem_space_config_t *obtained, const char *because)
{
    fprintf(out, "  partition %d%s%s: %s in %s, %s pages", id,
            is_default ? " (the default heap)" : "", members, STRATA_SIZE(obtained->size),
            obtained->kind == SHMEM_SPACE_KIND_DEFAULT ? "memory of no one kind"
                                                       : strata_kind_name(obtained->kind),
            STRATA_SIZE(obtained->pgsize));
    if (strata_config_numa_node(obtained) >= 0)
        fprintf(out, ", NUMA node %d", strata_config_numa_node(obtained));
    if (obtained->pool) fprintf(out, ", pool %s", obtained->pool);
    fputc('\n', out);
    if (because[0]) fprintf(out, "      %s\n", because);
}
