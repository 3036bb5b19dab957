/* Plans the partitions as shmem_init would: one after another, and each PE in turn. */
#include "base/settings.h"
#include "spaces/card_kind.h"
#include "spaces/partitions.h"
#include "spaces/plan.h"
#include "spaces/pool/pool.h"
#include "tools/oshinfo/oshinfo.h"
#include "transports/catalog.h"

#include "tools/common/tool.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static bool fare_alike(const struct strata_landing *a, const struct strata_landing *b)
{
    return a->partition == b->partition && a->obtained.kind == b->obtained.kind &&
           a->obtained.pgsize == b->obtained.pgsize && a->is_transparent == b->is_transparent &&
           a->is_substitute == b->is_substitute &&
           memcmp(&a->nodes, &b->nodes, sizeof a->nodes) == 0;
}

static void add(struct strata_forecast *forecast, const struct strata_landing *landing)
{
    if (forecast->count > 0 && fare_alike(&forecast->landings[forecast->count - 1], landing)) {
        forecast->landings[forecast->count - 1].last_pe = landing->last_pe;
        return;
    }
    forecast->landings = strata_resize(forecast->landings, (forecast->count + 1) * sizeof *landing);
    forecast->landings[forecast->count++] = *landing;
}

static bool land(struct strata_landing *landing, struct strata_budget *budget,
                 hwloc_const_bitmap_t cpus, struct strata_reason *why)
{
    struct strata_wish wish = strata_wish_of(&landing->obtained, cpus);
    struct strata_plan plan;
    if (!strata_plan_make(&wish, budget, &plan, why)) return false;
    landing->nodes = strata_plan_destination(&wish, &plan);
    landing->is_transparent = plan.is_transparent;
    landing->is_substitute = plan.fell_short;
    strata_plan_report(&wish, &plan, &landing->nodes, &landing->obtained);
    strata_plan_explain(&wish, &plan, &landing->because);
    return true;
}

/* What the partitions so far would take from a pool. */
static size_t taken_from(const struct strata_forecast *forecast, const char *pool, size_t grain)
{
    size_t each = 0;
    for (size_t i = 0; i < forecast->count; i++) {
        const shmem_space_config_t *obtained = &forecast->landings[i].obtained;
        if (obtained->pool && strcmp(obtained->pool, pool) == 0)
            each += strata_align_up(obtained->size, grain);
    }
    return strata_product(each, (size_t)forecast->pe_count);
}

static bool land_in_pool(struct strata_forecast *forecast, struct strata_landing landing)
{
    static char default_pool[PATH_MAX];
    struct strata_reason *why = &forecast->refusal;
    shmem_space_config_t *config = &landing.obtained;
    struct strata_pool_survey survey;
    snprintf(default_pool, sizeof default_pool, "%.*s", (int)strata_settings.fam_pool.length,
             strata_settings.fam_pool.length ? strata_settings.fam_pool.start : "");
    if (!config->pool) config->pool = default_pool;
    if (!config->pool[0])
        return strata_refuse(why, "a FAM space needs a pool; add pool=PATH, or set SHMEM_FAM_POOL");
    if (!strata_pool_survey(config->pool, &survey, why)) return false;
    if (landing.is_default && survey.is_software)
        return strata_refuse(why, "a pool with software coherence cannot hold the default heap; "
                                  "use a partition from 2 up");
    if (config->pgsize > survey.page_size && config->alloc_policy == SHMEM_SPACE_POLICY_MANDATORY)
        return strata_refuse(why,
                             "the pool has no %s pages; leave pgsize out, or choose another policy",
                             STRATA_SIZE(config->pgsize));
    size_t wanted =
        strata_product(strata_align_up(config->size, survey.grain), (size_t)forecast->pe_count);
    size_t left =
        survey.free - strata_min(survey.free, taken_from(forecast, config->pool, survey.grain));
    left = strata_min(left, survey.largest_free);
    if (wanted > left)
        return strata_refuse(why,
                             "the PEs want %s and the pool has room for %s; ask for less, or "
                             "grow it with oshpool",
                             STRATA_SIZE(wanted), STRATA_SIZE(left));
    config->pgsize = survey.page_size;
    config->numa_domain = SHMEM_SPACE_NUMA_NEAREST;
    landing.last_pe = forecast->pe_count - 1;
    strata_refuse(&landing.because, "the pool has %s coherence and room for %s",
                  survey.is_software ? "software" : "hardware", STRATA_SIZE(left));
    add(forecast, &landing);
    return true;
}

