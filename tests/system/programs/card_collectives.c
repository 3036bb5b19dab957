/* Scenes for barriers and reductions by the cards. The first argument names one. */
#include <shmem.h>

#include <pthread.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* A team has its group after this many rounds. */
enum { WARM_UP = 8, MOST = 5 };

static int me, pes;

static void require(int holds, const char *what)
{
    if (holds) return;
    fprintf(stderr, "PE %d: %s is wrong\n", me, what);
    shmem_global_exit(3);
}

static void warm_up(shmem_team_t team)
{
    for (int i = 0; i < WARM_UP; i++)
        shmem_team_sync(team);
}

/* Any PE can work out what another gives. Every bit varies, the signs too. */
static uint64_t given_by(int pe, int round, size_t element)
{
    uint64_t bits = ((uint64_t)pe * 1000 + (uint64_t)round * 10 + element + 1) * 0x9e3779b97f4a7c15;
    return (bits ^ bits >> 29) * 0xbf58476d1ce4e5b9 ^ bits >> 31;
}

#define SUM(a, b) ((uint64_t)(a) + (uint64_t)(b))
#define PROD(a, b) ((uint64_t)(a) * (uint64_t)(b))
#define AND(a, b) ((a) & (b))
#define OR(a, b) ((a) | (b))
#define XOR(a, b) ((a) ^ (b))
#define MIN(a, b) ((a) < (b) ? (a) : (b))
#define MAX(a, b) ((a) > (b) ? (a) : (b))

static int rounds;

#define REDUCE(T, op, OP, count)                                               \
    do {                                                                       \
        static T source[MOST], dest[MOST + 1];                                 \
        size_t n = (count);                                                    \
        for (size_t i = 0; i < n; i++)                                         \
            source[i] = (T)given_by(me, rounds, i);                            \
        dest[n] = 77;                                                          \
        shmem_##op##_reduce(SHMEM_TEAM_WORLD, dest, source, n);                \
        for (size_t i = 0; i < n; i++) {                                       \
            T wanted = (T)given_by(0, rounds, i);                              \
            for (int pe = 1; pe < pes; pe++)                                   \
                wanted = (T)OP(wanted, (T)given_by(pe, rounds, i));            \
            require(dest[i] == wanted && dest[n] == 77, "the " #op " of " #T); \
        }                                                                      \
        rounds++;                                                              \
    } while (0)

#define REDUCE_EACH_WAY(T)               \
    REDUCE(T, sum, SUM, 1 + rounds % 4); \
    REDUCE(T, min, MIN, 4);              \
    REDUCE(T, max, MAX, 4);              \
    REDUCE(T, and, AND, 1 + rounds % 4); \
    REDUCE(T, or, OR, 1 + rounds % 4);   \
    REDUCE(T, xor, XOR, 1 + rounds % 4)

/* 48 rounds that the cards can do. */
static void reduce(void)
{
    REDUCE_EACH_WAY(int8_t);
    REDUCE_EACH_WAY(uint8_t);
    REDUCE_EACH_WAY(int16_t);
    REDUCE_EACH_WAY(uint16_t);
    REDUCE_EACH_WAY(int32_t);
    REDUCE_EACH_WAY(uint32_t);
    REDUCE_EACH_WAY(int64_t);
    REDUCE_EACH_WAY(uint64_t);
}

static void reduce_in_software(void)
{
    static double one = 1, total;
    REDUCE(uint32_t, prod, PROD, 2);
    REDUCE(int64_t, max, MAX, MOST);
    shmem_sum_reduce(SHMEM_TEAM_WORLD, &total, &one, 1);
    require(total == pes, "the sum of doubles");
}

/* 40 barriers, each of which must complete a put that is too long to be quick. */
static void exchange(void)
{
    static long inbox[2][600], outbox[600];
    for (long round = 1; round <= 40; round++) {
        for (int i = 0; i < 600; i++)
            outbox[i] = round;
        shmem_put_nbi(inbox[round % 2], outbox, 600, (me + 1) % pes);
        shmem_barrier_all();
        require(inbox[round % 2][0] == round && inbox[round % 2][599] == round, "a put");
    }
}

static shmem_team_t copy_of_world(void)
{
    shmem_team_t team;
    require(shmem_team_split_strided(SHMEM_TEAM_WORLD, 0, 1, pes, NULL, 0, &team) == 0, "a split");
    return team;
}

static void count_members(shmem_team_t team, int *cells)
{
    cells[0] = 1;
    shmem_sum_reduce(team, &cells[1], &cells[0], 1);
    require(cells[1] == shmem_team_n_pes(team), "a count");
}

/* More teams than a card has groups. Those that get none work all the same, and get one later. */
static void crowd(void)
{
    static shmem_team_t teams[66];
    static int cells[2];
    for (int i = 0; i < 66; i++) {
        teams[i] = copy_of_world();
        warm_up(teams[i]);
    }
    for (int i = 0; i < 66; i++)
        count_members(teams[i], cells);
    for (int i = 0; i < 65; i++)
        shmem_team_destroy(teams[i]);
    for (int i = 0; i < 64; i++)
        count_members(teams[65], cells);
}

struct worker {
    pthread_t thread;
    shmem_team_t team;
    int cells[2];
};

static void *count_often(void *argument)
{
    struct worker *worker = argument;
    for (int i = 0; i < 27; i++)
        count_members(worker->team, worker->cells);
    return NULL;
}

static void threads(void)
{
    static struct worker workers[3];
    for (int i = 0; i < 3; i++)
        workers[i].team = copy_of_world();
    for (int i = 0; i < 3; i++)
        pthread_create(&workers[i].thread, NULL, count_often, &workers[i]);
    for (int i = 0; i < 3; i++)
        pthread_join(workers[i].thread, NULL);
}

static void desert(void)
{
    if (me != pes - 1) shmem_barrier_all();
}

/* The others leave at once, while their messages to the one that is late may still be resent. */
static void dawdle(void)
{
    if (me == 0) usleep(350000);
    shmem_barrier_all();
}

static void mismatch(void)
{
    static int cells[2];
    if (me == 0)
        shmem_sync_all();
    else
        count_members(SHMEM_TEAM_WORLD, cells);
}

static void spin(void)
{
    for (;;)
        shmem_sync_all();
}

static void nothing(void)
{
}

int main(int argc, char **argv)
{
    static const struct {
        const char *name;
        void (*play)(void);
    } scenes[] = {{"nothing", nothing}, {"reduce", reduce},     {"software", reduce_in_software},
                  {"crowd", crowd},     {"exchange", exchange}, {"threads", threads},
                  {"desert", desert},   {"dawdle", dawdle},     {"mismatch", mismatch},
                  {"spin", spin}};
    int provided;
    shmem_init_thread(SHMEM_THREAD_MULTIPLE, &provided);
    me = shmem_my_pe();
    pes = shmem_n_pes();
    warm_up(SHMEM_TEAM_WORLD);
    for (size_t i = 0; i < sizeof scenes / sizeof *scenes; i++) {
        if (argc < 2 || strcmp(argv[1], scenes[i].name) != 0) continue;
        scenes[i].play();
        shmem_finalize();
        return 0;
    }
    return 2;
}
