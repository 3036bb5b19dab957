/* card_space SCENE: spaces in the memory of the cards. */
#include <shmemx.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define REQUIRE(claim) require(claim, #claim)

enum { SIZE = 1 << 16, ROUNDS = 20 };

static int me, pes;

static void require(bool holds, const char *claim)
{
    if (holds) return;
    fprintf(stderr, "PE %d: it is not so that %s (%s)\n", me, claim, shmemx_space_error());
    shmem_global_exit(1);
}

static shmem_space_t on_card(shmem_team_t team, size_t size)
{
    shmem_space_config_t config = {
        .size = size, .kind = SHMEM_SPACE_KIND_NIC, .alloc_policy = SHMEM_SPACE_POLICY_MANDATORY};
    shmem_space_t space;
    REQUIRE(shmem_space_create(team, config, &space) == 0);
    REQUIRE(shmem_space_get_config(space, &config) == 0 && config.kind == SHMEM_SPACE_KIND_NIC);
    return space;
}

static size_t settled_available(void)
{
    shmem_barrier_all();
    size_t available = shmemx_space_available(SHMEM_SPACE_KIND_NIC);
    shmem_barrier_all();
    return available;
}

static bool is_all(const char *bytes, char value)
{
    return bytes[0] == value && memcmp(bytes, bytes + 1, SIZE - 1) == 0;
}

/* Each space takes the place of the last, which was left full of other bytes. */
static void reuse(void)
{
    size_t whole = settled_available(), sharers = (size_t)shmem_team_n_pes(SHMEM_TEAM_SHARED);
    for (int round = 0; round < 3; round++) {
        shmem_space_t space = on_card(SHMEM_TEAM_WORLD, SIZE);
        REQUIRE(settled_available() == whole - sharers * SIZE);
        char *block = shmem_space_malloc(space, SIZE);
        REQUIRE(block && is_all(block, 0));
        REQUIRE(shmem_char_g(block + SIZE - 1, (me + 1) % pes) == 0);
        shmem_barrier_all();
        memset(block, 1 + me, SIZE);
        shmem_barrier_all();
        for (int pe = 0; pe < pes; pe++) {
            const char *mapped = shmem_ptr(block, pe);
            bool is_near = shmem_team_translate_pe(SHMEM_TEAM_WORLD, pe, SHMEM_TEAM_SHARED) >= 0;
            REQUIRE(is_near ? mapped && is_all(mapped, (char)(1 + pe)) : !mapped);
            REQUIRE(shmem_char_g(block + SIZE - 1, pe) == 1 + pe);
        }
        shmem_barrier_all();
        shmem_space_destroy(space);
        REQUIRE(settled_available() == whole);
    }
}

/* ROUNDS atomics by each PE in each memory. A fence keeps the one on the card ahead. */
static void count(void)
{
    static long in_host;
    shmem_space_t space = on_card(SHMEM_TEAM_WORLD, SIZE);
    long *in_card = shmem_space_malloc(space, sizeof *in_card);
    for (int round = 0; round < ROUNDS; round++) {
        shmem_long_atomic_inc(in_card, 0);
        shmem_fence();
        long earlier = shmem_long_atomic_fetch_inc(&in_host, 0);
        REQUIRE(shmem_long_g(in_card, 0) > earlier);
    }
    shmem_barrier_all();
    REQUIRE(me != 0 || (*in_card == (long)pes * ROUNDS && in_host == *in_card));
}

/* The odd PEs own it, and the even ones attach. */
static void attach(void)
{
    shmem_team_t odd;
    shmem_team_split_strided(SHMEM_TEAM_WORLD, 1, 2, pes / 2, NULL, 0, &odd);
    shmem_space_t space = odd == SHMEM_TEAM_INVALID ? SHMEM_SPACE_INVALID : on_card(odd, SIZE);
    REQUIRE(shmem_space_attach(SHMEM_TEAM_WORLD, &space) == 0);
    long *words = shmemx_space_address(space, 0);
    for (int owner = 1; owner < pes; owner += 2) {
        shmem_long_p(&words[1 + me], 100 * owner + me, owner);
        shmem_long_atomic_inc(words, owner);
    }
    shmem_barrier_all();
    for (int owner = 1; owner < pes; owner += 2) {
        REQUIRE(shmem_long_atomic_fetch(words, owner) == pes);
        for (int pe = 0; pe < pes; pe++)
            REQUIRE(shmem_long_g(&words[1 + pe], owner) == 100 * owner + pe);
    }
}

/* Three gibibytes are free, but in two pieces. */
static void pieces(void)
{
    const size_t gib = (size_t)1 << 30, whole = settled_available();
    shmem_space_t first = on_card(SHMEM_TEAM_WORLD, 2 * gib);
    on_card(SHMEM_TEAM_WORLD, whole - 3 * gib);
    shmem_space_destroy(first);
    shmem_space_config_t config = {.size = 3 * gib,
                                   .kind = SHMEM_SPACE_KIND_NIC,
                                   .alloc_policy = SHMEM_SPACE_POLICY_MANDATORY};
    REQUIRE(shmem_space_create(SHMEM_TEAM_WORLD, config, &first) != 0);
    if (me == 0) puts(shmemx_space_error());
    REQUIRE(settled_available() == 3 * gib);

    /* Both pieces can be had, and the last reaches the end of the memory. */
    on_card(SHMEM_TEAM_WORLD, 2 * gib);
    char *last = (char *)shmem_space_malloc(on_card(SHMEM_TEAM_WORLD, gib), gib) + gib - 1;
    REQUIRE(settled_available() == 0);
    shmem_char_p(last, 'e', (me + 1) % pes);
    shmem_barrier_all();
    REQUIRE(*last == 'e');
}

static void hold(void)
{
    on_card(SHMEM_TEAM_WORLD, 1 << 20);
    shmem_barrier_all();
    printf("%d %d\n", me, (int)getpid());
    for (;;)
        pause();
}

int main(int argc, char **argv)
{
    static const struct {
        const char *name;
        void (*play)(void);
    } scenes[] = {
        {"reuse", reuse}, {"count", count}, {"attach", attach}, {"pieces", pieces}, {"hold", hold}};
    shmem_init();
    me = shmem_my_pe();
    pes = shmem_n_pes();
    size_t scene = 0;
    while (argc < 2 || strcmp(argv[1], scenes[scene].name) != 0)
        REQUIRE(++scene < sizeof scenes / sizeof *scenes);
    scenes[scene].play();
    shmem_finalize();
    return 0;
}
