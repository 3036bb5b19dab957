/* Leaks a block if it is given an argument, and nothing otherwise. */
#include <shmem.h>
#include <stdio.h>
#include <string.h>

int main(int argc, char **argv)
{
    shmem_init();
    /* Many blocks, since a stale register can hide the last. */
    for (int i = 0; argc > 1 && i < 10; i++)
        puts(strdup(argv[1])); // NOLINT(clang-analyzer-unix.Malloc)
    shmem_finalize();
    return 0;
}
