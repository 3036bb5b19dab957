/* Takes a step for each letter of the argument: M and S start MPI and OpenSHMEM, and m and s end
 * them. After each step it communicates through whichever are running, from the same globals. */
#include <mpi.h>
#include <shmem.h>
#include <stdio.h>

enum { WORDS = 1 << 15 };

static long source[WORDS], dest[WORDS];

static void fill(int me, int step)
{
    for (int i = 0; i < WORDS; i++)
        source[i] = 1000000L * me + 100000L * step + i;
}

static int wrong_words(int sender, int step)
{
    int wrong = 0;
    for (int i = 0; i < WORDS; i++)
        wrong += dest[i] != 1000000L * sender + 100000L * step + i;
    return wrong;
}

static int pass_right_with_mpi(int step)
{
    int rank, size;
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    int left = (rank + size - 1) % size;
    fill(rank, step);
    MPI_Sendrecv(source, WORDS, MPI_LONG, (rank + 1) % size, 0, dest, WORDS, MPI_LONG, left, 0,
                 MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    return wrong_words(left, step);
}

static int pass_left_with_shmem(int step)
{
    int me = shmem_my_pe(), pes = shmem_n_pes();
    fill(me, step);
    shmem_barrier_all();
    shmem_long_put(dest, source, WORDS, (me + pes - 1) % pes);
    shmem_barrier_all();
    return wrong_words((me + 1) % pes, step);
}

int main(int argc, char **argv)
{
    int has_mpi = 0, has_shmem = 0, rank = -1, pe = -1, wrong = 0;
    for (int step = 0; argc == 2 && argv[1][step]; step++) {
        char letter = argv[1][step];
        if (letter == 'M') MPI_Init(NULL, NULL);
        if (letter == 'm') MPI_Finalize();
        if (letter == 'S') shmem_init();
        if (letter == 's') shmem_finalize();
        has_mpi += (letter == 'M') - (letter == 'm');
        has_shmem += (letter == 'S') - (letter == 's');
        if (has_mpi) {
            MPI_Comm_rank(MPI_COMM_WORLD, &rank);
            wrong += pass_right_with_mpi(step);
        }
        if (has_shmem) {
            pe = shmem_my_pe();
            wrong += pass_left_with_shmem(step);
        }
    }
    printf("PE %d is rank %d, and found %d wrong words\n", pe, rank, wrong);
    return wrong != 0;
}
