/* Describes a long wait on this PE's notice board, for the report on a hung job. */
#ifndef STRATA_CORE_AWAITED_H
#define STRATA_CORE_AWAITED_H

#include "core/team.h"

/* A wait in its `checks`th tenth of a second. A loop of test routines is polling. */
struct strata_long_wait {
    unsigned checks;
    bool is_polling;
};

struct strata_awaited_value {
    const void *variable;
    size_t width;
    bool is_signed;
    int comparison;
    uint64_t wanted, found;
    size_t alternatives; /* other variables, any of which would end the wait too */
};

void strata_awaited_team(const struct shmem_team *team, unsigned checks);
void strata_awaited_variable(struct strata_long_wait wait,
                             const struct strata_awaited_value *value);

/* `ahead` is the PE before this one in the queue, or -1 where the lock does not say. */
void strata_awaited_lock(struct strata_long_wait wait, struct strata_place lock, int ahead);
void strata_awaited_successor(struct strata_long_wait wait, struct strata_place lock);

#endif
