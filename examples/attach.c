/* Attaching: PE 0 alone owns a log, and the other PEs append to it without holding a slice.
 *
 *   oshrun -np 4 ./attach
 */
#include <shmemx.h>
#include <stdio.h>

#define OWNER 0

struct log {
    long length;
    long entries[];
};

static void require(int status)
{
    if (status == 0) return;
    fprintf(stderr, "attach: %s\n", shmemx_space_error());
    shmem_global_exit(1);
}

int main(void)
{
    static size_t offset;
    shmem_init();
    int me = shmem_my_pe();

    shmem_team_t owners;
    shmem_team_split_strided(SHMEM_TEAM_WORLD, OWNER, 1, 1, NULL, 0, &owners);
    shmem_space_t space = SHMEM_SPACE_INVALID;
    if (me == OWNER) {
        shmem_space_config_t config = {.size = sizeof(struct log) + shmem_n_pes() * sizeof(long)};
        require(shmem_space_create(owners, config, &space));
        offset = shmemx_space_offset(space, shmem_space_calloc(space, 1, config.size));
    }

    /* The owner passes its handle in, and the others receive theirs. */
    require(shmem_space_attach(SHMEM_TEAM_WORLD, &space));

    /* Addresses differ between PEs, and offsets do not. On an attached PE this address only names
     * the owner's object: it must not be dereferenced. */
    shmem_barrier_all();
    struct log *log = shmemx_space_address(space, shmem_size_g(&offset, OWNER));

    if (me != OWNER) {
        long slot = shmem_long_atomic_fetch_inc(&log->length, OWNER);
        shmem_long_p(&log->entries[slot], (long)me * me, OWNER);
    }
    shmem_barrier_all();

    if (me == OWNER) {
        long sum = 0;
        for (long slot = 0; slot < log->length; slot++)
            sum += log->entries[slot];
        printf("the log has %ld entries, which add up to %ld\n", log->length, sum);
    }
    shmem_space_destroy(space); /* frees the owner's slice, and detaches the others */
    shmem_team_destroy(owners);
    shmem_finalize();
    return 0;
}
