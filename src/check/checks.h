/* The checker's parts. Each is shown calls as they enter or leave, and is fatal on finding a fault.
 * Whatever the library refuses in any case is left to it. */
#ifndef STRATA_CHECK_CHECKS_H
#define STRATA_CHECK_CHECKS_H

#include "check/words.h"
#include "core/watch.h"

/* operands.c: the memory that a call names. */
void strata_check_transfer(const struct strata_call *call);
void strata_check_variables(const struct strata_call *call);
void strata_check_release(const struct strata_call *call);
/* `dest_size` is the whole result's. */
void strata_check_buffers(const struct strata_call *call, const struct shmem_team *team,
                          size_t dest_size);

/* globals.c. The address is in the program's global data. NULL where no symbol covers it. */
struct strata_global {
    struct strata_extent extent;
    char name[80];
};
const struct strata_global *strata_check_global_at(const void *address);

/* teams.c */
void strata_check_team(const struct strata_call *call);
void strata_check_teams_made(const struct strata_call *call);
/* The same on every member, and on no other team with those members. */
uint64_t strata_check_team_identity(const struct shmem_team *team);
void strata_check_teams_close(void);

/* spaces.c */
void strata_check_space(const struct strata_call *call);
void strata_check_space_gone(const struct strata_call *call);
/* The destruction of the last space that held the address, if one is remembered. */
bool strata_check_grave_at(const void *address, struct strata_origin *destroyed);
void strata_check_spaces_close(void);

/* contexts.c */
void strata_check_contexts_open(void);
void strata_check_context_enter(const struct strata_call *call);
void strata_check_context_leave(const struct strata_call *call);
/* Before a team's contexts are destroyed with it; with NULL, before all are. */
void strata_check_contexts_ending(const struct strata_call *call, const struct shmem_team *team);
void strata_check_contexts_close(void);

/* locks.c */
void strata_check_lock(const struct strata_call *call);
void strata_check_lock_taken(const struct strata_call *call);
void strata_check_locks_forget(struct strata_extent range);

/* matching.c: meets the other members of a collective, and compares calls. */
void strata_check_collective(const struct strata_call *call);

/* unsynchronised.c: the same for allocation without barriers, where members may not wait. */
void strata_check_unsynchronised(const struct strata_call *call, const struct shmem_space *space);
void strata_check_unsynchronised_forget(const struct shmem_space *space);

/* deadlock.c. The calling thread is between these two while it waits to meet the members. */
void strata_check_wait_begin(const struct strata_call *call, const struct strata_group *members,
                             uint64_t identity);
void strata_check_wait_end(void);
void strata_check_stalled(void);
void strata_check_last_call(const struct strata_call *call);

/* spacing.c */
void strata_check_spacing_enter(struct strata_call *call);
void strata_check_spacing_leave(const struct strata_call *call);
void strata_check_spacing_close(void);

/* leaks.c */
void strata_check_list_leaks(void);

#endif
