/* The whole job's profile, which one PE adds up from the books of all; and its three forms. */
#ifndef STRATA_PROFILE_REPORT_H
#define STRATA_PROFILE_REPORT_H

#include "profile/book.h"

#include <stdio.h>

/* Near the start of both files, by which an earlier profile is recognised. */
#define STRATA_PROFILE_MARK "strata-shmem-profile"

enum strata_occasion {
    STRATA_AT_FINALIZE,
    STRATA_AT_EXIT, /* every PE came to the end, though not all by shmem_finalize */
    /* On these, other PEs may be running. */
    STRATA_AT_GLOBAL_EXIT,
    STRATA_AT_FAILURE,
    STRATA_AT_PCONTROL
};

/* A routine, or the calls of one from a line. */
struct strata_call_row {
    uint64_t identity;
    struct strata_call_entry entry;
    struct strata_source place;
    struct strata_call_counts counts;
    struct strata_call_counts of_this_pe; /* while that one is being added */
    int pes;
    /* The PE that spent longest in it, and the one that held the others up longest. */
    int busiest_pe;
    uint64_t busiest_ns;
    int latest_pe;
    struct strata_call_counts of_latest;
};

struct strata_row_head {
    uint64_t identity;
    int last_pe; /* that has been added to the row */
};

struct strata_space_row {
    struct strata_row_head head;
    struct strata_space_entry entry; /* each figure is the largest of any PE */
    struct strata_stack_names stack;
    size_t index;
    int owners;
    struct strata_traffic traffic;
};

struct strata_site_row {
    struct strata_row_head head;
    struct strata_site_entry entry; /* each figure is the largest of any PE */
    struct strata_stack_names stack;
    struct strata_variable variable;
    const struct strata_space_row *space;
    uint64_t footprint; /* the peaks of all PEs together; 0 if unknown */
    struct strata_traffic traffic;
};

struct strata_pe_row {
    uint64_t profiled_ns;
    uint64_t ns[STRATA_ACTIVITIES];
    struct strata_call_counts counts;
    struct strata_traffic traffic;
};

/* Rows that start with their identity. */
struct strata_rows {
    void **rows;
    size_t count;
    void *tree;
};

struct strata_report {
    enum strata_occasion occasion;
    int exit_status;
    time_t started;
    uint64_t age_ns;
    bool is_abridged;

    struct strata_pe_row *pes;
    struct strata_pe_row total;
    int map_side;
    struct strata_flows *map; /* by origin, then target */
    struct strata_flows sizes[STRATA_SIZE_CLASSES];
    struct strata_rows routines, calls; /* the longest time first */
    struct strata_rows spaces;          /* in order of creation */
    struct strata_rows sites;           /* the most remote traffic per byte first */
    struct strata_rows known;           /* see gather.c */
};

/* Fills in all but the first four fields. */
void strata_report_gather(struct strata_report *report);
void strata_report_free(struct strata_report *report);

/* A variable's name, or the allocating line; empty for the rest of a space. */
const char *strata_site_name(const struct strata_site_row *site);

/* Bytes from and to other PEs, for each byte that the site occupies. */
double strata_site_heat(const struct strata_site_row *site);

void strata_report_json(FILE *out, const struct strata_report *report);
void strata_report_summary(FILE *out, const struct strata_report *report);

#endif
