/* The program that build systems are given. It is both C and C++, and needs the maths library. */
#include <math.h>
#include <shmem.h>
#include <stdio.h>

int main(void)
{
    shmem_init();
    int pe = shmem_my_pe();
    double *root = (double *)shmem_malloc(sizeof *root);
    shmem_double_p(root, cbrt(8.0 * pe), (pe + 1) % shmem_n_pes());
    shmem_barrier_all();
    printf("%s: PE %d got %g\n", SHMEM_VENDOR_STRING, pe, *root);
    shmem_finalize();
    return 0;
}
