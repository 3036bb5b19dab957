/* An OpenSHMEM job of puts, gets and atomics on a space of each kind that its arguments name:
 * `default`, `hbm`, `nic`, or the number of a NUMA node. It prints where each slice lay afterwards.
 */
#include "check.h"

#include <numaif.h>
#include <shmem.h>
#include <shmemx.h>
#include <string.h>
#include <unistd.h>

enum { WORDS = 3000, ADDS = 10, MARK_BYTES = 64 };

struct target {
    long counter;
    int winner;
    uint64_t signal;
    char mark[MARK_BYTES];
    long words[WORDS];
};

static shmem_space_t create_space(const char *kind)
{
    shmem_space_config_t config = {.size = sizeof(struct target),
                                   .alloc_policy = SHMEM_SPACE_POLICY_MANDATORY};
    if (strcmp(kind, "hbm") == 0)
        config.kind = SHMEM_SPACE_KIND_HBM;
    else if (strcmp(kind, "nic") == 0)
        config.kind = SHMEM_SPACE_KIND_NIC;
    else if (strcmp(kind, "default") != 0)
        config.numa_domain = SHMEM_SPACE_NUMA_NODE((int)strtol(kind, NULL, 10));
    shmem_space_t space;
    if (shmem_space_create(SHMEM_TEAM_WORLD, config, &space) == 0) return space;
    printf("%s refused: %s\n", kind, shmemx_space_error());
    return SHMEM_SPACE_INVALID;
}

static void move_data(struct target *target, const char *kind)
{
    int me = shmem_my_pe(), pes = shmem_n_pes(), next = (me + 1) % pes;
    long words[WORDS], fetched[WORDS];
    for (long i = 0; i < WORDS; i++)
        words[i] = i * pes + me;
    char mark[MARK_BYTES] = "";
    snprintf(mark, sizeof mark, "put by PE %d in space %s", me, kind);
    shmem_putmem(target->mark, mark, sizeof mark, next);
    shmem_long_put_signal(target->words, words, WORDS, &target->signal, 1, SHMEM_SIGNAL_ADD, next);
    shmem_signal_wait_until(&target->signal, SHMEM_CMP_EQ, 1);
    for (long i = 0; i < WORDS; i++)
        CHECK(target->words[i] == i * pes + (me + pes - 1) % pes);

    for (long i = 0; i < ADDS; i++)
        shmem_long_p(&target->words[i], words[i], next);
    shmem_barrier_all();
    shmem_long_get(fetched, target->words, WORDS, next);
    CHECK(memcmp(fetched, words, sizeof words) == 0);
    CHECK(shmem_long_g(&target->words[WORDS - 1], next) == words[WORDS - 1]);
}

static void do_atomics(struct target *target)
{
    int me = shmem_my_pe(), pes = shmem_n_pes();
    for (int i = 0; i < ADDS * pes; i++)
        CHECK(shmem_long_atomic_fetch_add(&target->counter, 1, i % pes) >= i / pes);
    int earlier = shmem_int_atomic_compare_swap(&target->winner, 0, me + 1, 0);
    shmem_barrier_all();
    CHECK(target->counter == (long)ADDS * pes);
    CHECK(shmem_int_atomic_fetch(&target->winner, 0) == (earlier ? earlier : me + 1));
}

static int node_of(void *address)
{
    int node = -1;
    CHECK(get_mempolicy(&node, NULL, 0, address, MPOL_F_NODE | MPOL_F_ADDR) == 0);
    return node;
}

int main(int count, char **kinds)
{
    shmem_init();
    for (int i = 1; i < count; i++) {
        shmem_space_t space = create_space(kinds[i]);
        if (space == SHMEM_SPACE_INVALID) continue;
        struct target *target = shmem_space_calloc(space, 1, sizeof *target);
        move_data(target, kinds[i]);
        do_atomics(target);
        int node = strcmp(kinds[i], "nic") == 0 ? -1 : node_of(target);
        CHECK(node < 0 || node_of(&target->words[WORDS - 1]) == node);
        printf("PE %d of user %d: space %s is on node %d\n", shmem_my_pe(), getuid(), kinds[i],
               node);
        shmem_barrier_all();
    }
    shmem_finalize();
    return 0;
}
