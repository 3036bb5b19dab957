/* A PE's notice board: shared memory in which its waiting threads say what they wait for. Another
 * process reads it, so a report needs nothing of a PE that is stopped or has blocked its signals.
 */
#ifndef STRATA_HANGS_BOARD_H
#define STRATA_HANGS_BOARD_H

#include <stdbool.h>
#include <stdint.h>

/* oshrun keeps its PEs' boards in a memfd of this name, and gives its path in this variable. Raise
 * the number when the layout changes. */
#define STRATA_BOARDS_FILE "strata-boards-1"
#define STRATA_BOARDS_VARIABLE "STRATA_BOARDS"

enum {
    STRATA_BOARD_NOTICES = 96,
    STRATA_BOARD_NEIGHBOURS = 256,
    STRATA_BOARD_PATH = 432,
    /* A multiple of every page size, so that a PE can map its own board alone. */
    STRATA_BOARD_BYTES = 128 << 10
};

enum strata_phase {
    STRATA_PHASE_UNSTARTED,
    STRATA_PHASE_STARTING,
    STRATA_PHASE_RUNNING,
    STRATA_PHASE_FINISHING,
    STRATA_PHASE_FINALIZED
};

enum strata_await {
    STRATA_AWAITS_NOTHING,
    STRATA_AWAITS_TEAM,
    STRATA_AWAITS_VARIABLE,
    STRATA_AWAITS_LOCK,
    STRATA_AWAITS_NETWORK
};

/* The reader joins `before`, a subject that only it has the leisure to name, and `after`. */
struct strata_awaited {
    enum strata_await kind;
    bool is_polling;
    char before[160];
    char after[112];
    enum { STRATA_NAME_NOTHING, STRATA_NAME_MEMBERS, STRATA_NAME_GLOBAL } subject;

    uint64_t identity; /* of a lock; or what tells apart the teams that have these members */
    uint64_t address;  /* of a variable or lock */
    int ahead;         /* the PE before this one in a lock's queue, or -1 */
    struct {
        int start, stride, size;
        bool indexes_neighbours;
    } members;
};

/* An address as it means the same to another process. */
struct strata_linked {
    uint64_t address;
    char object[STRATA_BOARD_PATH]; /* empty if it is not known */
};

/* No wait says that it has ended, which would cost every wait something. Instead a notice is posted
 * again ten times a second for as long as it is true. */
struct strata_notice {
    uint32_t version; /* odd while the rest is being written */
    int thread;
    uint64_t began_ns, posted_ns;
    struct strata_awaited awaited;
    char routine[48]; /* empty in an exit handler */
    struct strata_linked caller, variable;
};

struct strata_board {
    int pid;
    enum strata_phase phase;
    bool has_ended; /* this and the next are oshrun's */
    int wait_status;
    int library_threads;
    int notice_count;
    uint64_t activity_ns;    /* when a wait, however short, last began */
    uint64_t reported_ns[2]; /* see core/reporter.c */
    int neighbours[STRATA_BOARD_NEIGHBOURS];
    /* Of shmem_init or shmem_finalize, which wait inside the launcher. It is posted once. */
    struct strata_notice standing;
    struct strata_notice notices[STRATA_BOARD_NOTICES];
};

_Static_assert(sizeof(struct strata_board) <= STRATA_BOARD_BYTES, "a board must fit its place");

#endif
