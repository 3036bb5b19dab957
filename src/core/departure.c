/* A PE shows its departure in its control header, and stays reachable until all have departed. */
#include "core/departure.h"

#include "core/context.h"
#include "core/errands.h"
#include "core/exchange.h"
#include "core/offload.h"
#include "core/persist.h"

struct strata_pe_status strata_status_of(int pe)
{
    struct strata_pe_status status;
    struct strata_route route = strata_route_to(NULL, (struct strata_place){strata_control, 0}, pe);
    if (route.mapped) {
        const struct strata_pe_status *theirs = (const void *)route.mapped;
        /* Pairs with the increment in strata_depart. */
        status.departures = __atomic_load_n(&theirs->departures, __ATOMIC_ACQUIRE);
        status.exit_status = __atomic_load_n(&theirs->exit_status, __ATOMIC_RELAXED);
        status.manner = __atomic_load_n(&theirs->manner, __ATOMIC_RELAXED);
        status.stall = __atomic_load_n(&theirs->stall, __ATOMIC_RELAXED);
    } else {
        strata_route_get(&route, &status, sizeof status, STRATA_ON_RETURN);
    }
    return status;
}

const char *strata_departure_blame(int pe)
{
    const struct strata_pe_status status = strata_status_of(pe);
    if (status.exit_status != 0) strata_messages.failure_status = status.exit_status;
    return status.manner == STRATA_BY_FINALIZE ? "called shmem_finalize" : "returned or exited";
}

bool strata_depart(enum strata_departure manner, int exit_status)
{
    strata_ctx_quiet_all();
    strata_offload_settle();
    __atomic_store_n(&strata_own_status()->exit_status, (uint8_t)exit_status, __ATOMIC_RELAXED);
    __atomic_store_n(&strata_own_status()->manner, (uint8_t)manner, __ATOMIC_RELAXED);
    __atomic_add_fetch(&strata_own_status()->departures, 1, __ATOMIC_RELEASE);
    enum { FINALIZES, ENDS_PROPERLY, HAS_NAMES, FACTS };
    uint64_t any[FACTS] = {[FINALIZES] = manner == STRATA_BY_FINALIZE,
                           [ENDS_PROPERLY] = manner == STRATA_BY_FINALIZE ||
                                             (manner == STRATA_BY_EXIT && exit_status == 0),
                           [HAS_NAMES] = strata_spaces_have_names()};
    strata_closing_team->routine = any[FINALIZES] ? "shmem_finalize" : "exit";
    strata_team_max(strata_closing_team, any, FACTS);
    strata_errands_settle();
    if (any[ENDS_PROPERLY] && any[HAS_NAMES]) strata_spaces_persist(strata_closing_team);
    return any[FINALIZES] != 0;
}
