/* Failure, private memory, and making and describing spaces. */
#include "bfs.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define PLACEMENT_LENGTH 96

void fail(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    fputs("bfs: ", stderr);
    vfprintf(stderr, format, arguments);
    fputc('\n', stderr);
    va_end(arguments);
    shmem_global_exit(EXIT_FAILURE);
}

static void *obtained(void *memory)
{
    if (!memory) fail("PE %d is out of memory; search a smaller graph", shmem_my_pe());
    return memory;
}

void *allocate(size_t count, size_t size)
{
    return obtained(calloc(count ? count : 1, size));
}

void *resize(void *memory, size_t count, size_t size)
{
    return obtained(realloc(memory, count * size));
}

shmem_space_t create_space(const char *purpose, size_t size, shmem_space_kind_t kind)
{
    shmem_space_config_t config = {
        .size = size + 4096, /* the allocator aligns each of our few arrays */
        .kind = kind,
        .alloc_policy = SHMEM_SPACE_POLICY_PREFERRED,
    };
    shmem_space_t space;
    if (shmem_space_create(SHMEM_TEAM_WORLD, config, &space) != 0) {
        /* Creation fails on every PE or on none, so one can speak for all. */
        if (shmem_my_pe() == 0) fail("no space for the %s: %s", purpose, shmemx_space_error());
        shmem_barrier_all();
    }
    return space;
}

static void describe(shmem_space_t space, char text[PLACEMENT_LENGTH])
{
    static const char *const kinds[] = {
        [SHMEM_SPACE_KIND_DEFAULT] = "default memory",
        [SHMEM_SPACE_KIND_DDR] = "DDR",
        [SHMEM_SPACE_KIND_HBM] = "HBM",
        [SHMEM_SPACE_KIND_LOW_LATENCY] = "low-latency memory",
        [SHMEM_SPACE_KIND_CXL] = "CXL memory",
        [SHMEM_SPACE_KIND_FAM] = "fabric-attached memory",
        [SHMEM_SPACE_KIND_NIC] = "the card's memory",
    };
    shmem_space_config_t got;
    if (shmem_space_get_config(space, &got) != 0) fail("%s", shmemx_space_error());

    char node[32] = "";
    if (got.numa_domain != SHMEM_SPACE_NUMA_NEAREST)
        snprintf(node, sizeof node, " on NUMA node %d", got.numa_domain ^ SHMEM_SPACE_NUMA_NODE(0));
    snprintf(text, PLACEMENT_LENGTH, "%.2f MiB of %s%s, %zu KiB pages", (double)got.size / 0x1p20,
             kinds[got.kind], node, got.pgsize / 1024);
}

/* Collective. Prints a line for each run of PEs whose slices landed alike. */
void report_space(const char *purpose, shmem_space_t space)
{
    static char placement[PLACEMENT_LENGTH];
    describe(space, placement);
    shmem_barrier_all();

    int pes = shmem_n_pes();
    for (int first = 0, end; shmem_my_pe() == 0 && first < pes; first = end) {
        char next[PLACEMENT_LENGTH] = "";
        for (end = first + 1; end < pes; end++) {
            shmem_getmem(next, placement, sizeof next, end);
            if (strcmp(next, placement) != 0) break;
        }
        if (end - first == 1)
            printf("%-10s %s (PE %d)\n", purpose, placement, first);
        else
            printf("%-10s %s (each of PEs %d-%d)\n", purpose, placement, first, end - 1);
        memcpy(placement, next, sizeof next);
    }
    shmem_barrier_all();
}
