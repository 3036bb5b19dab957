/* Tries the wanted memory first and then each substitute, with the largest page size first. */
#include "spaces/placement.h"

#include "base/system.h"
#include "spaces/kinds.h"

#include <errno.h>
#include <numaif.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>

#ifndef MADV_POPULATE_WRITE
#define MADV_POPULATE_WRITE 23
#endif

/* Other teams and programs commit memory too, so what is free is read again after each step. */
#define COMMIT_STEP (64 * STRATA_MIB)

size_t strata_page_class_size(int page_class)
{
    static const size_t huge[] = {STRATA_GIB, 2 * STRATA_MIB};
    return page_class == STRATA_BASE_PAGES ? strata_system_page_size() : huge[page_class];
}

int strata_page_class_for(size_t pgsize)
{
    int page_class = 0;
    while (page_class < STRATA_BASE_PAGES && strata_page_class_size(page_class) > pgsize)
        page_class++;
    return page_class;
}

bool strata_placement_commits(const shmem_space_config_t *config)
{
    return config->kind != SHMEM_SPACE_KIND_DEFAULT || config->pgsize != 0 ||
           config->numa_domain != SHMEM_SPACE_NUMA_NEAREST;
}

static bool bind_pages(char *start, size_t length, const struct strata_nodes *nodes,
                       bool interleave)
{
    if (strata_nodes_count(nodes) == 0) return true;
    if (mbind(start, length, interleave ? MPOL_INTERLEAVE : MPOL_BIND, nodes->bits,
              STRATA_MAX_NUMA_NODES + 1, 0) == 0)
        return true;
    /* Containers often forbid mbind, which matters only where there is a choice. */
    struct strata_nodes every = strata_kinds_nodes(SHMEM_SPACE_KIND_DEFAULT, true);
    return strata_nodes_count(&every) == 1;
}

static bool populate(char *start, size_t length, size_t page_size)
{
    if (madvise(start, length, MADV_POPULATE_WRITE) == 0) return true;
    if (errno != EINVAL) return false;
    /* Linux before 5.14. */
    for (size_t offset = 0; offset < length; offset += page_size)
        *(volatile char *)(start + offset) = 0;
    return true;
}

static bool commit(char *start, size_t length, const struct strata_nodes *nodes, int page_class)
{
    size_t page_size = strata_page_class_size(page_class);
    /* Huge pages come from a pool of their own, and mmap has reserved them. */
    if (page_class != STRATA_BASE_PAGES) return populate(start, length, page_size);
    for (size_t done = 0; done < length; done += COMMIT_STEP)
        if (strata_nodes_available(nodes) < length - done ||
            !populate(start + done, strata_min(COMMIT_STEP, length - done), page_size))
            return false;
    return true;
}

/* A fixed mapping that fails for want of huge pages has already given up its address, which another
 * thread could then take. One made anywhere reserves the pages in the file first. */
static bool reserve_pages(const struct strata_slice_home *home, int page_class, size_t length)
{
    if (home->files[page_class] < 0) return false;
    if (page_class == STRATA_BASE_PAGES) return true;
    void *probe = mmap(NULL, length, PROT_READ | PROT_WRITE, MAP_SHARED, home->files[page_class],
                       (off_t)home->file_offset);
    return probe != MAP_FAILED && munmap(probe, length) == 0;
}

static bool try_place(const shmem_space_config_t *config, const struct strata_slice_home *home,
                      const struct strata_nodes *nodes, int page_class, struct strata_reason *why)
{
    size_t page_size = strata_page_class_size(page_class);
    size_t length = strata_align_up(config->size, page_size);
    bool commits = strata_placement_commits(config);
    if (!reserve_pages(home, page_class, length) ||
        mmap(home->address, length, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_FIXED,
             home->files[page_class], (off_t)home->file_offset) == MAP_FAILED) {
        if (page_class == STRATA_BASE_PAGES)
            return strata_refuse(why, "mapping %s failed (%s)", STRATA_SIZE(length),
                                 strerror(errno));
        return strata_refuse(why, "there are not enough free %s huge pages for %s",
                             STRATA_SIZE(page_size), STRATA_SIZE(length));
    }
    if (!bind_pages(home->address, length, nodes,
                    config->alloc_policy == SHMEM_SPACE_POLICY_INTERLEAVED))
        return strata_refuse(why, "the kernel does not let this process choose NUMA nodes");
    if (!commits || commit(home->address, length, nodes, page_class)) return true;
    madvise(home->address, length, MADV_REMOVE);
    return strata_refuse(why, "%s is wanted in %s pages and only %s of that memory is free",
                         STRATA_SIZE(length), STRATA_SIZE(page_size),
                         STRATA_SIZE(strata_nodes_available(nodes)));
}

