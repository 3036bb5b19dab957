/* Loads the processor topology and divides the caller's processors among the PEs. */
#include "tools/oshrun/binding.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

/* hwloc's plug-ins look for devices, and loading their libraries takes longer than a short job. */
static int init_without_plugins(hwloc_topology_t *topology)
{
    static const char variable[] = "HWLOC_PLUGINS_PATH";
    bool is_ours = !getenv(variable);
    if (is_ours) setenv(variable, "", 1);
    int result = hwloc_topology_init(topology);
    if (is_ours) unsetenv(variable);
    return result;
}

void strata_machine_load(struct strata_machine *machine)
{
    if (init_without_plugins(&machine->topology) != 0)
        strata_die(STRATA_EXIT_FAILURE, "cannot start hwloc: %s", strerror(errno));
    hwloc_topology_t topology = machine->topology;

    /* The x86 back end visits every processor in turn, to learn nothing that binding needs. */
    hwloc_topology_set_components(topology, HWLOC_TOPOLOGY_COMPONENTS_FLAG_BLACKLIST, "x86");
    if (hwloc_topology_load(topology) != 0)
        strata_die(STRATA_EXIT_FAILURE, "hwloc cannot read this machine's processors: %s",
                   strerror(errno));

    hwloc_const_bitmap_t present = hwloc_topology_get_topology_cpuset(topology);
    machine->allowed = hwloc_bitmap_alloc();
    if (hwloc_get_cpubind(topology, machine->allowed, HWLOC_CPUBIND_THREAD) != 0 ||
        !hwloc_bitmap_intersects(machine->allowed, present))
        hwloc_bitmap_fill(machine->allowed);
    hwloc_bitmap_and(machine->allowed, machine->allowed, present);
}

static hwloc_obj_t next_allowed(const struct strata_machine *machine, int depth, hwloc_obj_t after)
{
    return hwloc_get_next_obj_covering_cpuset_by_depth(machine->topology, machine->allowed, depth,
                                                       after);
}

static int count_allowed(const struct strata_machine *machine, int depth)
{
    int count = 0;
    for (hwloc_obj_t unit = NULL; (unit = next_allowed(machine, depth, unit));)
        count++;
    return count;
}

/* The level of hardware threads, on a machine that shows no cores. */
static int core_depth(const struct strata_machine *machine)
{
    return hwloc_get_type_or_below_depth(machine->topology, HWLOC_OBJ_CORE);
}

int strata_machine_cores(const struct strata_machine *machine)
{
    return count_allowed(machine, core_depth(machine));
}

static hwloc_bitmap_t allowed_range(const struct strata_machine *machine, int depth, int first,
                                    int end)
{
    hwloc_bitmap_t set = hwloc_bitmap_alloc();
    hwloc_obj_t unit = NULL;
    for (int index = 0; index < end && (unit = next_allowed(machine, depth, unit)); index++)
        if (index >= first) hwloc_bitmap_or(set, set, unit->cpuset);
    hwloc_bitmap_and(set, set, machine->allowed);
    return set;
}

hwloc_bitmap_t strata_binding_of(const struct strata_machine *machine, enum strata_binding binding,
                                 int pe, int pes)
{
    int depth = core_depth(machine);
    int units = count_allowed(machine, depth);
    if (binding == STRATA_BIND_CORE && units > 0)
        return allowed_range(machine, depth, pe % units, pe % units + 1);

    if (pes > units) {
        depth = hwloc_get_type_depth(machine->topology, HWLOC_OBJ_PU);
        units = count_allowed(machine, depth);
    }
    /* When PEs must take turns, only the scheduler knows which processor is free. */
    if (binding == STRATA_BIND_NONE || pes > units) return hwloc_bitmap_dup(machine->allowed);

    /* Every processor goes to some PE, so a PE's threads have room and no two PEs compete. */
    return allowed_range(machine, depth, pe * units / pes, (pe + 1) * units / pes);
}
