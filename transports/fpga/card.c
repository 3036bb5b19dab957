/* Registers memory, and explains what the device refuses. */
#include "transports/fpga/card.h"

#include "base/text.h"

#include <errno.h>
#include <string.h>
#include <sys/random.h>
#include <sys/resource.h>

struct strata_fpga_card strata_fpga_card;

static size_t registered_bytes;

void strata_fpga_fill_randomly(void *bytes, size_t size)
{
    if (getrandom(bytes, size, 0) != (ssize_t)size)
        strata_fatal("shmem_init", "getrandom failed (%s); allow it", strerror(errno));
}

static bool refuse_pinning(struct strata_reason *why, size_t size)
{
    struct rlimit limit;
    size_t pinned = __atomic_load_n(&registered_bytes, __ATOMIC_RELAXED) + size;
    /* Page tables count too, and the last mebibyte is for queues. */
    size_t needed =
        strata_align_up(pinned + pinned / (STRATA_NIC_PAGE_BYTES / sizeof(uint64_t)), STRATA_MIB) +
        STRATA_MIB;
    if (getrlimit(RLIMIT_MEMLOCK, &limit) != 0 || limit.rlim_cur == RLIM_INFINITY)
        return strata_refuse(why,
                             "%s cannot be pinned for the card although RLIMIT_MEMLOCK is "
                             "unlimited; free some memory, or ask for less",
                             STRATA_SIZE(size));
    return strata_refuse(why,
                         "%s cannot be pinned for the card: RLIMIT_MEMLOCK is %s, and each PE "
                         "needs %s; raise ulimit -l, or ask for less",
                         STRATA_SIZE(size), STRATA_SIZE(limit.rlim_cur), STRATA_SIZE(needed));
}

bool strata_fpga_refuse(struct strata_reason *why, int error, const char *what, size_t size)
{
    const char *name = strata_fpga_card.device->info.name;
    switch (error) {
    case ENOMEM:
        return refuse_pinning(why, size);
    case ENOSPC:
        return strata_refuse(
            why, "%s has too few %s left; use fewer, or run fewer PEs on each node", name, what);
    case EFAULT:
        return strata_refuse(why,
                             "%s cannot reach %s of this kind of memory; choose another kind, or "
                             "another transport",
                             name, STRATA_SIZE(size));
    case EXDEV:
        return strata_refuse(why, "the memory is on a NUMA node that was onlined as movable, and "
                                  "pinning would move it off its tier; online the node with daxctl "
                                  "reconfigure-device --no-movable, or choose another transport");
    case E2BIG:
        return strata_refuse(why, "%s is in too many pieces for a page table of %s; use huge pages",
                             STRATA_SIZE(size), name);
    case ENOBUFS:
        return strata_refuse(why, "the kernel has no memory left for %s; free some", what);
    case ENETDOWN:
        return strata_refuse(
            why, "the network interface of %s is down or has no IPv4 address; see ip address",
            name);
    default:
        return strata_refuse(why, "%s grants no %s (%s); check it with oshnic", name, what,
                             strerror(error));
    }
}

bool strata_fpga_register(void *base, size_t size, unsigned rights,
                          struct strata_fpga_memory *memory, struct strata_reason *why)
{
    struct strata_fpga_device *device = strata_fpga_card.device;
    int error = device->ops->register_memory(device, base, size, rights, memory);
    if (error != 0) return strata_fpga_refuse(why, error, "memory regions", size);
    __atomic_add_fetch(&registered_bytes, size, __ATOMIC_RELAXED);
    return true;
}

void strata_fpga_deregister(const struct strata_fpga_memory *memory, size_t size)
{
    struct strata_fpga_device *device = strata_fpga_card.device;
    int error = device->ops->deregister_memory(device, memory->key);
    /* The memory is about to be used for something else. */
    if (error != 0 && error != ENODEV)
        strata_fatal(NULL, "%s will not give memory back (%s); check it with oshnic",
                     device->info.name, strerror(error));
    __atomic_sub_fetch(&registered_bytes, size, __ATOMIC_RELAXED);
}