/* An empty set with a true result stands for the process's own policy. */
static bool wanted_nodes(const shmem_space_config_t *config, struct strata_nodes *nodes,
                         struct strata_reason *why)
{
    bool interleave = config->alloc_policy == SHMEM_SPACE_POLICY_INTERLEAVED;
    int node = strata_config_numa_node(config);
    *nodes = (struct strata_nodes){0};
    if (node >= 0) {
        shmem_space_kind_t kind = strata_kinds_of_node(node);
        if (kind == SHMEM_SPACE_KIND_DEFAULT)
            return strata_refuse(why, "NUMA node %d has no memory that this process may use", node);
        if (config->kind != kind && config->kind != SHMEM_SPACE_KIND_DEFAULT &&
            config->kind != SHMEM_SPACE_KIND_LOW_LATENCY)
            return strata_refuse(why, "NUMA node %d is %s, not %s", node, strata_kind_name(kind),
                                 strata_kind_name(config->kind));
        strata_nodes_add(nodes, node);
    } else if (config->kind != SHMEM_SPACE_KIND_DEFAULT) {
        *nodes = strata_kinds_nodes(config->kind, interleave);
        if (strata_nodes_count(nodes) == 0)
            return strata_refuse(why, "this machine has no %s memory",
                                 strata_kind_name(config->kind));
    } else if (interleave) {
        *nodes = strata_kinds_nodes(SHMEM_SPACE_KIND_DDR, true);
    }
    return true;
}

static void record(struct strata_placement *placement, const shmem_space_config_t *config,
                   const struct strata_nodes *nodes, int page_class)
{
    shmem_space_config_t *obtained = &placement->obtained;
    int count = strata_nodes_count(nodes), node = strata_nodes_next(nodes, -1);
    *obtained = *config;
    if (count == 0)
        node = strata_kinds_default_node(&obtained->kind);
    else if (config->kind != SHMEM_SPACE_KIND_LOW_LATENCY)
        obtained->kind = strata_kinds_of_node(node);
    obtained->numa_domain =
        node >= 0 && count <= 1 ? SHMEM_SPACE_NUMA_NODE(node) : SHMEM_SPACE_NUMA_NEAREST;
    obtained->pgsize = strata_page_class_size(page_class);
    placement->page_class = page_class;
}

/* Keeps the first thing that could not be had, and says whether the policy allows a substitute. */
static bool fall_short(struct strata_placement *placement, const shmem_space_config_t *config,
                       struct strata_reason *why)
{
    if (!placement->fell_short) placement->shortfall = *why;
    placement->fell_short = true;
    if (config->alloc_policy != SHMEM_SPACE_POLICY_MANDATORY) return true;
    return strata_refuse(why, "%s; ask for other memory, or relax the MANDATORY policy", why->text);
}

/* Refuses at once what would otherwise fill the machine before failing. */
static bool fits_machine(const shmem_space_config_t *config, const struct strata_slice_home *home,
                         int page_class, struct strata_reason *why)
{
    bool promised =
        strata_placement_commits(config) || config->alloc_policy == SHMEM_SPACE_POLICY_MANDATORY;
    if (!promised || page_class != STRATA_BASE_PAGES) return true;
    size_t wanted = strata_sum(home->committed_before, config->size);
    size_t available = strata_system_available_memory();
    return wanted <= available ||
           strata_refuse(why, "the PEs on this machine want at least %s and only %s is free",
                         STRATA_SIZE(wanted), STRATA_SIZE(available));
}

bool strata_placement_map(const shmem_space_config_t *config, const struct strata_slice_home *home,
                          struct strata_placement *placement, struct strata_reason *why)
{
    enum { WANTED, NEAREST_DDR, ANYWHERE };
    int largest = strata_page_class_for(config->pgsize);
    *placement = (struct strata_placement){0};
    if (config->pgsize != 0 && config->pgsize != strata_page_class_size(largest)) {
        strata_refuse(why, "this machine has no %s pages", STRATA_SIZE(config->pgsize));
        if (!fall_short(placement, config, why)) return false;
    }

    for (int choice = WANTED; choice <= ANYWHERE; choice++) {
        struct strata_nodes nodes = {0};
        if (choice == NEAREST_DDR)
            nodes = strata_kinds_nodes(SHMEM_SPACE_KIND_DDR,
                                       config->alloc_policy == SHMEM_SPACE_POLICY_INTERLEAVED);
        if (choice == WANTED && !wanted_nodes(config, &nodes, why)) {
            if (!fall_short(placement, config, why)) return false;
            continue;
        }
        for (int page_class = largest; page_class < STRATA_PAGE_CLASSES; page_class++) {
            if (fits_machine(config, home, page_class, why) &&
                try_place(config, home, &nodes, page_class, why)) {
                record(placement, config, &nodes, page_class);
                return true;
            }
            if (!fall_short(placement, config, why)) return false;
        }
    }
    return strata_refuse(why, "%s; ask for a smaller space", why->text);
}
