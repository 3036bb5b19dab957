/* The handler ends the job for a fault in any slice or pool that this PE maps. Every other SIGBUS
 * goes where it would have gone without the library. */
#include "core/memory_errors.h"

#include "core/fam.h"
#include "core/space_name.h"

#include <numaif.h>
#include <signal.h>

static struct sigaction previous;
static bool is_installed;

struct location {
    const struct shmem_space *space;
    int pe;
    size_t offset;
    uint64_t pool_offset; /* in a FAM space */
};

static bool locate(const void *address, struct location *at)
{
    const struct shmem_space *space = strata_space_mapping(address);
    if (!space) return false;
    *at = (struct location){.space = space, .pe = strata_job.pe};
    if (space->config.kind == SHMEM_SPACE_KIND_FAM)
        return strata_fam_locate(space, address, &at->pe, &at->offset, &at->pool_offset);
    const struct strata_region *region = space->region;
    at->offset = strata_extent_offset(&region->extent, address);
    for (unsigned i = 0; at->offset >= region->extent.size && i < region->span; i++) {
        if (!region->slices[i]) continue;
        at->pe = region->first_pe + (int)i;
        at->offset = (uintptr_t)address - (uintptr_t)region->slices[i];
    }
    return at->offset < region->extent.size;
}

/* The page is gone and cannot be asked, but a slice's policy is kept with the node's file. */
static struct strata_nodes nodes_behind(const struct location *at, void *address)
{
    struct strata_nodes nodes = {0};
    int own = strata_config_numa_node(&at->space->config);
    if (at->pe == strata_job.pe && own >= 0)
        strata_nodes_add(&nodes, own);
    else if (get_mempolicy(NULL, nodes.bits, STRATA_NODE_MASK_LENGTH, address, MPOL_F_ADDR) != 0 ||
             strata_nodes_count(&nodes) == 0)
        get_mempolicy(NULL, nodes.bits, STRATA_NODE_MASK_LENGTH, NULL, MPOL_F_MEMS_ALLOWED);
    return nodes;
}

static void name_device(const struct location *at, void *address, struct strata_reason *name)
{
    if (at->space->config.kind == SHMEM_SPACE_KIND_FAM) {
        strata_refuse(name, "the FAM pool %s, at byte %llu", at->space->config.pool,
                      (unsigned long long)at->pool_offset);
        return;
    }
    if (at->space->config.kind == SHMEM_SPACE_KIND_NIC) {
        strata_refuse(name, "the card");
        return;
    }
    const struct strata_nodes nodes = nodes_behind(at, address);
    const struct strata_topology *topology = strata_kinds_topology_if_loaded();
    const struct strata_numa_node *node =
        topology ? strata_topology_node(topology, strata_nodes_only(&nodes)) : NULL;
    if (node && node->kind != SHMEM_SPACE_KIND_DEFAULT)
        strata_refuse(name, "%s (%s%s%s)", STRATA_NODES(&nodes), strata_kind_name(node->kind),
                      node->device[0] ? ", " : "", node->device);
    else if (strata_nodes_count(&nodes) > 1)
        strata_refuse(name, "one of %s", STRATA_NODES(&nodes));
    else
        strata_refuse(name, "%s", strata_nodes_count(&nodes) ? STRATA_NODES(&nodes) : "this host");
}

static _Noreturn void report(const struct location *at, const siginfo_t *info)
{
    struct strata_reason space = strata_space_name_here(at->space), device;
    name_device(at, info->si_addr, &device);
    const char *cause = "the memory is no longer there; see the kernel's log";
    if (info->si_code == BUS_MCEERR_AR || info->si_code == BUS_MCEERR_AO)
        cause = "the hardware has lost the data there; see the kernel's log for the failing part";
    else if (at->space->config.kind == SHMEM_SPACE_KIND_FAM)
        cause = "the pool was cut short, removed or poisoned, or its file system is full; restore "
                "it and run oshpool check";
    strata_fatal("memory error", "at offset %zu of PE %d's slice of %s, on %s: %s", at->offset,
                 at->pe, space.text, device.text, cause);
}

static void pass_on(int number, siginfo_t *info, void *context)
{
    const struct sigaction action = previous;
    bool will_recur = info->si_code > 0 && info->si_code != BUS_MCEERR_AO;
    if (action.sa_handler == SIG_IGN && !will_recur) return;
    if (action.sa_handler == SIG_DFL || action.sa_handler == SIG_IGN) {
        signal(number, SIG_DFL);
        /* A fault that is left to recur gives the core file its true address. */
        if (!will_recur) raise(number);
        return;
    }
    if (action.sa_flags & SA_RESETHAND) previous = (struct sigaction){.sa_handler = SIG_DFL};
    if (action.sa_flags & SA_SIGINFO)
        action.sa_sigaction(number, info, context);
    else
        action.sa_handler(number);
}

static void on_bus_error(int number, siginfo_t *info, void *context)
{
    struct location at;
    struct strata_reason what;
    /* A signal that a process sent has no address, and misalignment is the program's own doing. */
    bool is_memory_error = info->si_code > 0 && info->si_code != BUS_ADRALN;
    if (is_memory_error && strata_job.state != STRATA_FORKED) {
        if (locate(info->si_addr, &at)) report(&at, info);
        if (strata_medium_describe_error(info->si_addr, &what))
            strata_fatal("memory error", "%s", what.text);
    }
    pass_on(number, info, context);
}

void strata_memory_errors_open(void)
{
    if (is_installed || sigaction(SIGBUS, NULL, &previous) != 0) return;
    /* With the program's mask and flags, its handler runs as it expects to. */
    struct sigaction ours = previous;
    ours.sa_sigaction = on_bus_error;
    ours.sa_flags = (int)((unsigned)previous.sa_flags & ~SA_RESETHAND) | SA_SIGINFO;
    is_installed = sigaction(SIGBUS, &ours, NULL) == 0;
}

/* A later handler may pass signals to this one, which then has to stay where it is in the chain. */
void strata_memory_errors_close(void)
{
    struct sigaction current;
    if (sigaction(SIGBUS, NULL, &current) != 0) return;
    if (current.sa_sigaction == on_bus_error)
        sigaction(SIGBUS, &previous, NULL);
    else if (current.sa_handler != SIG_DFL && current.sa_handler != SIG_IGN)
        return;
    is_installed = false;
}
