/* Writes this PE's notice board. */
#ifndef STRATA_HANGS_NOTICE_H
#define STRATA_HANGS_NOTICE_H

#include "hangs/board.h"

/* The program's call that a thread is in. `routine` is NULL if it is in none. */
struct strata_notice_call {
    const char *routine;
    const void *return_address;
    int library_threads; /* of the process, at this moment */
};

/* Until this is called, nothing is posted. */
void strata_notice_open(struct strata_notice_call (*current_call)(void));

/* The board in use, which is a private one until it is moved. */
struct strata_board *strata_notice_board(void);

/* Moves the board into oshrun's file for good. False if this PE has no way to that. */
bool strata_notice_join_oshrun(int pe);

/* Moves it to zeroed memory, or with NULL back again. No other thread may be waiting. */
void strata_notice_move(struct strata_board *board);

void strata_notice_phase(enum strata_phase phase);

/* Call one of these whenever strata_wait_step returns true. `checks` is 1 the first time. */
void strata_notice_post(const struct strata_awaited *awaited, unsigned checks);
void strata_notice_network(void);

#endif
