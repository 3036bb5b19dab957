/* Reads /proc, /sys and both versions of cgroups. */
#include "base/system.h"

#include "base/text.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { FILE_LIMIT = 8192 };

static bool read_file(const char *folder, const char *name, char text[FILE_LIMIT])
{
    char path[PATH_MAX + NAME_MAX];
    snprintf(path, sizeof path, "%s/%s", folder, name);
    FILE *file = fopen(path, "re");
    if (!file) return false;
    text[fread(text, 1, FILE_LIMIT - 1, file)] = '\0';
    fclose(file);
    return true;
}

/* The number after the first `label` in a file. "max" and -1 count as absent. */
static size_t read_number(const char *folder, const char *name, const char *label, size_t absent)
{
    char text[FILE_LIMIT], *end;
    const char *at = read_file(folder, name, text) ? strstr(text, label) : NULL;
    if (!at) return absent;
    at += strlen(label);
    long long number = strtoll(at, &end, 10);
    return end == at || number < 0 ? absent : (size_t)number;
}

static bool lists(struct strata_text controllers, const char *controller)
{
    while (controllers.length > 0)
        if (strata_text_is(strata_text_take(&controllers, ","), controller)) return true;
    return false;
}

/* The least that `limit` gives for this process's cgroup and its ancestors. */
static size_t tightest_cgroup(const char *controller, size_t (*limit)(const char *folder))
{
    char text[FILE_LIMIT];
    size_t least = SIZE_MAX;
    if (!read_file("/proc/self", "cgroup", text)) return least;
    for (struct strata_text lines = strata_text_of(text); lines.length > 0;) {
        struct strata_text path = strata_text_take(&lines, "\n");
        strata_text_take(&path, ":");
        struct strata_text controllers = strata_text_take(&path, ":");
        bool unified = controllers.length == 0;
        if (!unified && !lists(controllers, controller)) continue;

        char folder[PATH_MAX];
        int root = snprintf(folder, sizeof folder, "/sys/fs/cgroup/%s", unified ? "." : controller);
        snprintf(folder + root, sizeof folder - (size_t)root, "%.*s", (int)path.length, path.start);
        for (;;) {
            least = strata_min(least, limit(folder));
            char *last = strrchr(folder + root, '/');
            if (!last) break;
            *last = '\0';
        }
    }
    return least;
}

static size_t memory_headroom(const char *folder)
{
    size_t limit = read_number(folder, "memory.max", "", SIZE_MAX);
    size_t used = read_number(folder, "memory.current", "", 0);
    const char *active = "\nactive_file", *inactive = "\ninactive_file";
    if (limit == SIZE_MAX) {
        limit = read_number(folder, "memory.limit_in_bytes", "", SIZE_MAX);
        if (limit == SIZE_MAX) return SIZE_MAX;
        used = read_number(folder, "memory.usage_in_bytes", "", 0);
        active = "total_active_file";
        inactive = "total_inactive_file";
    }
    size_t cache = read_number(folder, "memory.stat", active, 0) +
                   read_number(folder, "memory.stat", inactive, 0);
    used -= strata_min(used, cache);
    return limit - strata_min(limit, used);
}

static size_t cpu_quota(const char *folder)
{
    size_t quota = read_number(folder, "cpu.max", "", SIZE_MAX);
    size_t period = read_number(folder, "cpu.max", " ", 0);
    if (period == 0) {
        quota = read_number(folder, "cpu.cfs_quota_us", "", SIZE_MAX);
        period = read_number(folder, "cpu.cfs_period_us", "", 0);
    }
    return quota == SIZE_MAX || period == 0 ? SIZE_MAX : strata_max(quota / period, 1);
}

size_t strata_system_page_size(void)
{
    return (size_t)sysconf(_SC_PAGESIZE);
}

size_t strata_system_available_memory(void)
{
    size_t kib = read_number("/proc", "meminfo", "MemAvailable:", SIZE_MAX);
    return strata_min(strata_product(kib, STRATA_KIB), tightest_cgroup("memory", memory_headroom));
}

size_t strata_system_node_available_memory(int node)
{
    char folder[64];
    snprintf(folder, sizeof folder, "/sys/devices/system/node/node%d", node);
    /* A kernel without NUMA has no such file, and one node. */
    size_t kib = read_number(folder, "meminfo", "MemFree:", SIZE_MAX);
    kib = strata_sum(kib, read_number(folder, "meminfo", "Active(file):", 0));
    kib = strata_sum(kib, read_number(folder, "meminfo", "Inactive(file):", 0));
    return strata_product(kib, STRATA_KIB);
}

size_t strata_system_cpu_quota(void)
{
    return tightest_cgroup("cpu", cpu_quota);
}

int strata_system_thread_count(void)
{
    struct stat tasks;
    /* A folder has two links, and one for each folder in it. */
    return stat("/proc/self/task", &tasks) == 0 && tasks.st_nlink > 2 ? (int)tasks.st_nlink - 2 : 1;
}

uint64_t strata_system_host_id(void)
{
    char text[FILE_LIMIT] = "";
    uint64_t id = STRATA_HASH_SEED;
    if (gethostname(text, sizeof text - 1) == 0) id = strata_hash(id, text, strlen(text));
    if (read_file("/proc/sys/kernel/random", "boot_id", text))
        id = strata_hash(id, text, strlen(text));
    struct stat pid_namespace;
    if (stat("/proc/self/ns/pid", &pid_namespace) == 0)
        id = strata_hash(id, &pid_namespace.st_ino, sizeof pid_namespace.st_ino);
    return id;
}
