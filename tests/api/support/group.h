/* A team or active set together with the tests' own idea of who is in it. */
#ifndef TEST_GROUP_H
#define TEST_GROUP_H

#include "check.h"

struct group {
    shmem_team_t team;       /* invalid for an active set, and outside the group */
    int start, stride, size; /* member i is world PE start + i * stride */
    int me;                  /* -1 outside the group */
};

struct group world_group(void);

/* Collective over the parent; the triplet counts in the parent's members. */
struct group split_group(const struct group *parent, int start, int stride, int size);
struct group reversed_group(const struct group *parent);

/* The world in reverse, without PE 0 where that leaves two PEs. Collective over the world. */
struct group subset_group(void);

/* The triplet counts in world PEs, and the stride is a power of two. */
struct group active_set(int start, int stride, int size);

/* All members of a group whose stride is 1 or -1. */
struct group active_set_of(const struct group *group);
int log_stride(const struct group *set);

int world_pe(const struct group *group, int member);
int member_of(const struct group *group, int pe); /* -1 for a PE outside */

/* The world numbers of this PE's neighbours, with the members in a ring. */
int next_pe(const struct group *group);
int previous_pe(const struct group *group);

/* Completes the default context's operations and waits for all members. */
void group_barrier(const struct group *group);

/* Checks that all members have the same value. */
void check_agreement(const struct group *group, uint64_t value);

/* Lets the members run one after another: a step that hides a barrier hangs between these two. */
void await_turn(const struct group *group);
void pass_turn(const struct group *group);

/* Collective over the group. */
shmem_space_t create_space(const struct group *owners, size_t size);

#endif
