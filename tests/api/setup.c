/* The queries about the library, the job and what is accessible. */
#include "support/arena.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>

static _Alignas(16) unsigned char global_data[KIB];
static long initialised_global = 0x1122334455667788, written_before_init;

static void test_identity(void)
{
    int major = 0, minor = 0;
    shmem_info_get_version(&major, &minor);
    CHECK(major == 1 && minor == 6);
    CHECK(major == SHMEM_MAJOR_VERSION && minor == SHMEM_MINOR_VERSION);

    char name[SHMEM_MAX_NAME_LEN + 1];
    memset(name, 'x', sizeof name);
    shmem_info_get_name(name);
    CHECK(name[SHMEM_MAX_NAME_LEN] == 'x' && strcmp(name, SHMEM_VENDOR_STRING) == 0);

    int level = -1;
    shmem_query_thread(&level);
    CHECK(level >= SHMEM_THREAD_SINGLE && level <= SHMEM_THREAD_MULTIPLE);
    CHECK(SHMEM_THREAD_SINGLE < SHMEM_THREAD_FUNNELED);
    CHECK(SHMEM_THREAD_FUNNELED < SHMEM_THREAD_SERIALIZED);
    CHECK(SHMEM_THREAD_SERIALIZED < SHMEM_THREAD_MULTIPLE);
}

/* Each number belongs to exactly one process. */
static void test_numbering(void)
{
    static int visitors;
    CHECK(my_pe >= 0 && my_pe < n_pes);
    shmem_int_atomic_add(&visitors, my_pe + 1, 0);
    shmem_barrier_all();
    CHECK_EQUAL(shmem_int_g(&visitors, 0), n_pes * (n_pes + 1) / 2);

    for (int pe = 0; pe < n_pes; pe++)
        CHECK_EQUAL(shmem_pe_accessible(pe), 1);
    CHECK(!shmem_pe_accessible(-1) && !shmem_pe_accessible(n_pes));
    CHECK(!shmem_pe_accessible(INT_MIN) && !shmem_pe_accessible(INT_MAX));
}

static void test_globals_survive_init(long before)
{
    struct group world = world_group();
    CHECK_EQUAL(written_before_init, before);
    CHECK_EQUAL(shmem_long_g(&initialised_global, next_pe(&world)), 0x1122334455667788);
    CHECK_EQUAL(shmem_long_g(&written_before_init, next_pe(&world)), before);
}

static void test_private_memory(void)
{
    static _Thread_local int thread_local_word;
    int on_stack = 0;
    void *on_heap = allocate(1);
    const void *addresses[] = {NULL, &on_stack, on_heap, &thread_local_word};
    for (size_t i = 0; i < COUNT_OF(addresses); i++) {
        describe("private address %zu", i);
        CHECK_EQUAL(shmem_addr_accessible(addresses[i], n_pes - 1), 0);
        CHECK(shmem_ptr(addresses[i], (my_pe + 1) % n_pes) == NULL || n_pes == 1);
    }
    free(on_heap);
}

static bool shares_memory_with(int pe)
{
    return shmem_team_translate_pe(SHMEM_TEAM_WORLD, pe, SHMEM_TEAM_SHARED) >= 0;
}

static void test_pointers(struct arena *arena)
{
    const struct group *owners = &arena->owners;
    int *words = arena_restart_zeroed(arena, 2 * sizeof *words);
    words[0] = 100 + my_pe;
    arena_barrier(arena);

    for (int pe = 0; pe < n_pes; pe++) {
        int member = member_of(owners, pe), *remote = shmem_ptr(words, pe);
        describe("the pointer to PE %d on %s", pe, arena->name);
        CHECK_EQUAL(shmem_addr_accessible(words, pe), member >= 0);
        CHECK_EQUAL(shmem_addr_accessible(arena->base + arena->size - 1, pe), member >= 0);
        CHECK_EQUAL(remote != NULL, member >= 0 && shares_memory_with(pe));
        CHECK(shmem_team_ptr(SHMEM_TEAM_WORLD, words, pe) == remote);
        if (member >= 0) CHECK(shmem_team_ptr(owners->team, words, member) == remote);
        if (remote) CHECK_EQUAL(*remote, 100 + pe);
    }
    CHECK(!shmem_addr_accessible(words, -1) && !shmem_addr_accessible(words, n_pes));
    CHECK(shmem_team_ptr(SHMEM_TEAM_INVALID, words, 0) == NULL);

    int *neighbour = shmem_ptr(&words[1], next_pe(owners));
    if (neighbour) *neighbour = 200 + my_pe;
    arena_barrier(arena);
    CHECK_EQUAL(words[1], shares_memory_with(previous_pe(owners)) ? 200 + previous_pe(owners) : 0);
}

int main(int argc, char **argv)
{
    (void)argv;
    long before = written_before_init = 4000 + argc;
    start_test();
    shmem_pcontrol(0);
    shmem_pcontrol(3, "ignored", 1.5);
    test_identity();
    test_numbering();
    test_globals_survive_init(before);
    test_private_memory();
    on_each_memory(global_data, sizeof global_data, test_pointers);
    return finish_test();
}
