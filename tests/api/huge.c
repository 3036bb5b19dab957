/* A put and a broadcast of more than 4 GiB between two PEs, where a 32-bit length would show. */
#include "support/check.h"

/* Only samples are written and read, to spare time and memory. They drift through the page. */
static const size_t size = 4 * GIB + 5 * MIB + 3, spacing = MIB + 17;

static void write_samples(unsigned char *block, uint64_t seed)
{
    for (size_t back = 1; back <= size; back += spacing)
        block[size - back] = (unsigned char)mix(seed, back);
}

static void check_samples(const unsigned char *block, uint64_t seed)
{
    for (size_t back = 1; back <= size; back += spacing)
        CHECK_EQUAL(block[size - back], (unsigned char)mix(seed, back));
    CHECK_EQUAL(block[size], 0x5a + my_pe);
}

int main(void)
{
    start_test();
    CHECK_EQUAL(n_pes, 2);

    /* Naming the kind commits the pages, which both PEs then do at the same time. */
    shmem_space_t space;
    shmem_space_config_t config = {.size = size + 1, .kind = SHMEM_SPACE_KIND_DDR};
    if (shmem_space_create(SHMEM_TEAM_WORLD, config, &space) != 0) FAIL("%s", shmemx_space_error());
    unsigned char *block = shmem_space_malloc(space, size + 1);
    CHECK(block != NULL);
    block[size] = (unsigned char)(0x5a + my_pe);

    describe("the broadcast");
    if (my_pe == 1) write_samples(block, 1);
    CHECK_EQUAL(shmem_broadcastmem(SHMEM_TEAM_WORLD, block, block, size, 1), 0);
    check_samples(block, 1);
    shmem_barrier_all();

    describe("the put");
    if (my_pe == 0) {
        write_samples(block, 2);
        shmem_putmem(block, block, size, 1);
    }
    shmem_barrier_all();
    check_samples(block, 2);
    return finish_test();
}
