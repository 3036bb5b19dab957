/* A put and a broadcast of more than 4 GiB between two PEs, where a 32-bit length would show. */
#include "support/group.h"

#include <sys/mman.h>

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
    struct group world = world_group();
    unsigned char *block = shmem_space_malloc(create_space(&world, size + 1), size + 1);
    CHECK(block != NULL);
    block[size] = (unsigned char)(0x5a + my_pe);

    describe("the put");
    if (my_pe == 0) {
        unsigned char *source =
            mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
        CHECK(source != MAP_FAILED);
        write_samples(source, 1);
        shmem_putmem(block, source, size, 1);
        munmap(source, size);
    }
    shmem_barrier_all();
    if (my_pe == 1) check_samples(block, 1);

    describe("the broadcast");
    if (my_pe == 1) write_samples(block, 2);
    CHECK_EQUAL(shmem_broadcastmem(SHMEM_TEAM_WORLD, block, block, size, 1), 0);
    check_samples(block, 2);
    return finish_test();
}
