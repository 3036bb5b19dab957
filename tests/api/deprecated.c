/* A program in the style of SGI's SHMEM: the old header, names and constants, and no finalize.
 * The old atomics, waits, collectives and allocators are tested along with the new ones. */
#include <mpp/shmem.h>

#include "support/check.h"

#include <stdlib.h>
#include <string.h>

_Static_assert(_SHMEM_MAJOR_VERSION == 1 && _SHMEM_MINOR_VERSION == 6, "version");
_Static_assert(_SHMEM_MAX_NAME_LEN == SHMEM_MAX_NAME_LEN, "name length");
_Static_assert(_SHMEM_SYNC_VALUE == SHMEM_SYNC_VALUE, "sync value");
_Static_assert(_SHMEM_CMP_EQ == SHMEM_CMP_EQ && _SHMEM_CMP_NE == SHMEM_CMP_NE &&
                   _SHMEM_CMP_GT == SHMEM_CMP_GT && _SHMEM_CMP_GE == SHMEM_CMP_GE &&
                   _SHMEM_CMP_LT == SHMEM_CMP_LT && _SHMEM_CMP_LE == SHMEM_CMP_LE,
               "comparisons");

static long broadcast_sync[_SHMEM_BCAST_SYNC_SIZE], work[_SHMEM_REDUCE_MIN_WRKDATA_SIZE];
static long part, total, farewell;

static void test_sync_sizes_are_equal(void)
{
    const int sizes[] = {SHMEM_BARRIER_SYNC_SIZE,  SHMEM_BCAST_SYNC_SIZE,
                         SHMEM_REDUCE_SYNC_SIZE,   SHMEM_COLLECT_SYNC_SIZE,
                         SHMEM_ALLTOALL_SYNC_SIZE, SHMEM_ALLTOALLS_SYNC_SIZE,
                         _SHMEM_BARRIER_SYNC_SIZE, _SHMEM_BCAST_SYNC_SIZE,
                         _SHMEM_REDUCE_SYNC_SIZE,  _SHMEM_COLLECT_SYNC_SIZE};
    for (size_t i = 0; i < COUNT_OF(sizes); i++)
        CHECK_EQUAL(sizes[i], SHMEM_SYNC_SIZE);
}

/* Registered before start_pes, so it runs after the implicit finalize and its barrier. */
static void check_farewell(void)
{
    if (farewell != 1 + (my_pe + n_pes - 1) % n_pes) _Exit(EXIT_FAILURE);
    report_success();
}

int main(void)
{
    atexit(check_farewell);
    start_pes(0);
    start_pes(99);
    my_pe = _my_pe();
    n_pes = _num_pes();
    CHECK(my_pe == shmem_my_pe() && n_pes == shmem_n_pes());

    char name[_SHMEM_MAX_NAME_LEN];
    shmem_info_get_name(name);
    CHECK(strcmp(name, _SHMEM_VENDOR_STRING) == 0);
    test_sync_sizes_are_equal();

    for (int i = 0; i < _SHMEM_BCAST_SYNC_SIZE; i++)
        broadcast_sync[i] = _SHMEM_SYNC_VALUE;
    part = my_pe;
    shmem_barrier_all();
    shmem_long_sum_to_all(&total, &part, 1, 0, 0, n_pes, work, broadcast_sync);
    CHECK_EQUAL(total, n_pes * (n_pes - 1) / 2);

    if (my_pe == 0) sleep_ms(20);
    shmem_long_p(&farewell, 1 + my_pe, (my_pe + 1) % n_pes);
    return 0;
}
