/* Allocating from partitions. The driver sets partition 2 to 4 MiB and partition 127 to 64 KiB.
 *   partitions            tests those two, and partition 1 as the default heap
 *   partitions unset      allocates twice from partition 9, which is not set
 *   partitions default N  expects shmem_malloc to use partition N
 *   partitions all        expects every partition to be set */
#include "support/group.h"

#include <stdlib.h>

static void check_block(long *block, shmem_space_t space)
{
    struct group world = world_group();
    CHECK(block != NULL && space != SHMEM_SPACE_INVALID && shmemx_space_of(block) == space);
    shmem_long_p(block, my_pe + 1, next_pe(&world));
    shmem_barrier_all();
    CHECK_EQUAL(*block, previous_pe(&world) + 1);
}

static void test_partition(int id, size_t size, size_t alignment)
{
    describe("partition %d", id);
    shmem_space_t space = shmemx_partition_space(id);
    shmem_team_t team;
    shmem_space_config_t config;
    CHECK(space != SHMEM_SPACE_DEFAULT);
    CHECK(shmem_space_get_team(space, &team) == 0 && team == SHMEM_TEAM_WORLD);
    CHECK(shmem_space_get_config(space, &config) == 0 && config.size == size);

    long *block = shmem_partition_malloc(size, id);
    check_block(block, space);
    CHECK(shmem_partition_malloc(1, id) == NULL && shmem_partition_malloc(0, id) == NULL);
    block = shmem_realloc(block, 100);
    check_block(block, space);

    shmem_space_destroy(space);
    long *aligned = shmem_partition_align(alignment, 100, id);
    check_block(aligned, space);
    CHECK((uintptr_t)aligned % alignment == 0 && shmem_partition_align(3, 100, id) == NULL);
    shmem_free(aligned);
    shmem_space_free(space, block);
    check_block(shmem_space_malloc(space, size), space);
}

static void test_usual_settings(void)
{
    test_partition(2, 4 * MIB, 2 * MIB);
    test_partition(SHMEM_MAX_PARTITION_ID, 64 * KIB, 256);
    describe("partitions that are not set");
    check_block(shmem_partition_malloc(8, 1), SHMEM_SPACE_DEFAULT);
    CHECK(shmemx_partition_space(9) == SHMEM_SPACE_INVALID);
    CHECK(shmemx_partition_space(-1) == SHMEM_SPACE_INVALID);
    CHECK(shmemx_partition_space(SHMEM_MAX_PARTITIONS) == SHMEM_SPACE_INVALID);
}

static void test_all_at_once(void)
{
    for (int id = 0; id < SHMEM_MAX_PARTITIONS; id++) {
        describe("partition %d", id);
        check_block(shmem_partition_malloc(8, id), shmemx_partition_space(id));
        for (int other = 0; other < id; other++)
            CHECK(shmemx_partition_space(other) != shmemx_partition_space(id));
    }
}

int main(int argc, char **argv)
{
    start_test();
    if (scenario_is("unset", argc, argv))
        CHECK(shmem_partition_malloc(8, 9) == NULL && shmem_partition_align(8, 8, 9) == NULL);
    else if (scenario_is("default", argc, argv) && argc > 2)
        check_block(shmem_malloc(8), shmemx_partition_space((int)strtol(argv[2], NULL, 10)));
    else if (scenario_is("all", argc, argv))
        test_all_at_once();
    else
        test_usual_settings();
    return finish_test();
}
