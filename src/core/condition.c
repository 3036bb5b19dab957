/* Conditions on sets of variables. */
#include "core/condition.h"

#include "core/awaited.h"
#include "core/stall.h"

bool strata_condition_check(const char *routine, const void *variables, size_t size, int comparison)
{
    strata_job_require(routine);
    if (comparison < SHMEM_CMP_EQ || comparison > SHMEM_CMP_LE)
        strata_fatal(routine, "comparison %d is unknown; use a SHMEM_CMP_ constant", comparison);
    return size != 0 &&
           strata_place_is_incoherent(strata_locate_own(routine, variables, size, STRATA_READ));
}

static void describe(struct strata_long_wait wait, struct strata_awaited_value awaited)
{
    awaited.found = strata_shm_load(awaited.variable, awaited.width, __ATOMIC_RELAXED);
    strata_awaited_variable(wait, &awaited);
}

void strata_condition_missed(const void *variable, uint64_t value, size_t width, bool is_signed,
                             int comparison)
{
    unsigned checks = strata_polling_failed();
    if (checks != 0)
        describe(
            (struct strata_long_wait){checks, true},
            (struct strata_awaited_value){variable, width, is_signed, comparison, value, 0, 0});
}

void strata_condition_stalled(const void *variable, uint64_t value, size_t width, bool is_signed,
                              int comparison, const struct strata_wait *wait)
{
    describe((struct strata_long_wait){wait->checks, false},
             (struct strata_awaited_value){variable, width, is_signed, comparison, value, 0, 0});
    strata_stall_note(wait);
}

static void check_set(struct strata_condition *condition, const struct strata_variables *set)
{
    condition->is_incoherent =
        strata_condition_check(condition->routine, set->first,
                               strata_product(set->count, condition->width), condition->comparison);
}

static bool is_member(const struct strata_variables *set, size_t index)
{
    return !set->excluded || set->excluded[index] == 0;
}

static const void *variable_at(const struct strata_variables *set, size_t width, size_t index)
{
    return (const char *)set->first + index * width;
}

static uint64_t value_at(const struct strata_variables *set, size_t width, size_t index)
{
    return strata_shm_load((const char *)set->values + index * set->value_step * width, width,
                           __ATOMIC_RELAXED);
}

static bool is_met(struct strata_condition condition, const struct strata_variables *set,
                   size_t index)
{
    uint64_t found = strata_condition_load(condition, variable_at(set, condition.width, index));
    return strata_condition_holds(condition, found, value_at(set, condition.width, index));
}

/* In place of an index, for a wait that any member would end. The first then speaks for all. */
#define ANY SIZE_MAX

__attribute__((cold)) static void describe_member(struct strata_condition condition,
                                                  const struct strata_variables *set, size_t index,
                                                  struct strata_long_wait wait)
{
    size_t members = 0, shown = index;
    for (size_t i = 0; index == ANY && i < set->count; i++)
        if (is_member(set, i) && members++ == 0) shown = i;
    if (shown == ANY) return; /* the program has changed its status array meanwhile */
    describe(wait,
             (struct strata_awaited_value){.variable = variable_at(set, condition.width, shown),
                                           .width = condition.width,
                                           .is_signed = condition.is_signed,
                                           .comparison = condition.comparison,
                                           .wanted = value_at(set, condition.width, shown),
                                           .alternatives = members ? members - 1 : 0});
}

/* Says whether to look again. */
STRATA_INLINE bool persist(struct strata_condition condition, const struct strata_variables *set,
                           size_t index, struct strata_wait *wait, enum strata_patience patience)
{
    if (patience == STRATA_TEST) {
        unsigned checks = strata_polling_failed();
        if (checks != 0)
            describe_member(condition, set, index, (struct strata_long_wait){checks, true});
    } else if (strata_wait_step(wait, NULL)) {
        describe_member(condition, set, index, (struct strata_long_wait){wait->checks, false});
        strata_stall_note(wait);
    }
    return patience == STRATA_WAIT;
}

bool strata_condition_all(struct strata_condition condition, const struct strata_variables *set,
                          enum strata_patience patience)
{
    check_set(&condition, set);
    for (size_t i = 0; i < set->count; i++) {
        struct strata_wait wait = {0};
        while (is_member(set, i) && !is_met(condition, set, i))
            if (!persist(condition, set, i, &wait, patience)) return false;
    }
    strata_polling_succeeded();
    return true;
}

/* Finds up to `wanted` members that meet the condition, looking from `start` round. */
static size_t search(struct strata_condition condition, const struct strata_variables *set,
                     enum strata_patience patience, size_t start, size_t *indices, size_t wanted)
{
    struct strata_wait wait = {0};
    size_t found = 0;
    bool has_members;
    do {
        has_members = false;
        for (size_t n = 0, i = start; n < set->count && found < wanted;
             n++, i = i + 1 < set->count ? i + 1 : 0) {
            if (!is_member(set, i)) continue;
            has_members = true;
            if (is_met(condition, set, i)) indices[found++] = i;
        }
    } while (found == 0 && has_members && persist(condition, set, ANY, &wait, patience));
    if (found > 0) strata_polling_succeeded();
    return found;
}

size_t strata_condition_any(struct strata_condition condition, const struct strata_variables *set,
                            enum strata_patience patience)
{
    /* Every variable that meets the condition must be returned sooner or later. A scattered start
     * sees to that however calls on different sets alternate. */
    static _Thread_local uint64_t scatter;
    check_set(&condition, set);
    size_t start = set->count ? (scatter >> 24) % set->count : 0, index = SIZE_MAX;
    scatter = scatter * UINT64_C(6364136223846793005) + UINT64_C(1442695040888963407);
    search(condition, set, patience, start, &index, 1);
    return index;
}

size_t strata_condition_some(struct strata_condition condition, const struct strata_variables *set,
                             enum strata_patience patience, size_t *indices)
{
    check_set(&condition, set);
    return search(condition, set, patience, 0, indices, set->count);
}
