/* Hands out offsets from a counter at the start of the file. */
#include "transports/shm/arena.h"

#include "spaces/lookup.h"
#include "transports/shm/files.h"

#include <errno.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

static int files[STRATA_PAGE_CLASSES];

/* The first word of the file of ordinary pages. */
static uint64_t *next_offset;

static bool map_header(struct strata_reason *why)
{
    next_offset = mmap(NULL, sizeof *next_offset, PROT_READ | PROT_WRITE, MAP_SHARED,
                       files[STRATA_BASE_PAGES], 0);
    return next_offset != MAP_FAILED ||
           strata_refuse(why, "mapping shared memory failed (%s); raise ulimit -v",
                         strerror(errno));
}

bool strata_arena_create(size_t fixed_size, struct strata_arena_card *card,
                         struct strata_reason *why)
{
    card->pid = getpid();
    for (int page_class = 0; page_class < STRATA_PAGE_CLASSES; page_class++)
        files[page_class] = card->files[page_class] = strata_shm_file_create(
            page_class == STRATA_BASE_PAGES ? 0 : strata_page_class_size(page_class), why);
    if (files[STRATA_BASE_PAGES] < 0 ||
        !strata_shm_file_grow(files[STRATA_BASE_PAGES], STRATA_ARENA_FIXED_OFFSET + fixed_size,
                              why) ||
        !map_header(why))
        return false;
    *next_offset = STRATA_ARENA_FIXED_OFFSET + fixed_size;
    return true;
}

bool strata_arena_join(const struct strata_arena_card *card, struct strata_reason *why)
{
    for (int page_class = 0; page_class < STRATA_PAGE_CLASSES; page_class++) {
        files[page_class] = -1;
        if (card->files[page_class] < 0) continue;
        files[page_class] = strata_shm_file_open(card->pid, card->files[page_class], why);
        if (files[page_class] < 0) return false;
    }
    return map_header(why);
}

void strata_arena_leave(void)
{
    munmap(next_offset, sizeof *next_offset);
    for (int page_class = 0; page_class < STRATA_PAGE_CLASSES; page_class++)
        if (files[page_class] >= 0) close(files[page_class]);
}

const int *strata_arena_files(void)
{
    return files;
}

bool strata_arena_reserve(size_t size, size_t alignment, uint64_t *offset,
                          struct strata_reason *why)
{
    if (size >> STRATA_ADDRESS_BITS != 0)
        return strata_refuse(why,
                             "this node's slices add up to %s, more than a process can map; ask "
                             "for less",
                             STRATA_SIZE(size));
    uint64_t start = __atomic_fetch_add(next_offset, size + alignment, __ATOMIC_RELAXED);
    *offset = strata_align_up(start, alignment);
    return strata_shm_file_grow(files[STRATA_BASE_PAGES], *offset + size, why);
}