/* A real card serves every PE here, and a simulated one a virtual node. */
static bool cards_have_room(const struct strata_forecast *forecast, size_t size,
                            struct strata_reason *why)
{
    int named;
    if (!strata_transport_find(strata_settings.transport, &named, why) || named < 0 ||
        !strata_transport_has_memory(named))
        return strata_card_kind_refuse_job(why);
    const struct strata_memory_outlook outlook = strata_transport_memory_outlook();
    if (outlook.bytes == 0) return strata_refuse(why, "%s", outlook.absence.text);
    int cards = outlook.card[0] ? 1 : strata_settings.virtual_nodes;
    int sharers = cards == 0 ? 1 : (forecast->pe_count + cards - 1) / cards;
    size_t left = outlook.free;
    for (size_t i = 0; i < forecast->count; i++)
        if (forecast->landings[i].obtained.kind == SHMEM_SPACE_KIND_NIC)
            left -= strata_min(left, forecast->landings[i].obtained.size * (size_t)sharers);
    return strata_card_kind_fits(size, sharers, left, why);
}

static bool land_on_cards(struct strata_forecast *forecast, struct strata_landing landing)
{
    struct strata_placement placement;
    if (!strata_card_kind_place(&landing.obtained, &placement, &forecast->refusal)) return false;
    landing.last_pe = forecast->pe_count - 1;
    landing.obtained = placement.obtained;
    landing.is_substitute = placement.fell_short;
    landing.because = placement.because;
    add(forecast, &landing);
    return true;
}

static void mark_as_substitute(struct strata_landing *landing, const struct strata_reason *refusal)
{
    struct strata_placement placement;
    strata_card_kind_fell_short(refusal, &placement);
    landing->is_substitute = true;
    landing->because = placement.because;
}

static bool land_everywhere(struct strata_forecast *forecast, struct strata_landing start,
                            struct strata_budget *budget, const struct strata_machine *machine,
                            enum strata_binding binding)
{
    if (start.obtained.kind == SHMEM_SPACE_KIND_FAM) return land_in_pool(forecast, start);
    bool wants_cards = start.obtained.kind == SHMEM_SPACE_KIND_NIC;
    if (wants_cards && cards_have_room(forecast, start.obtained.size, &forecast->refusal))
        return land_on_cards(forecast, start);
    const struct strata_reason card_refusal = forecast->refusal;
    if (wants_cards &&
        !strata_card_kind_substitute(&start.obtained, &start.obtained, &forecast->refusal))
        return false;
    for (int pe = 0; pe < forecast->pe_count; pe++) {
        struct strata_landing landing = start;
        landing.first_pe = landing.last_pe = pe;
        hwloc_bitmap_t cpus = strata_binding_of(machine, binding, pe, forecast->pe_count);
        bool landed = land(&landing, budget, cpus, &forecast->refusal);
        hwloc_bitmap_free(cpus);
        if (!landed)
            return strata_refuse(&forecast->refusal, "on PE %d, %s", pe, forecast->refusal.text);
        if (wants_cards) mark_as_substitute(&landing, &card_refusal);
        add(forecast, &landing);
    }
    return true;
}

struct strata_forecast strata_forecast(const struct strata_machine *machine,
                                       enum strata_binding binding, int pe_count)
{
    static struct strata_partition partitions[SHMEM_MAX_PARTITIONS];
    struct strata_forecast forecast = {.pe_count = pe_count};
    struct strata_reason *why = &forecast.refusal;
    forecast.would_start = strata_partitions_read(environ, partitions, why);
    int heap_id = strata_partitions_heap_id(partitions);
    /* As for a job whose transport does not pin memory. */
    strata_partition_size_as_heap(&partitions[heap_id], STRATA_DEFAULT_HEAP_SIZE);

    struct strata_budget *budget = strata_budget_create();
    for (int id = 0; id < SHMEM_MAX_PARTITIONS && forecast.would_start; id++) {
        if (partitions[id].config.size == 0) continue;
        struct strata_landing start = {.partition = id, .is_default = id == heap_id};
        forecast.would_start =
            strata_config_resolve(&partitions[id].config, &start.obtained, why) &&
            land_everywhere(&forecast, start, budget, machine, binding);
        if (!forecast.would_start)
            strata_refuse(why, "%.*s: %s", STRATA_QUOTE(partitions[id].variable), why->text);
    }
    free(budget);
    return forecast;
}
