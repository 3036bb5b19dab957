/* card_job SCENE: small jobs whose cards and simulator the tests watch. */
#include <shmemx.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

static int me, pes;
static long word;

static void require(bool holds, const char *what)
{
    if (holds) return;
    fprintf(stderr, "PE %d: it is not so that %s\n", me, what);
    shmem_global_exit(1);
}

static void announce(void)
{
    shmem_barrier_all();
    printf("%d %d\n", me, (int)getpid());
}

/* Until PE 0's input ends. */
static void idle(void)
{
    announce();
    while (me == 0 && getchar() != EOF)
        continue;
}

static void stream(void)
{
    enum { SIZE = 1 << 16 };
    char *buffer = shmem_malloc(SIZE);
    announce();
    for (;;)
        shmem_putmem(buffer, buffer, SIZE, (me + 1) % pes);
}

/* PE 0 is sent more than its card can take. */
static void flood(void)
{
    enum { SIZE = 1 << 12 };
    char *buffer = shmem_malloc(SIZE);
    while (me != 0)
        shmem_putmem_nbi(buffer, buffer, SIZE, 0);
}

/* No PE calls the library again. */
static void compute(void)
{
    announce();
    for (;;)
        pause();
}

static void fence(void)
{
    announce();
    if (me != 0) return;
    char line[16];
    require(fgets(line, sizeof line, stdin), "a line came");
    long count = strtol(line, NULL, 10);
    for (long i = 1; i <= count; i++) {
        shmem_long_p(&word, i, pes - 1);
        shmem_fence();
    }
    puts("fenced");
    shmem_quiet();
    require(shmem_long_g(&word, pes - 1) == count, "the last put came last");
    puts("read back");
}

/* A store follows an atomic on the same word of a PE of the same node. */
static void loopback(void)
{
    for (long round = 1; me == 0 && round <= 20; round++) {
        shmem_long_atomic_set(&word, -round, 1);
        shmem_fence();
        shmem_long_p(&word, round, 1);
        shmem_quiet();
        require(shmem_long_g(&word, 1) == round, "the store came after the atomic");
    }
}

/* None of these is idempotent, so one that is lost or repeated shows in a total. */
static void count(void)
{
    enum { ROUNDS = 64 };
    static uint64_t tickets, wide, drawn, all_drawn;
    static uint32_t narrow, bits[2];
    uint64_t mine[ROUNDS];
    for (int i = 0; i < ROUNDS; i++) {
        shmem_uint64_atomic_fetch_inc_nbi(&mine[i], &tickets, 0);
        shmem_uint64_atomic_add(&wide, 3, pes - 1);
        shmem_uint32_atomic_inc(&narrow, 0);
        if (me < 2) shmem_uint32_atomic_xor(&bits[i / 32], 1U << i % 32, 1 - me);
    }
    shmem_barrier_all();
    for (int i = 0; i < ROUNDS; i++)
        drawn += mine[i] * mine[i];
    shmem_uint64_sum_reduce(SHMEM_TEAM_WORLD, &all_drawn, &drawn, 1);
    uint64_t n = (uint64_t)ROUNDS * (uint64_t)pes;
    require(all_drawn == (n - 1) * n * (2 * n - 1) / 6, "each ticket was drawn once");
    require(me != 0 || (tickets == n && narrow == n), "each increment counted once");
    require(me != pes - 1 || wide == 3 * n, "each addition counted once");
    require(me >= 2 || (bits[0] & bits[1]) == UINT32_MAX, "each bit was flipped once");
}

static void contexts(void)
{
    enum { CONTEXTS = 4096 };
    static shmem_ctx_t all[CONTEXTS];
    for (int i = 0; me == 0 && i < CONTEXTS; i++) {
        require(shmem_ctx_create(SHMEM_CTX_PRIVATE, &all[i]) == 0, "a context was made");
        shmem_ctx_long_atomic_inc(all[i], &word, pes - 1);
    }
    for (int i = 0; me == 0 && i < CONTEXTS; i++)
        shmem_ctx_quiet(all[i]);
    shmem_barrier_all();
    require(me != pes - 1 || word == CONTEXTS, "every context's atomic arrived");
    idle();
}

static void far_end(void)
{
    const size_t size = (size_t)6 << 30;
    char *buffer = shmem_malloc(size);
    require(buffer != NULL, "the heap is large enough");
    for (size_t at = size - 4; at > 0; at /= 3) {
        char back[3];
        shmem_putmem(buffer + at, "end", 3, (me + 1) % pes);
        shmem_barrier_all();
        shmem_getmem(back, buffer + at, 3, (me + 1) % pes);
        require(!memcmp(buffer + at, "end", 3) && !memcmp(back, "end", 3), "the bytes arrived");
        shmem_barrier_all();
    }
}

/* The child outlives its PE, and the simulator must not wait for it. */
static void forks(void)
{
    require(wait(NULL) < 0, "the program has no child of the library's");
    pid_t child = fork();
    require(child >= 0, "the fork worked");
    if (child == 0) {
        close(STDOUT_FILENO);
        close(STDERR_FILENO);
        sleep(100);
        _exit(0);
    }
    idle();
}

int main(int argc, char **argv)
{
    static const struct {
        const char *name;
        void (*play)(void);
    } scenes[] = {{"idle", idle},         {"stream", stream},     {"flood", flood},
                  {"compute", compute},   {"fence", fence},       {"count", count},
                  {"loopback", loopback}, {"contexts", contexts}, {"far-end", far_end},
                  {"forks", forks}};
    shmem_init();
    me = shmem_my_pe();
    pes = shmem_n_pes();
    size_t scene = 0;
    while (argc < 2 || strcmp(argv[1], scenes[scene].name) != 0)
        require(++scene < sizeof scenes / sizeof *scenes, "the scene is known");
    scenes[scene].play();
    shmem_finalize();
    return 0;
}
