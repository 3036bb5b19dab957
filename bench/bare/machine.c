/* Forks the floor's two processes, each on a CPU of its own, over one shared mapping. */
#include "shmem.h"

#include <sched.h>
#include <signal.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

int bare_pe;

static char *heap;
static size_t used;
static long *arrivals; /* PE 0's counts */
static pid_t parent;

static void take_nth_cpu(int n)
{
    cpu_set_t allowed, one;
    CPU_ZERO(&one);
    sched_getaffinity(0, sizeof allowed, &allowed);
    for (int cpu = 0; cpu < CPU_SETSIZE; cpu++)
        if (CPU_ISSET(cpu, &allowed) && n-- == 0) CPU_SET(cpu, &one);
    sched_setaffinity(0, sizeof one, &one);
}

int shmem_init_thread(int requested, int *provided)
{
    char *heaps =
        mmap(NULL, 2 * BARE_HEAP_BYTES, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    parent = getpid();
    pid_t child = heaps == MAP_FAILED ? -1 : fork();
    if (child < 0) {
        perror("the floor cannot start");
        exit(EXIT_FAILURE);
    }
    bare_pe = child == 0;
    if (bare_pe == 1) prctl(PR_SET_PDEATHSIG, SIGKILL);
    take_nth_cpu(bare_pe);
    heap = heaps + bare_pe * BARE_HEAP_BYTES;
    arrivals = bare_on(shmem_align(128, 128), 0);
    *provided = requested;
    return 0;
}

void shmem_finalize(void)
{
    if (bare_pe == 0) wait(NULL);
}

void shmem_global_exit(int status)
{
    if (bare_pe == 1) kill(parent, SIGTERM);
    exit(status);
}

void *shmem_align(size_t alignment, size_t size)
{
    size_t offset = (used + alignment - 1) / alignment * alignment;
    used = offset + size;
    return used <= BARE_HEAP_BYTES ? heap + offset : NULL;
}

void shmem_barrier_all(void)
{
    long before = __atomic_fetch_add(arrivals, 1, __ATOMIC_SEQ_CST);
    shmem_long_wait_until(arrivals, SHMEM_CMP_GE, (before | 1) + 1);
}
