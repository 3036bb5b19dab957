/* The last PE stops, and PE 0 then puts to it and waits for that to complete. */
#include <shmem.h>
#include <signal.h>
#include <unistd.h>

static long word;

int main(void)
{
    shmem_init();
    int last = shmem_n_pes() - 1;
    shmem_long_p(&word, 1, last);
    shmem_barrier_all();
    if (shmem_my_pe() == last) raise(SIGSTOP);
    if (shmem_my_pe() != 0) pause();
    for (;;) {
        shmem_long_p(&word, 2, last);
        shmem_quiet();
    }
}
