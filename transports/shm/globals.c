/* Copies and remaps with raw system calls: a sanitizer's wrappers would object to reading the gaps
 * between variables, or forget where those are. */
#include "transports/shm/globals.h"

#include "base/system.h"
#include "transports/shm/arena.h"
#include "transports/shm/freeze.h"
#include "transports/shm/image.h"

#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

/* Where the data is now. */
static int shared_file = -1;
static uint64_t shared_offset;

static size_t offset_in_data(const char *address)
{
    return strata_extent_offset(&strata_image()->data, address);
}

/* `call` is SYS_pread64 or SYS_pwrite64. */
static bool transfer(long call, int file, char *memory, size_t size, uint64_t offset)
{
    for (size_t done = 0; done < size;) {
        long moved = syscall(call, file, memory + done, size - done, offset + done);
        if (moved <= 0) return false;
        done += (size_t)moved;
    }
    return true;
}

/* Whether a page may hold anything but zeros. A large array that nothing has touched is skipped
 * without being read, and so stays uncommitted. */
struct page_survey {
    int pagemap;
    uintptr_t first_page;
    size_t known;
    uint64_t entries[512];
};

static bool is_touched(struct page_survey *survey, const char *address, size_t page_size)
{
    const uint64_t present_or_swapped = UINT64_C(3) << 62;
    uintptr_t page = (uintptr_t)address / page_size;
    if (page - survey->first_page >= survey->known) {
        ssize_t got = pread(survey->pagemap, survey->entries, sizeof survey->entries,
                            (off_t)(page * sizeof(uint64_t)));
        if (got <= 0) return true;
        survey->first_page = page;
        survey->known = (size_t)got / sizeof(uint64_t);
    }
    return (survey->entries[page - survey->first_page] & present_or_swapped) != 0;
}

static bool write_segment(const struct strata_image_segment *segment, int file, uint64_t offset,
                          struct page_survey *survey)
{
    size_t page = strata_system_page_size();
    char *base = segment->pages.base;
    for (size_t start = 0, end = 0; start < segment->pages.size; start = end += page) {
        while (end < segment->pages.size &&
               (end < segment->initialised || is_touched(survey, base + end, page)))
            end += page;
        if (!transfer(SYS_pwrite64, file, base + start, end - start, offset + start)) return false;
    }
    return true;
}

static bool move_to_file(int file, uint64_t file_offset)
{
    const struct strata_image *image = strata_image();
    struct page_survey survey = {.pagemap = open("/proc/self/pagemap", O_RDONLY | O_CLOEXEC)};
    bool moved = true;
    for (int i = 0; moved && i < image->segment_count; i++) {
        const struct strata_extent *pages = &image->segments[i].pages;
        uint64_t offset = file_offset + offset_in_data(pages->base);
        moved = write_segment(&image->segments[i], file, offset, &survey) &&
                syscall(SYS_mmap, pages->base, pages->size, PROT_READ | PROT_WRITE,
                        MAP_SHARED | MAP_FIXED, file, offset) != -1;
    }
    if (survey.pagemap >= 0) close(survey.pagemap);
    return moved;
}

/* A private copy of the shared data, with its holes left uncommitted; NULL on failure. */
static char *snapshot(void)
{
    size_t size = strata_image()->data.size;
    char *copy = mmap(NULL, size, PROT_READ | PROT_WRITE,
                      MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (copy == MAP_FAILED) return NULL;
    for (size_t start = 0, end = 0; end < size;) {
        off_t data = lseek(shared_file, (off_t)(shared_offset + end), SEEK_DATA);
        if (data < 0 && errno == ENXIO) break;
        if (data >= 0 && (start = (uint64_t)data - shared_offset) >= size) break;
        off_t hole = data < 0 ? -1 : lseek(shared_file, data, SEEK_HOLE);
        end = strata_min((uint64_t)hole - shared_offset, size);
        if (hole < 0 ||
            !transfer(SYS_pread64, shared_file, copy + start, end - start, (uint64_t)data)) {
            munmap(copy, size);
            return NULL;
        }
    }
    return copy;
}

static bool make_private(char *copy)
{
    const struct strata_image *image = strata_image();
    if (!copy) return false;
    for (int i = 0; i < image->segment_count; i++) {
        const struct strata_extent *pages = &image->segments[i].pages;
        if (syscall(SYS_mremap, copy + offset_in_data(pages->base), pages->size, pages->size,
                    MREMAP_MAYMOVE | MREMAP_FIXED, pages->base) == -1)
            return false;
    }
    close(shared_file);
    shared_file = -1;
    return true;
}

bool strata_shm_share_globals(uint64_t file_offset, bool other_threads, struct strata_reason *why)
{
    sigset_t signals;
    bool moved = true;
    /* After an earlier initialisation, peers may have written pages that this process never saw. */
    if (shared_file >= 0) {
        strata_freeze(other_threads, &signals);
        moved = make_private(snapshot());
        strata_thaw(&signals);
    }
    int file = fcntl(strata_arena_files()[STRATA_BASE_PAGES], F_DUPFD_CLOEXEC, 0);
    if (moved) {
        strata_freeze(other_threads, &signals);
        moved = move_to_file(file, file_offset);
        strata_thaw(&signals);
    }
    shared_file = file;
    shared_offset = file_offset;
    return moved || strata_refuse(why,
                                  "%s of global data cannot be moved to shared memory (%s); "
                                  "free some memory, or make the program's arrays smaller",
                                  STRATA_SIZE(strata_image()->data.size), strerror(errno));
}

/* The copy is taken before the fork, since the parent runs on while the child starts. */
static _Thread_local char *child_copy;

static void before_fork(void)
{
    child_copy = shared_file >= 0 ? snapshot() : NULL;
}

static void in_parent(void)
{
    if (child_copy) munmap(child_copy, strata_image()->data.size);
}

static void in_child(void)
{
    if (shared_file < 0 || make_private(child_copy)) return;
    strata_warn("fork",
                "the child cannot have its own copy of global data, and ends; free some memory");
    _exit(127);
}

/* Registered before any of the program's handlers: those run before the copy is taken, and in the
 * child after it is in place. */
__attribute__((constructor)) static void watch_for_fork(void)
{
    pthread_atfork(before_fork, in_parent, in_child);
}
