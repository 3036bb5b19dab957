/* A refusal is "cause; remedy". A substitute's warning takes the cause, and adds its own remedy. */
#include "spaces/card_kind.h"

#include "base/system.h"

#include <string.h>

bool strata_card_kind_refuse_job(struct strata_reason *why)
{
    return strata_refuse(why, "a job has no NIC memory unless its transport is fpga; start it with "
                              "oshrun --transport fpga");
}

bool strata_card_kind_fits(size_t size, int slices, size_t available, struct strata_reason *why)
{
    size_t wanted =
        strata_product(strata_align_up(size, strata_system_page_size()), (size_t)slices);
    return wanted <= available ||
           strata_refuse(why, "%s %s of NIC memory and only %s is free; ask for less",
                         slices > 1 ? "the slices on one card want" : "the slice wants",
                         STRATA_SIZE(wanted), STRATA_SIZE(available));
}

static bool may_fall_short(const shmem_space_config_t *config, struct strata_reason *why)
{
    return config->alloc_policy != SHMEM_SPACE_POLICY_MANDATORY ||
           strata_refuse(why, "%s, or relax the MANDATORY policy", why->text);
}

static void note_shortfall(const struct strata_reason *refusal, struct strata_placement *placement)
{
    placement->fell_short = true;
    strata_refuse(&placement->shortfall, "%.*s", (int)strcspn(refusal->text, ";"), refusal->text);
}

bool strata_card_kind_place(const shmem_space_config_t *config, struct strata_placement *placement,
                            struct strata_reason *why)
{
    *placement = (struct strata_placement){.obtained = *config};
    placement->obtained.pgsize = strata_system_page_size();
    placement->obtained.numa_domain = SHMEM_SPACE_NUMA_NEAREST;
    strata_refuse(&placement->because, "it is in the memory of the node's card");
    if (config->pgsize != 0 && config->pgsize != placement->obtained.pgsize)
        strata_refuse(why, "NIC memory has no %s pages; leave the page size out",
                      STRATA_SIZE(config->pgsize));
    else if (config->numa_domain != SHMEM_SPACE_NUMA_NEAREST)
        strata_refuse(why, "NIC memory is on no NUMA node; leave the node out");
    else
        return true;
    note_shortfall(why, placement);
    return may_fall_short(config, why);
}

bool strata_card_kind_substitute(const shmem_space_config_t *config,
                                 shmem_space_config_t *substitute, struct strata_reason *why)
{
    *substitute = *config;
    substitute->kind = SHMEM_SPACE_KIND_DDR;
    return may_fall_short(config, why);
}

void strata_card_kind_fell_short(const struct strata_reason *refusal,
                                 struct strata_placement *placement)
{
    note_shortfall(refusal, placement);
    strata_refuse(&placement->because, "a substitute, since %s", placement->shortfall.text);
}
