/* What each PE's checker shows to the others, in its control header. A PE writes only its own, and
 * the others read it with gets, so that nobody need be in the library to be asked. */
#ifndef STRATA_CHECK_BOARD_H
#define STRATA_CHECK_BOARD_H

#include "check/words.h"
#include "core/control.h"

enum { STRATA_TALLIES = 2048, STRATA_SHOWN_ALLOCATIONS = 64 };

/* The records start with a seal, by which a reader knows one that is whole. It is 0 for none. */
struct strata_shown_wait {
    uint64_t seal;
    uint64_t serial;   /* tells this wait from the PE's others */
    uint64_t members;  /* a hash of the group */
    uint64_t identity; /* of the team, among those with these members */
    uint32_t round;    /* the PE's tally of collectives with these members, this one included */
    int awaited_pe;    /* one that cannot come until its own wait has ended, or -1 */
    uint64_t awaited_serial;
    bool is_last_call; /* shmem_finalize, after which the PE joins nothing */
    char members_text[96];
    struct strata_shared_origin origin;
};

struct strata_shown_allocation {
    uint64_t seal;
    uint64_t space_id;
    uint64_t number;  /* of the call, among the space's */
    uint64_t call;    /* a hash of its signature */
    uint64_t history; /* the same for all calls so far */
    char arguments[80];
    struct strata_shared_origin origin;
};

struct strata_checkers_board {
    struct strata_shown_wait wait;
    uint64_t tallies[STRATA_TALLIES];
    struct strata_shown_allocation allocations[STRATA_SHOWN_ALLOCATIONS];
};
_Static_assert(sizeof(struct strata_checkers_board) <= STRATA_CHECKERS_BOARD_BYTES,
               "the board must fit its place");

struct strata_checkers_board *strata_checkers_board(void);

/* `own` is the same place on this PE's board. */
uint64_t strata_board_read_word(int pe, const uint64_t *own);

/* False if there is no record, or if it is being written. */
bool strata_board_read(int pe, const void *own, void *record, size_t size);

/* Seals the record, which must have no stray padding, and shows it. */
void strata_board_show(void *own, void *record, size_t size);

#endif
