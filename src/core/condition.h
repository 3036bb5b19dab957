/* Waiting on and testing this PE's symmetric variables. */
#ifndef STRATA_CORE_CONDITION_H
#define STRATA_CORE_CONDITION_H

#include "base/wait.h"
#include "core/incoherent.h"
#include "core/polling.h"

#include <shmem/sync.h>

struct strata_condition {
    const char *routine;
    size_t width;
    bool is_signed;
    int comparison;
    bool is_incoherent; /* found out by the checks */
};

/* A set of variables. Each is compared with values[i * value_step]. */
struct strata_variables {
    const void *first;
    size_t count;
    const int *excluded; /* may be NULL */
    const void *values;
    size_t value_step;
};

enum strata_patience { STRATA_TEST, STRATA_WAIT };

/* These return what the API's _all, _any and _some routines do. */
bool strata_condition_all(struct strata_condition condition, const struct strata_variables *set,
                          enum strata_patience patience);
size_t strata_condition_any(struct strata_condition condition, const struct strata_variables *set,
                            enum strata_patience patience);
size_t strata_condition_some(struct strata_condition condition, const struct strata_variables *set,
                             enum strata_patience patience, size_t *indices);

/* Returns whether the variables are in incoherent memory. */
bool strata_condition_check(const char *routine, const void *variables, size_t size,
                            int comparison);

/* For a variable that does not meet its condition: after a test, and ten times a second in a wait.
 * They take the fields apart, so that the caller need not keep the condition in memory. */
void strata_condition_missed(const void *variable, uint64_t value, size_t width, bool is_signed,
                             int comparison);
void strata_condition_stalled(const void *variable, uint64_t value, size_t width, bool is_signed,
                              int comparison, const struct strata_wait *wait);

/* Pairs with the release of whatever signalled: a fence, an atomic or a transport. */
STRATA_INLINE uint64_t strata_condition_load(struct strata_condition condition,
                                             const void *variable)
{
    if (strata_unlikely(condition.is_incoherent))
        strata_lines_invalidate(variable, condition.width);
    return strata_shm_load(variable, condition.width, __ATOMIC_ACQUIRE);
}

STRATA_INLINE bool strata_condition_holds(struct strata_condition condition, uint64_t found,
                                          uint64_t value)
{
    enum { LESS = 1, EQUAL = 2, GREATER = 4 };
    static const unsigned char accepted[] = {
        [SHMEM_CMP_EQ] = EQUAL,   [SHMEM_CMP_NE] = LESS | GREATER,
        [SHMEM_CMP_GT] = GREATER, [SHMEM_CMP_GE] = GREATER | EQUAL,
        [SHMEM_CMP_LT] = LESS,    [SHMEM_CMP_LE] = LESS | EQUAL};
    /* Flipping the sign bit turns signed order into unsigned order. */
    uint64_t sign = (uint64_t)condition.is_signed << (8 * condition.width - 1);
    unsigned order = found == value ? EQUAL : (found ^ sign) < (value ^ sign) ? LESS : GREATER;
    return (accepted[condition.comparison] & order) != 0;
}

STRATA_INLINE struct strata_condition strata_condition_checked(struct strata_condition condition,
                                                               const void *variable)
{
    char *mapped;
    if (strata_unlikely(!strata_route_scalar(variable, strata_job.pe, false, &mapped) ||
                        condition.comparison < SHMEM_CMP_EQ || condition.comparison > SHMEM_CMP_LE))
        condition.is_incoherent = strata_condition_check(condition.routine, variable,
                                                         condition.width, condition.comparison);
    return condition;
}

STRATA_INLINE bool strata_condition_test(struct strata_condition condition, const void *variable,
                                         uint64_t value)
{
    condition = strata_condition_checked(condition, variable);
    if (!strata_condition_holds(condition, strata_condition_load(condition, variable), value)) {
        strata_condition_missed(variable, value, condition.width, condition.is_signed,
                                condition.comparison);
        return false;
    }
    strata_polling_succeeded();
    return true;
}

/* The first polls of a wait, with no call and so no stack frame between the store that ends it and
 * the program's reply. False if it needs more, or a closer look. */
STRATA_INLINE bool strata_condition_glance(struct strata_condition condition, const void *variable,
                                           uint64_t value, uint64_t *found)
{
    char *mapped;
    if (strata_unlikely(!strata_route_scalar(variable, strata_job.pe, false, &mapped) ||
                        condition.comparison < SHMEM_CMP_EQ || condition.comparison > SHMEM_CMP_LE))
        return false;
    for (unsigned polls = strata_wait_poll_mask;; polls--) {
        *found = strata_condition_load(condition, variable);
        if (strata_condition_holds(condition, *found, value)) return true;
        if (polls == 0) return false;
        strata_cpu_relax();
    }
}

/* Returns the value that met the condition. */
STRATA_INLINE uint64_t strata_condition_await(struct strata_condition condition,
                                              const void *variable, uint64_t value)
{
    struct strata_wait wait = {0};
    condition = strata_condition_checked(condition, variable);
    for (;;) {
        uint64_t found = strata_condition_load(condition, variable);
        if (strata_condition_holds(condition, found, value)) return found;
        if (strata_wait_step(&wait, NULL))
            strata_condition_stalled(variable, value, condition.width, condition.is_signed,
                                     condition.comparison, &wait);
    }
}

#endif
