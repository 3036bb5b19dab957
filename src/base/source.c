/* Finds the file that holds an address, and asks each reader in turn. */
#include "base/source.h"

#include "base/source_readers.h"

#include <errno.h>
#include <limits.h>
#include <link.h>
#include <pthread.h>
#include <search.h>
#include <stdlib.h>
#include <unistd.h>

struct answer {
    const void *return_address;
    struct strata_source source;
};

static char program[32];
static pthread_mutex_t readers_lock = PTHREAD_MUTEX_INITIALIZER;

static int find_object(struct dl_phdr_info *info, size_t size, void *argument)
{
    (void)size;
    struct strata_code *code = argument;
    for (int i = 0; i < info->dlpi_phnum; i++) {
        const ElfW(Phdr) *segment = &info->dlpi_phdr[i];
        if (segment->p_type == PT_LOAD &&
            code->address - info->dlpi_addr - segment->p_vaddr < segment->p_memsz) {
            *code = (struct strata_code){info->dlpi_name[0] ? info->dlpi_name : program,
                                         code->address - info->dlpi_addr};
            return 1;
        }
    }
    return 0;
}

/* This path leads to the running program even if that has been rebuilt since. */
static void name_program(void)
{
    snprintf(program, sizeof program, "/proc/%d/exe", (int)getpid());
}

struct strata_code strata_code_of(const void *return_address)
{
    static pthread_once_t naming = PTHREAD_ONCE_INIT;
    pthread_once(&naming, name_program);
    /* The return address itself may belong to the next line. */
    struct strata_code code = {NULL, (uintptr_t)return_address - 1};
    dl_iterate_phdr(find_object, &code);
    return code;
}

static void name_by_offset(struct strata_code code, struct strata_source *source)
{
    char target[PATH_MAX] = "";
    bool is_program = strncmp(code.object, "/proc/", strlen("/proc/")) == 0 &&
                      readlink(code.object, target, sizeof target - 1) > 0;
    snprintf(source->text, sizeof source->text, "%.74s+0x%lx",
             strata_base_name(is_program ? target : code.object), (unsigned long)code.address);
}

struct strata_source strata_source_in(struct strata_code code)
{
    struct strata_source source;
    pthread_mutex_lock(&readers_lock);
    if (!code.object)
        snprintf(source.text, sizeof source.text, "0x%lx", (unsigned long)code.address);
    else if (!strata_source_by_libdw(code.object, code.address, &source) &&
             !strata_source_by_addr2line(code.object, code.address, &source))
        name_by_offset(code, &source);
    pthread_mutex_unlock(&readers_lock);
    return source;
}

size_t strata_source_inliners(struct strata_code code, struct strata_source *sources, size_t limit)
{
    if (!code.object || limit == 0) return 0;
    pthread_mutex_lock(&readers_lock);
    size_t count = strata_source_inliners_by_libdw(code.object, code.address, sources, limit);
    pthread_mutex_unlock(&readers_lock);
    return count;
}

static int by_address(const void *left, const void *right)
{
    uintptr_t a = (uintptr_t)((const struct answer *)left)->return_address;
    uintptr_t b = (uintptr_t)((const struct answer *)right)->return_address;
    return (a > b) - (a < b);
}

struct strata_source strata_source_of(const void *return_address)
{
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    static void *answers;
    int saved_errno = errno;
    struct answer answer = {.return_address = return_address};
    pthread_mutex_lock(&lock);
    struct answer **known = tfind(&answer, &answers, by_address);
    answer.source = known ? (*known)->source : strata_source_in(strata_code_of(return_address));
    /* Fatal errors come here, so a lack of memory must not be one. */
    struct answer *kept = known ? NULL : malloc(sizeof *kept);
    if (kept) *kept = answer;
    if (kept && !tsearch(kept, &answers, by_address)) free(kept);
    pthread_mutex_unlock(&lock);
    errno = saved_errno;
    return answer.source;
}
