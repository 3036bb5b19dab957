/* Copies and remaps with raw system calls: a sanitizer's wrappers would object to reading the gaps
 * between variables, or forget where those are. */
#include "transports/shm/globals.h"

#include "base/launcher.h"
#include "base/system.h"
#include "base/text.h"
#include "transports/shm/files.h"
#include "transports/shm/freeze.h"
#include "transports/shm/image.h"

#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

static bool is_shared;
static int shared_file = -1;
static struct stat shared_identity;

/* A program may close descriptors that it did not open, and reuse their numbers. */
static bool has_file(void)
{
    struct stat now;
    return is_shared && fstat(shared_file, &now) == 0 && now.st_dev == shared_identity.st_dev &&
           now.st_ino == shared_identity.st_ino;
}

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

static bool move_to_file(int file)
{
    const struct strata_image *image = strata_image();
    struct page_survey survey = {.pagemap = open("/proc/self/pagemap", O_RDONLY | O_CLOEXEC)};
    bool moved = true;
    for (int i = 0; moved && i < image->segment_count; i++)
        moved = write_segment(&image->segments[i], file,
                              offset_in_data(image->segments[i].pages.base), &survey);
    for (int i = 0; moved && i < image->segment_count; i++) {
        const struct strata_extent *pages = &image->segments[i].pages;
        moved = !image->segments[i].is_writable ||
                syscall(SYS_mmap, pages->base, pages->size, PROT_READ | PROT_WRITE,
                        MAP_SHARED | MAP_FIXED, file, offset_in_data(pages->base)) != -1;
    }
    if (survey.pagemap >= 0) close(survey.pagemap);
    return moved;
}

/* Leaves the file's holes uncommitted. */
static bool copy_from_file(char *copy)
{
    for (off_t start, end = 0; (start = lseek(shared_file, end, SEEK_DATA)) >= 0;) {
        end = lseek(shared_file, start, SEEK_HOLE);
        if (end < 0 || !transfer(SYS_pread64, shared_file, copy + start, (size_t)(end - start),
                                 (uint64_t)start))
            return false;
    }
    return errno == ENXIO;
}

__attribute__((no_sanitize("address", "thread"))) static void copy_from_memory(char *copy)
{
    const struct strata_image *image = strata_image();
    for (int i = 0; i < image->segment_count; i++) {
        const struct strata_extent *pages = &image->segments[i].pages;
        const volatile uint64_t *from = (const void *)pages->base;
        uint64_t *to = (void *)(copy + offset_in_data(pages->base));
        for (size_t word = 0; word < pages->size / sizeof *to; word++)
            if (from[word] != 0) to[word] = from[word];
    }
}

/* A private copy of the shared data; NULL on failure. */
static char *snapshot(void)
{
    char *copy = mmap(NULL, strata_image()->data.size, PROT_READ | PROT_WRITE,
                      MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (copy == MAP_FAILED) return NULL;
    if (!has_file() || !copy_from_file(copy)) copy_from_memory(copy);
    return copy;
}

static bool make_private(char *copy)
{
    const struct strata_image *image = strata_image();
    if (!copy) return false;
    for (int i = 0; i < image->segment_count; i++) {
        const struct strata_extent *pages = &image->segments[i].pages;
        if (image->segments[i].is_writable &&
            syscall(SYS_mremap, copy + offset_in_data(pages->base), pages->size, pages->size,
                    MREMAP_MAYMOVE | MREMAP_FIXED, pages->base) == -1)
            return false;
    }
    if (has_file()) close(shared_file);
    is_shared = false;
    return true;
}

int strata_shm_share_globals(struct strata_reason *why)
{
    if (has_file()) return shared_file;
    size_t size = strata_image()->data.size;
    int file = strata_shm_file_create(0, why);
    if (file < 0) return -1;
    if (!strata_shm_file_grow(file, size, why)) {
        close(file);
        return -1;
    }
    sigset_t signals;
    bool other_threads = strata_system_thread_count() > 1, moved = true;
    if (is_shared) {
        strata_freeze(other_threads, &signals);
        moved = make_private(snapshot());
        strata_thaw(&signals);
    }
    strata_freeze(other_threads, &signals);
    moved = moved && move_to_file(file);
    strata_thaw(&signals);
    if (!moved) {
        strata_refuse(why, "%s of global data cannot be moved to shared memory (%s); %s",
                      STRATA_SIZE(size), strerror(errno),
                      errno == EFAULT ? "protect no part of it before shmem_init"
                                      : "free some memory");
        close(file);
        return -1;
    }
    is_shared = fstat(file, &shared_identity) == 0;
    return shared_file = file;
}

/* The copy is taken before the fork, since the parent runs on while the child starts. */
static _Thread_local char *child_copy;

static void before_fork(void)
{
    child_copy = is_shared ? snapshot() : NULL;
}

static void in_parent(void)
{
    if (child_copy) munmap(child_copy, strata_image()->data.size);
}

static void in_child(void)
{
    if (!is_shared || make_private(child_copy)) return;
    strata_warn("fork",
                "the child cannot have its own copy of global data, and ends; free some memory");
    _exit(127);
}

/* Before main, the program has no threads to race with, no pages pinned by MPI, and little data to
 * copy. Its own fork handlers come later, so they run before the copy is taken, and in the child
 * after that is in place. A failure here is met again, and reported, by shmem_init. */
__attribute__((constructor)) static void on_load(void)
{
    struct strata_reason ignored;
    pthread_atfork(before_fork, in_parent, in_child);
    if (strata_launcher_is_present() && strata_system_thread_count() == 1)
        strata_shm_share_globals(&ignored);
}
