/* The files are memfds, which peers open through /proc. So only processes of the same user get in,
 * nothing outlives the job, and the size of /dev/shm does not matter. */
#include "transports/shm/arena.h"

#include "spaces/lookup.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/memfd.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

static int files[STRATA_PAGE_CLASSES];

/* The first word of the file of ordinary pages. */
static uint64_t *next_offset;

static bool grow(uint64_t size, struct strata_reason *why)
{
    struct rlimit limit;
    if (getrlimit(RLIMIT_FSIZE, &limit) == 0 && size > limit.rlim_cur)
        return strata_refuse(why,
                             "the limit on file size is below the %s of sparse shared memory that "
                             "this node needs; run ulimit -f unlimited",
                             STRATA_SIZE(size));
    /* The seal refuses with EPERM when another team has already grown the file further. */
    if (ftruncate(files[STRATA_BASE_PAGES], (off_t)size) != 0 && errno != EPERM)
        return strata_refuse(why, "shared memory cannot grow to %s (%s); ask for less",
                             STRATA_SIZE(size), strerror(errno));
    return true;
}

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
    for (int page_class = 0; page_class < STRATA_PAGE_CLASSES; page_class++) {
        unsigned log_size = (unsigned)__builtin_ctzl(strata_page_class_size(page_class));
        unsigned flags = page_class == STRATA_BASE_PAGES ? MFD_ALLOW_SEALING
                                                         : MFD_HUGETLB | log_size << MFD_HUGE_SHIFT;
        files[page_class] = card->files[page_class] = memfd_create("strata", MFD_CLOEXEC | flags);
        if (files[page_class] >= 0) fchmod(files[page_class], S_IRUSR | S_IWUSR);
    }
    if (files[STRATA_BASE_PAGES] < 0 ||
        fcntl(files[STRATA_BASE_PAGES], F_ADD_SEALS, F_SEAL_SHRINK) != 0)
        return strata_refuse(why, "memfd_create failed (%s); allow it, or raise ulimit -n",
                             strerror(errno));
    if (!grow(STRATA_ARENA_FIXED_OFFSET + fixed_size, why) || !map_header(why)) return false;
    *next_offset = STRATA_ARENA_FIXED_OFFSET + fixed_size;
    return true;
}

bool strata_arena_join(const struct strata_arena_card *card, struct strata_reason *why)
{
    for (int page_class = 0; page_class < STRATA_PAGE_CLASSES; page_class++) {
        files[page_class] = -1;
        if (card->files[page_class] < 0) continue;
        char path[64];
        snprintf(path, sizeof path, "/proc/%d/fd/%d", card->pid, card->files[page_class]);
        files[page_class] = open(path, O_RDWR | O_CLOEXEC);
        if (files[page_class] < 0)
            return strata_refuse(why,
                                 "the node's shared memory at %s cannot be opened (%s); run a "
                                 "machine's PEs as one user in one container, from a readable "
                                 "program that is not setuid",
                                 path, strerror(errno));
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
    return grow(*offset + size, why);
}
