/* Puts to the heap and to global data a known number of times, for callgrind to count. */
#include <shmem.h>
#include <stdlib.h>

static long global;

int main(int argc, char **argv)
{
    long calls = argc == 2 ? strtol(argv[1], NULL, 10) : 0, total = 0;
    shmem_init();
    long *words[] = {shmem_calloc(1, sizeof(long)), &global};
    int next = (shmem_my_pe() + 1) % shmem_n_pes();
    for (long i = 0; i < calls; i++) {
        shmem_long_p(words[i % 2], i, next);
        total += shmem_long_g(words[i % 2], next);
    }
    shmem_finalize();
    return total != calls * (calls - 1) / 2;
}
