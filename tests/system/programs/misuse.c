/* Makes the mistake that argv[1] names: on the last PE, or with a second argument on every PE. */
#include <shmemx.h>
#include <stdlib.h>
#include <string.h>

enum { SIZE = 1 << 16 };

static const long constant = 5;
static long global[4], lock, sync_array[SHMEM_SYNC_SIZE];
static long *private_heap;
static const char *mistake;

static int is(const char *name)
{
    return strcmp(mistake, name) == 0;
}

static void before_init(void)
{
    if (is("early-put")) shmem_long_p(global, 1, 0);
    if (is("early-malloc")) shmem_malloc(8);
    if (is("early-barrier")) shmem_barrier_all();
    if (is("early-my-pe")) shmem_my_pe();
    if (is("early-quiet")) shmem_quiet();
    if (is("early-wait")) shmem_long_wait_until(global, SHMEM_CMP_EQ, 0);
    if (is("early-ctx-atomic")) shmem_ctx_long_atomic_inc(SHMEM_CTX_DEFAULT, global, 0);
    if (is("early-active-set")) shmem_barrier(0, 0, 1, sync_array);
}

static void transfers(char *block, long *halves, shmem_ctx_t pair)
{
    long local[4] = {0};
    int pes = shmem_n_pes();
    if (is("pe-too-high")) shmem_long_p(global, 1, pes);
    if (is("pe-negative")) shmem_getmem(local, block, 8, -1);
    if (is("pe-outside-team")) shmem_ctx_long_atomic_add(pair, global, 1, 2);
    if (is("no-slice")) shmem_long_atomic_fetch_add(halves, 1, 0);
    if (is("stack")) shmem_long_put(local, global, 4, 0);
    if (is("private-heap")) shmem_long_g(private_heap = calloc(1, 8), 0);
    if (is("null")) shmem_long_p(NULL, 1, 0);
    if (is("wild")) shmem_long_p((long *)-8, 1, 0);
    if (is("peer-pointer")) shmem_long_p(shmem_ptr(halves, pes - 2), 1, pes - 2);
    if (is("constant")) shmem_long_p((long *)&constant, 1, 0);
    if (is("store-past-end")) ((volatile char *)block)[SIZE] = 1;
    if (is("null-source")) shmem_long_put(global, NULL, 1, 0);
    if (is("past-end")) shmem_putmem(block + SIZE - 8, local, 9, 0);
    if (is("local-past-end")) shmem_getmem((char *)halves + 8, block, SIZE, 0);
    if (is("local-stride-past-end")) shmem_long_iput(global, halves, 1, SIZE / 8, 2, 0);
    if (is("scalar-past-end")) shmem_long_p((long *)(block + SIZE - 4), 1, 0);
    if (is("count-wraps")) shmem_long_get(local, global, ((size_t)1 << 61) + 1, 0);
    if (is("stride-past-end")) shmem_long_iput((long *)block, local, SIZE / 8, 1, 2, 0);
    if (is("globals-past-end")) shmem_getmem(local, global, (size_t)1 << 29, 0);
    if (is("signal-private"))
        shmem_long_put_signal(global, local, 1, (uint64_t *)local, 1, SHMEM_SIGNAL_SET, 0);
    if (is("signal-op")) shmem_long_put_signal(global, local, 1, (uint64_t *)block, 1, 9, 0);
    if (is("wait-private")) shmem_long_wait_until(local, SHMEM_CMP_EQ, 1);
    if (is("comparison")) shmem_long_test(global, 77, 1);
}

static void collectives_and_locks(char *block)
{
    shmem_team_t team;
    long local[4] = {0};
    if (is("reduce-private")) shmem_long_sum_reduce(SHMEM_TEAM_WORLD, local, global, 1);
    if (is("broadcast-past-end")) shmem_broadcastmem(SHMEM_TEAM_WORLD, block, block, SIZE + 1, 0);
    if (is("root")) shmem_long_broadcast(SHMEM_TEAM_WORLD, global, global, 1, 9);
    if (is("active-set")) shmem_barrier(0, 1, shmem_n_pes(), sync_array);
    if (is("split"))
        shmem_team_split_strided(SHMEM_TEAM_WORLD, 0, 1, 2 + shmem_my_pe() % 2, NULL, 0, &team);
    if (is("not-in-set")) shmem_barrier(0, 0, 1, sync_array);
    if (is("lock-private")) shmem_set_lock(local);
    if (is("lock-twice")) shmem_set_lock(&lock), shmem_set_lock(&lock);
    if (is("clear-unset")) shmem_clear_lock(&lock);
}

static void lifetimes(shmem_space_t space, char *block, shmem_team_t team, shmem_ctx_t pair,
                      void *freed)
{
    if (is("double-free")) shmem_free(freed);
    if (is("free-inside")) shmem_free(block + 16);
    if (is("free-global")) shmem_free(global);
    if (is("free-other-space")) shmem_space_free(SHMEM_SPACE_DEFAULT, block);
    if (is("realloc-freed")) shmem_realloc(freed, 8);
    if (is("dead-space")) shmem_space_destroy(space), shmem_space_malloc(space, 8);
    if (is("dead-space-put")) shmem_space_destroy(space), shmem_char_p(block, 1, 0);
    if (is("dead-team")) shmem_team_destroy(team), shmem_team_sync(team);
    if (is("dead-ctx")) shmem_ctx_destroy(pair), shmem_ctx_long_p(pair, global, 1, 0);
    if (is("invalid-ctx")) shmem_ctx_long_p(SHMEM_CTX_INVALID, global, 1, 0);
}

int main(int argc, char **argv)
{
    mistake = argv[1];
    before_init();
    shmem_init();
    shmem_space_t space, last_two;
    shmem_team_t team;
    shmem_ctx_t pair;
    shmem_team_split_strided(SHMEM_TEAM_WORLD, shmem_n_pes() - 2, 1, 2, NULL, 0, &team);
    shmem_team_create_ctx(team, 0, &pair);
    shmem_space_create(SHMEM_TEAM_WORLD, (shmem_space_config_t){.size = SIZE}, &space);
    shmem_space_create(team, (shmem_space_config_t){.size = SIZE}, &last_two);
    char *block = shmem_space_malloc(space, SIZE);
    long *halves = shmem_space_malloc(last_two, sizeof(long));
    void *freed = shmem_malloc(8);
    shmem_free(freed);

    if (argc > 2 || shmem_my_pe() == shmem_n_pes() - 1) {
        transfers(block, halves, pair);
        collectives_and_locks(block);
        lifetimes(space, block, team, pair, freed);
    }
    shmem_finalize();
    if (is("late-put")) shmem_long_p(global, 1, 0);
    return 0;
}
