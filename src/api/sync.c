/* Entry points for waits, tests and locks. */
#include "api/define.h"
#include "core/condition.h"
#include "core/lock.h"
#include "core/operations.h"

#define WATCH_VARIABLE(kind)                                                                  \
    STRATA_WATCH(kind, .source = variable, .size = condition.width, .width = condition.width, \
                 .comparison = condition.comparison, .value = value)

#define WATCH_SET()                                                                         \
    STRATA_WATCH(patience == STRATA_WAIT ? STRATA_CALL_WAIT : STRATA_CALL_TEST,             \
                 .source = set->first, .size = strata_product(set->count, condition.width), \
                 .width = condition.width, .comparison = condition.comparison)

SHARED uint64_t await(struct strata_condition condition, const void *variable, uint64_t value)
{
    WATCH_VARIABLE(STRATA_CALL_WAIT);
    return strata_condition_await(condition, variable, value);
}

STRATA_IN_ENTRY uint64_t glance_or_await(struct strata_condition condition, const void *variable,
                                         uint64_t value)
{
    uint64_t found;
    if (strata_condition_glance(condition, variable, value, &found)) return found;
    STRATA_NOTE(condition.routine);
    return await(condition, variable, value);
}

STRATA_INLINE bool test(struct strata_condition condition, const void *variable, uint64_t value)
{
    WATCH_VARIABLE(STRATA_CALL_TEST);
    return strata_condition_test(condition, variable, value);
}

SHARED bool all(struct strata_condition condition, const struct strata_variables *set,
                enum strata_patience patience)
{
    WATCH_SET();
    return strata_condition_all(condition, set, patience);
}

SHARED size_t any(struct strata_condition condition, const struct strata_variables *set,
                  enum strata_patience patience)
{
    WATCH_SET();
    return strata_condition_any(condition, set, patience);
}

SHARED size_t some(struct strata_condition condition, const struct strata_variables *set,
                   enum strata_patience patience, size_t *indices)
{
    WATCH_SET();
    return strata_condition_some(condition, set, patience, indices);
}

/* clang-format off */
#define CONDITION(T, cmp) ((struct strata_condition){ROUTINE, sizeof(T), (T)-1 < 1, cmp, false})
#define AWAIT(T, cmp) glance_or_await(CONDITION(T, cmp), ivar, strata_word_from(&cmp_value, sizeof(T)))

#define DEFINE_WAIT_UNTIL(T, N, A) \
    API(void, shmem##N##_wait_until, (T *ivar, int cmp, T cmp_value)) { AWAIT(T, cmp); }
STRATA_WAIT_TYPES(DEFINE_WAIT_UNTIL, )
DEFINE_WAIT_UNTIL(long, , )

#define DEFINE_OLD_WAIT(T, N, A) \
    API(void, shmem##N##_wait, (T *ivar, T cmp_value)) { AWAIT(T, SHMEM_CMP_NE); }
STRATA_OLD_INTEGER_TYPES(DEFINE_OLD_WAIT, )
DEFINE_OLD_WAIT(long, , )

#define DEFINE_TEST(T, N, A) \
    API(int, shmem##N##_test, (T *ivar, int cmp, T cmp_value)) \
    { \
        return NOTED(test(CONDITION(T, cmp), ivar, strata_word_from(&cmp_value, sizeof(T)))); \
    }
STRATA_WAIT_TYPES(DEFINE_TEST, )

/* In `body`, `set` is the variables and what to compare them with. */
#define DEFINE_SET(T, result, name, parameters, body) \
    API(result, name, (SPREAD parameters, const int *status, int cmp, T cmp_value)) \
    { \
        const struct strata_variables set = {ivars, nelems, status, &cmp_value, 0}; \
        STRATA_NOTE(ROUTINE); \
        body; \
    } \
    API(result, name##_vector, (SPREAD parameters, const int *status, int cmp, const T *cmp_values)) \
    { \
        const struct strata_variables set = {ivars, nelems, status, cmp_values, 1}; \
        STRATA_NOTE(ROUTINE); \
        body; \
    }

#define DEFINE_SEARCHES(T, verb, patience) \
    DEFINE_SET(T, size_t, verb##_any, (T *ivars, size_t nelems), \
               return any(CONDITION(T, cmp), &set, patience)) \
    DEFINE_SET(T, size_t, verb##_some, (T *ivars, size_t nelems, size_t *indices), \
               return some(CONDITION(T, cmp), &set, patience, indices))

#define DEFINE_SETS(T, N, A) \
    DEFINE_SET(T, void, shmem##N##_wait_until_all, (T *ivars, size_t nelems), \
               all(CONDITION(T, cmp), &set, STRATA_WAIT)) \
    DEFINE_SET(T, int, shmem##N##_test_all, (T *ivars, size_t nelems), \
               return all(CONDITION(T, cmp), &set, STRATA_TEST)) \
    DEFINE_SEARCHES(T, shmem##N##_wait_until, STRATA_WAIT) \
    DEFINE_SEARCHES(T, shmem##N##_test, STRATA_TEST)
STRATA_WAIT_TYPES(DEFINE_SETS, )
/* clang-format on */

API(uint64_t, shmem_signal_wait_until, (uint64_t * ivar, int cmp, uint64_t cmp_value))
{
    return AWAIT(uint64_t, cmp);
}

API(uint64_t, shmem_signal_fetch, (const uint64_t *sig_addr))
{
    char *mapped;
    if (strata_route_scalar(sig_addr, strata_job.pe, false, &mapped))
        return strata_shm_load(mapped, sizeof *sig_addr, __ATOMIC_ACQUIRE);
    WATCH(STRATA_CALL_TEST, .source = sig_addr, .size = sizeof *sig_addr,
          .width = sizeof *sig_addr);
    return strata_condition_load(
        strata_condition_checked(CONDITION(uint64_t, SHMEM_CMP_EQ), sig_addr), sig_addr);
}

API(void, shmem_set_lock, (long *lock))
{
    WATCH(STRATA_CALL_SET_LOCK, .dest = lock);
    strata_lock_set(ROUTINE, lock);
}

API(int, shmem_test_lock, (long *lock))
{
    WATCH(STRATA_CALL_TEST_LOCK, .dest = lock);
    bool is_taken = strata_lock_try(ROUTINE, lock);
    watched.result = is_taken ? lock : NULL;
    return !is_taken;
}

API(void, shmem_clear_lock, (long *lock))
{
    WATCH(STRATA_CALL_CLEAR_LOCK, .dest = lock);
    strata_lock_clear(ROUTINE, lock);
}
