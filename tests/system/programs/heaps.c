/* PE 0 prints the size, kind and page size of the default heap, and of each partition that is set.
 */
#include <shmemx.h>
#include <stdio.h>

static void describe(int id, shmem_space_t space)
{
    shmem_space_config_t config;
    if (shmem_my_pe() == 0 && shmem_space_get_config(space, &config) == 0)
        printf("heap %d: %zu %d %zu\n", id, config.size, (int)config.kind, config.pgsize);
}

int main(void)
{
    shmem_init();
    describe(-1, SHMEM_SPACE_DEFAULT);
    for (int id = 0; id <= SHMEM_MAX_PARTITION_ID; id++)
        describe(id, shmemx_partition_space(id));
    shmem_finalize();
    return 0;
}
