/* Making groups, and synchronising their members. */
#include "group.h"

#include <stdlib.h>

static struct group make_group(shmem_team_t team, int start, int stride, int size)
{
    struct group group = {team, start, stride, size, -1};
    group.me = member_of(&group, my_pe);
    return group;
}

struct group world_group(void)
{
    return make_group(SHMEM_TEAM_WORLD, 0, 1, n_pes);
}

struct group split_group(const struct group *parent, int start, int stride, int size)
{
    shmem_team_t team = SHMEM_TEAM_WORLD;
    CHECK_EQUAL(shmem_team_split_strided(parent->team, start, stride, size, NULL, 0, &team), 0);
    struct group group = make_group(team, world_pe(parent, start), parent->stride * stride, size);
    CHECK_EQUAL(team != SHMEM_TEAM_INVALID, group.me >= 0);
    CHECK_EQUAL(shmem_team_my_pe(team), group.me);
    return group;
}

struct group reversed_group(const struct group *parent)
{
    return split_group(parent, parent->size - 1, -1, parent->size);
}

struct group subset_group(void)
{
    struct group world = world_group();
    return split_group(&world, n_pes - 1, -1, n_pes > 2 ? n_pes - 1 : n_pes);
}

struct group active_set(int start, int stride, int size)
{
    return make_group(SHMEM_TEAM_INVALID, start, stride, size);
}

struct group active_set_of(const struct group *group)
{
    int lowest = world_pe(group, group->stride > 0 ? 0 : group->size - 1);
    return active_set(lowest, abs(group->stride), group->size);
}

int log_stride(const struct group *set)
{
    return __builtin_ctz((unsigned)set->stride);
}

int world_pe(const struct group *group, int member)
{
    return group->start + member * group->stride;
}

int member_of(const struct group *group, int pe)
{
    for (int member = 0; member < group->size; member++)
        if (world_pe(group, member) == pe) return member;
    return -1;
}

int next_pe(const struct group *group)
{
    return world_pe(group, (group->me + 1) % group->size);
}

int previous_pe(const struct group *group)
{
    return world_pe(group, (group->me + group->size - 1) % group->size);
}

void group_barrier(const struct group *group)
{
    shmem_quiet();
    CHECK_EQUAL(shmem_team_sync(group->team), 0);
}

void check_agreement(const struct group *group, uint64_t value)
{
    static uint64_t published;
    published = value;
    group_barrier(group);
    CHECK_EQUAL(shmem_uint64_g(&published, next_pe(group)), value);
    group_barrier(group);
}

static int turn;

void await_turn(const struct group *group)
{
    if (group->me == 0) return;
    shmem_int_wait_until(&turn, SHMEM_CMP_EQ, 1);
    turn = 0;
}

void pass_turn(const struct group *group)
{
    if (group->me < group->size - 1) shmem_int_atomic_set(&turn, 1, next_pe(group));
    group_barrier(group);
}

shmem_space_t create_space(const struct group *owners, size_t size)
{
    shmem_space_t space = SHMEM_SPACE_INVALID;
    shmem_space_config_t config = {
        .size = size, .kind = tests_fam() ? SHMEM_SPACE_KIND_FAM : SHMEM_SPACE_KIND_DEFAULT};
    if (tests_nic()) {
        config.kind = SHMEM_SPACE_KIND_NIC;
        config.alloc_policy = SHMEM_SPACE_POLICY_MANDATORY;
    }
    if (shmem_space_create(owners->team, config, &space) != 0)
        FAIL("no space of %zu bytes: %s", size, shmemx_space_error());
    CHECK(space != SHMEM_SPACE_INVALID);
    return space;
}
