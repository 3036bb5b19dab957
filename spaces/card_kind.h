/* The rules for a space in the card's memory that need no card, which a job and oshinfo share. Such
 * a space is on the cards for every member or for none. */
#ifndef STRATA_SPACES_CARD_KIND_H
#define STRATA_SPACES_CARD_KIND_H

#include "spaces/placement.h"

/* Always false: the reason where the job's transport is not the card's. */
bool strata_card_kind_refuse_job(struct strata_reason *why);

/* Whether a card with `available` bytes has room for that many slices. */
bool strata_card_kind_fits(size_t size, int slices, size_t available, struct strata_reason *why);

/* What a slice on the card is. This fails if it is MANDATORY, and names pages or a NUMA node. */
bool strata_card_kind_place(const shmem_space_config_t *config, struct strata_placement *placement,
                            struct strata_reason *why);

/* After the cards have been refused for `why`: the configuration of the substitute. This fails, and
 * completes the reason, if the policy allows none. */
bool strata_card_kind_substitute(const shmem_space_config_t *config,
                                 shmem_space_config_t *substitute, struct strata_reason *why);

/* Notes in the substitute's placement that it is one. */
void strata_card_kind_fell_short(const struct strata_reason *refusal,
                                 struct strata_placement *placement);

#endif
