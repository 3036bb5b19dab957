/* Small messages between two members of a team, on any path. A mailbox holds one message, so an
 * algorithm must know that the last has been taken before it sends the next. */
#ifndef STRATA_CORE_MAILBOX_H
#define STRATA_CORE_MAILBOX_H

#include "core/team.h"

void strata_mailbox_send(const struct shmem_team *team, int rank, int mailbox, const void *data,
                         size_t size);
void strata_mailbox_receive(const struct shmem_team *team, int sender_rank, int mailbox, void *data,
                            size_t size);

#endif
