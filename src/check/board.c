/* Shows and reads sealed records. A get has no order within itself, so the seal is a hash. */
#include "check/board.h"

struct strata_checkers_board *strata_checkers_board(void)
{
    return (struct strata_checkers_board *)strata_control_header(strata_job.pe)->checkers_board;
}

static void read_bytes(int pe, const void *own, void *copy, size_t size)
{
    const struct strata_place place = {strata_control,
                                       strata_extent_offset(&strata_control->extent, own)};
    const struct strata_route route = strata_route_to(strata_note.routine, place, pe);
    strata_route_get(&route, copy, size, STRATA_ON_RETURN);
    /* Keeps one read before the next, and pairs with the first fence in strata_board_show. */
    __atomic_thread_fence(__ATOMIC_SEQ_CST);
}

uint64_t strata_board_read_word(int pe, const uint64_t *own)
{
    uint64_t word;
    read_bytes(pe, own, &word, sizeof word);
    return word;
}

static uint64_t seal_of(const void *record, size_t size)
{
    return strata_hash(STRATA_HASH_SEED, (const uint64_t *)record + 1, size - sizeof(uint64_t)) | 1;
}

bool strata_board_read(int pe, const void *own, void *record, size_t size)
{
    read_bytes(pe, own, record, size);
    return *(const uint64_t *)record == seal_of(record, size);
}

void strata_board_show(void *own, void *record, size_t size)
{
    *(uint64_t *)record = seal_of(record, size);
    __atomic_thread_fence(__ATOMIC_SEQ_CST);
    memcpy(own, record, size);
    /* Of two PEs that each show a record and then read the other's, one sees it. */
    __atomic_thread_fence(__ATOMIC_SEQ_CST);
}
