/* Creates, opens and grows memfds. */
#include "transports/shm/files.h"

#include "base/text.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/memfd.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

int strata_shm_file_create(size_t huge_page_size, struct strata_reason *why)
{
    unsigned flags = huge_page_size == 0
                         ? MFD_ALLOW_SEALING
                         : MFD_HUGETLB | (unsigned)__builtin_ctzl(huge_page_size) << MFD_HUGE_SHIFT;
    int file = memfd_create("strata", MFD_CLOEXEC | flags);
    if (file < 0) {
        strata_refuse(why, "memfd_create failed (%s); allow it, or raise ulimit -n",
                      strerror(errno));
        return -1;
    }
    fchmod(file, S_IRUSR | S_IWUSR);
    if (huge_page_size == 0) fcntl(file, F_ADD_SEALS, F_SEAL_SHRINK);
    return file;
}

int strata_shm_file_open(int pid, int file, struct strata_reason *why)
{
    char path[64];
    snprintf(path, sizeof path, "/proc/%d/fd/%d", pid, file);
    int opened = open(path, O_RDWR | O_CLOEXEC);
    if (opened < 0)
        strata_refuse(why,
                      "the shared memory at %s cannot be opened (%s); run a machine's PEs as one "
                      "user in one container, from a readable program that is not setuid",
                      path, strerror(errno));
    return opened;
}

bool strata_shm_file_grow(int file, uint64_t size, struct strata_reason *why)
{
    struct rlimit limit;
    if (getrlimit(RLIMIT_FSIZE, &limit) == 0 && size > limit.rlim_cur)
        return strata_refuse(why,
                             "the limit on file size is below the %s of sparse shared memory that "
                             "this node needs; run ulimit -f unlimited",
                             STRATA_SIZE(size));
    /* The seal refuses with EPERM when another team has already grown the file further. */
    if (ftruncate(file, (off_t)size) != 0 && errno != EPERM)
        return strata_refuse(why, "shared memory cannot grow to %s (%s); ask for less",
                             STRATA_SIZE(size), strerror(errno));
    return true;
}
