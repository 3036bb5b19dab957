/* Uses MPI and OpenSHMEM in one program. */
#include <mpi.h>
#include <shmem.h>
#include <stdio.h>

int main(void)
{
    MPI_Init(NULL, NULL);
    shmem_init();
    int rank, sum;
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Allreduce(&rank, &sum, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
    printf("PE %d is rank %d, sum %d\n", shmem_my_pe(), rank, sum);
    shmem_finalize();
    MPI_Finalize();
    return 0;
}
