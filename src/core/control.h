/* The library's own symmetric memory. Each PE has a header, and a numbered block for each of its
 * teams, its trays for errands, and its notice board. Pages are committed as they come into use. */
#ifndef STRATA_CORE_CONTROL_H
#define STRATA_CORE_CONTROL_H

#include "core/route.h"

#include <stdalign.h>

enum {
    STRATA_MAX_TEAMS = 1024,
    STRATA_MAX_SPACES = 1024,
    STRATA_MAX_ACTIVE_SETS = 256,
    /* A space keeps its team's block after the team is destroyed. The rest are for the predefined
     * teams, and for active sets that are used once. */
    STRATA_BLOCKS = STRATA_MAX_TEAMS + STRATA_MAX_SPACES + STRATA_MAX_ACTIVE_SETS + 64,

    /* A node's members meet in a tree. */
    STRATA_TREE_RADIX_BITS = 3,
    STRATA_TREE_LEVELS = 3,
    STRATA_JUNCTION_WORDS = 3,

    STRATA_CHECKERS_BOARD_BYTES = 48 << 10,

    STRATA_CELL_BYTES = 496,
    /* A post has room for a cell's data at each level of the tree. Beyond this size, copying data
     * that has not changed costs more than the barrier that a post saves. */
    STRATA_PART_SPACING = 512,
    STRATA_POST_BYTES = STRATA_TREE_LEVELS * STRATA_PART_SPACING,
    /* CPUs fetch lines in pairs. */
    STRATA_APART = 2 * STRATA_CACHE_LINE
};

struct strata_control_header {
    struct strata_pe_status {
        uint32_t departures; /* how often this PE has come to the end of the job */
        uint8_t exit_status;
        uint8_t manner; /* of departure */
        uint64_t stall; /* see stall.c */
    } status;
    uint32_t alarm; /* see ending.c */
    uint32_t flushed;
    uint32_t first_error;
    alignas(STRATA_APART) uint32_t sleepers; /* on this PE's locks and mailboxes */
    /* By block: the members on this node that have not released its team. */
    alignas(STRATA_APART) uint16_t holders[STRATA_BLOCKS];
    uint32_t group_keys[STRATA_BLOCKS]; /* by block; see offload.c */
    alignas(STRATA_APART) char checkers_board[STRATA_CHECKERS_BOARD_BYTES]; /* see check/board.h */
};

/* Where up to eight subtrees meet. The contributions of a few, if each is one word, share the
 * counter's cache line, which halves the time of such a reduction. */
struct strata_junction {
    alignas(STRATA_APART) uint32_t arrivals;
    uint32_t sleepers;
    uint64_t words[2][STRATA_JUNCTION_WORDS];
};

struct strata_cell {
    uint64_t full; /* in a mailbox */
    alignas(16) char data[STRATA_CELL_BYTES];
};

/* Whatever comes in pairs is used in turns: a member may begin the next collective while another
 * still reads the last one's data, but not the one after that. */
struct strata_posts {
    alignas(STRATA_APART) char turns[2][STRATA_POST_BYTES];
};

struct strata_team_block {
    struct strata_junction junctions[STRATA_TREE_LEVELS];
    struct strata_posts posts; /* or, in a reduction, the part for each level */
    struct strata_cell mailboxes[];
};

/* The mailboxes of a block, in order. */
struct strata_mailboxes {
    int scan;       /* one for each doubling of the PEs */
    int broadcast;  /* one */
    int leaders[2]; /* two, and one for each doubling of the nodes */
    int count;
};
extern struct strata_mailboxes strata_mailboxes;
extern struct strata_region *strata_control;

/* Creates or joins the node's shared memory. Collective. */
void strata_control_open(void);
void strata_control_close(void);

struct strata_place strata_control_block_place(int block);

/* For a predefined team, a row with a place for each PE of the node. Blocks lie megabytes apart, so
 * reading a post from each member's would cost a page fault and a page table for each. */
struct strata_posts *strata_control_posts(int block);

/* These three are for PEs of this node. */
struct strata_board *strata_control_board(int pe);
struct strata_control_header *strata_control_header(int pe);
struct strata_team_block *strata_control_block(int pe, int block);

#endif
