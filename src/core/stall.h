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

/* The same for a tight loop of tests, in its `checks`th tenth of a second. */
void strata_stall_note_polling(unsigned checks);

/* Whatever a departed PE sent has arrived. So test the condition once more, then give up. */
bool strata_stall_has_departed(int pe);
_Noreturn void strata_stall_abandoned(const char *routine, int departed_pe);

/* Once every PE has departed. */
void strata_stall_forget(void);

#endif
