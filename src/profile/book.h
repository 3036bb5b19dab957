/* A PE's book of counters. They lie in symmetric memory and hold no pointer, so any one PE can read
 * them all without the others' help: that is how a job that is cut short still gets its profile.
 * The size is fixed, and pages are committed as they come into use. */
#ifndef STRATA_PROFILE_BOOK_H
#define STRATA_PROFILE_BOOK_H

#include "core/route.h"
#include "profile/places.h"

enum strata_flow { STRATA_PUTS, STRATA_GETS, STRATA_ATOMICS, STRATA_COLLECTIVES, STRATA_FLOWS };
enum strata_reach { STRATA_TO_SELF, STRATA_TO_SAME_NODE, STRATA_TO_OTHER_NODE, STRATA_REACHES };

enum strata_activity {
    STRATA_IN_TRANSFER,
    STRATA_IN_ATOMIC,
    STRATA_IN_COLLECTIVE,
    STRATA_IN_WAIT,
    STRATA_IN_ORDERING,
    STRATA_IN_MEMORY,
    STRATA_IN_OTHER,
    STRATA_ACTIVITIES
};

enum {
    /* Calls from further places share one entry for each routine. */
    STRATA_PLACED_CALLS = 2048,
    STRATA_BOOK_CALLS = 2 * STRATA_PLACED_CALLS,
    /* Further spaces share the last entry. */
    STRATA_BOOK_SPACES = 256,
    /* Further sites count as the rest of their space, for which each space has a site. */
    STRATA_NAMED_SITES = 1024,
    STRATA_BOOK_SITES = STRATA_NAMED_SITES + STRATA_BOOK_SPACES,
    /* In a larger job, neighbouring PEs share a row and a column of the map. */
    STRATA_MAP_SIDE = 128,
    /* Up to each power of two. The last has no upper limit. */
    STRATA_SIZE_CLASSES = 41,
    /* Each thread counts in a lane of its own. Those that find none free share the last. */
    STRATA_LANES = 16
};

struct strata_tally {
    uint64_t operations;
    uint64_t bytes;
};

struct strata_flows {
    struct strata_tally of[STRATA_FLOWS];
};

struct strata_traffic {
    struct strata_flows to[STRATA_REACHES];
};

struct strata_call_counts {
    uint64_t calls;
    uint64_t ns;
    uint64_t bytes;
    /* Of collectives. Skew is the time from the first member's arrival to the last one's. */
    uint64_t skew_ns;
    uint64_t waited_ns;    /* for the last member */
    uint64_t times_last;   /* that this PE was it */
    uint64_t delayed_ns;   /* the skew of those times */
    uint64_t measuring_ns; /* that finding the skew took, after the call */
    /* These two are maxima. */
    uint64_t longest_ns;
    uint64_t worst_skew_ns;
};

struct strata_lane {
    struct strata_flows map[STRATA_MAP_SIDE];
    struct strata_flows sizes[STRATA_SIZE_CLASSES];
    struct strata_call_counts calls[STRATA_BOOK_CALLS];
    struct strata_traffic sites[STRATA_BOOK_SITES];
};

struct strata_call_entry {
    strata_code_place place; /* 0 beyond the limit */
    uint64_t activity;
    char routine[64];
};

/* The spaces of one kind and name that one line creates. Entries that mean the same on different
 * PEs have the same identity; so do sites. */
struct strata_space_entry {
    uint64_t identity;
    struct strata_stack stack; /* empty for those that the program did not create */
    uint64_t kind;
    uint64_t page_size;
    uint64_t is_flat;
    uint64_t size;    /* the largest */
    uint64_t created; /* with this PE as an owner */
    uint64_t peak;    /* in any one of them */
    char name[128];
};

enum strata_site_kind { STRATA_SITE_BLOCKS, STRATA_SITE_VARIABLE, STRATA_SITE_REST };

/* The blocks that one line allocates in one space, or a variable. */
struct strata_site_entry {
    uint64_t identity;
    struct strata_stack stack; /* for a variable, its own place */
    uint64_t kind;
    uint64_t space;
    uint64_t blocks;
    uint64_t peak; /* of the bytes in live blocks */
};

/* Entries are only ever appended, and counted once they are whole. */
struct strata_book_head {
    uint64_t call_count;
    uint64_t space_count;
    uint64_t site_count;
    uint64_t lanes_used;  /* a bit for each */
    uint64_t is_abridged; /* a limit above has been reached */
    /* The profiled time so far is this, plus the job's age while the lowest bit is set. */
    uint64_t stopwatch;
    uint64_t claim; /* to write the report of a job that is cut short; see profile.c */
};

struct strata_book {
    struct strata_book_head head;
    struct strata_call_entry calls[STRATA_BOOK_CALLS];
    struct strata_space_entry spaces[STRATA_BOOK_SPACES];
    struct strata_site_entry sites[STRATA_BOOK_SITES];
    struct strata_lane lanes[];
};

/* NULL unless the job is profiled. It outlives shmem_finalize, and a later start adds to it. */
extern struct strata_book *strata_book STRATA_HIDDEN;

/* Collective. Closing ends the other PEs' access. */
void strata_book_open(void);
void strata_book_close(void);

struct strata_route strata_book_route(int pe, size_t offset);

/* Room for a book with one lane, which the caller frees; and a PE's book with its lanes added
 * up. While the PE runs, each counter is one that it held during the call. */
struct strata_book *strata_book_new_copy(void);
void strata_book_copy(int pe, struct strata_book *copy);

/* `age_ns` is the time that the library has been running, which all PEs roughly agree on. */
void strata_book_set_stopwatch(bool is_running, uint64_t age_ns);
uint64_t strata_book_profiled_ns(const struct strata_book *book, uint64_t age_ns);

void strata_flows_add(struct strata_flows *sum, const struct strata_flows *part);
void strata_traffic_add(struct strata_traffic *sum, const struct strata_traffic *part);
void strata_call_counts_add(struct strata_call_counts *sum, const struct strata_call_counts *part);

/* All kinds together, to the PEs at `nearest` or beyond. */
struct strata_tally strata_traffic_total(const struct strata_traffic *traffic,
                                         enum strata_reach nearest);

static inline enum strata_reach strata_reach_of(int pe)
{
    if (pe == strata_job.pe) return STRATA_TO_SELF;
    return strata_job_is_neighbour(pe) ? STRATA_TO_SAME_NODE : STRATA_TO_OTHER_NODE;
}

/* What tells spaces apart, but for the line that creates them. */
static inline uint64_t strata_identity_of_traits(const struct strata_space_entry *space)
{
    uint64_t identity = strata_hash_word(STRATA_HASH_SEED, space->kind);
    return strata_hash_word(strata_hash_word(identity, space->page_size), space->is_flat);
}

static inline int strata_pes_per_cell(int pe_count)
{
    return (pe_count + STRATA_MAP_SIDE - 1) / STRATA_MAP_SIDE;
}

/* For a word that others may read at any time. The release pairs with the loads in read_words. */
static inline void strata_book_store(uint64_t *word, uint64_t value)
{
    __atomic_store_n(word, value, __ATOMIC_RELEASE);
}

#endif
