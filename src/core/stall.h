/* Ends a job in which a PE waits for one that has finished. Only a wait that can never end counts.
 */
#ifndef STRATA_CORE_STALL_H
#define STRATA_CORE_STALL_H

#include "base/wait.h"
#include "core/team.h"

/* Call these when strata_wait_step returns true. The second says whether to look for a departed
 * member, which is not so in the last barrier. */
void strata_stall_note(const struct strata_wait *wait);
bool strata_stall_in_collective(const struct shmem_team *team, const struct strata_wait *wait);

/* A test routine calls one of these, since a loop of failures is a wait. About ten times a second
 * the second returns how often it has done so in this loop, and otherwise 0. */
void strata_stall_pass_test(void);
unsigned strata_stall_fail_test(void);

/* Whatever a departed PE sent has arrived. So test the condition once more, then give up. */
bool strata_stall_has_departed(int pe);
_Noreturn void strata_stall_abandoned(const char *routine, int departed_pe);

/* Exiting is proper after start_pes. After shmem_init it is desertion. */
enum strata_departure { STRATA_BY_FINALIZE, STRATA_BY_EXIT, STRATA_BY_DESERTION };

/* Completes this PE's operations, marks it departed, and waits for all to be. Collective. After a
 * proper end it persists the named spaces. Returns whether any PE came by shmem_finalize. */
bool strata_stall_depart(enum strata_departure manner, int exit_status);

#endif
