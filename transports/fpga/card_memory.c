/* Asks the device for card memory, and explains what it refuses. */
#include "transports/fpga/card_memory.h"

#include "base/settings.h"
#include "base/system.h"
#include "base/text.h"
#include "transports/fpga/card.h"
#include "transports/fpga/simulated/hiding.h"
#include "transports/fpga/simulated/protocol.h"

#include <errno.h>
#include <limits.h>
#include <string.h>

static bool refuse_absence(const char *card, struct strata_reason *why)
{
    return strata_refuse(
        why, "%s has no NIC memory, or a driver that does not offer it; choose another kind", card);
}

static bool survey(struct strata_fpga_device *device, struct strata_fpga_memory_use *use,
                   struct strata_reason *why)
{
    if (!(device->info.options & STRATA_NIC_OPTION_CARD_MEMORY))
        return refuse_absence(device->info.name, why);
#ifndef __x86_64__
    /* Elsewhere an uncached mapping faults on the unaligned accesses of memmove and memset. */
    if (!strata_fpga_card.is_simulated)
        return strata_refuse(why, "NIC memory needs an x86-64 host; choose another kind");
#endif
    int error = device->ops->survey_memory(device, use);
    return error == 0 || strata_refuse(why, "%s does not answer (%s); check it with oshnic",
                                       device->info.name, strerror(error));
}

bool strata_fpga_memory_available(size_t *bytes, struct strata_reason *why)
{
    struct strata_fpga_memory_use use = {0};
    bool exists = survey(strata_fpga_card.device, &use, why);
    *bytes = exists ? use.free : 0;
    return exists;
}

static size_t whole_pages(size_t size)
{
    return strata_align_up(size, strata_system_page_size());
}

bool strata_fpga_memory_map(uint64_t key, void *address, size_t size, struct strata_reason *why)
{
    struct strata_fpga_device *device = strata_fpga_card.device;
    int error = device->ops->map_memory(device, (uint32_t)key, address, whole_pages(size));
    if (error == 0) __atomic_store_n(&strata_fpga_card.has_mapped_memory, true, __ATOMIC_RELAXED);
    return error == 0 || strata_refuse(why,
                                       "%s of NIC memory cannot be mapped (%s); raise ulimit -n or "
                                       "vm.max_map_count",
                                       STRATA_SIZE(size), strerror(error));
}

bool strata_fpga_memory_take(void *base, size_t size, unsigned rights,
                             struct strata_fpga_memory *memory, struct strata_reason *why)
{
    struct strata_fpga_device *device = strata_fpga_card.device;
    int error = device->ops->allocate_memory(device, whole_pages(size), rights, memory);
    if (error == ENOMEM)
        return strata_refuse(why, "%s has no %s of NIC memory free in one piece; ask for less",
                             device->info.name, STRATA_SIZE(size));
    if (error != 0) return strata_fpga_refuse(why, error, "memory regions", size);
    if (strata_fpga_memory_map(memory->key, base, size, why)) return true;
    strata_fpga_deregister(memory, 0);
    return false;
}

static void foresee_simulated(struct strata_fpga_memory_outlook *outlook)
{
    struct strata_sim_hiding hiding;
    if (!strata_sim_read_hiding(strata_settings.fpga_without, INT_MAX, &hiding, &outlook->absence))
        return;
    if (hiding.options & STRATA_NIC_OPTION_CARD_MEMORY)
        refuse_absence("a simulated card", &outlook->absence);
    else
        outlook->use.bytes = outlook->use.free = STRATA_SIM_MEMORY_BYTES;
}

struct strata_fpga_memory_outlook strata_fpga_memory_outlook(void)
{
    struct strata_fpga_memory_outlook outlook = {0};
    struct strata_fpga_device *device = strata_fpga_card.device;
    if (!device && strata_fpga_pci_count() == 0) {
        foresee_simulated(&outlook);
        return outlook;
    }
    if (!device) device = strata_fpga_pci_open(0, &outlook.absence);
    if (!device) return outlook;
    memcpy(outlook.card, device->info.name, sizeof outlook.card);
    if (!survey(device, &outlook.use, &outlook.absence)) outlook.use.bytes = outlook.use.free = 0;
    if (device != strata_fpga_card.device) device->ops->close(device);
    return outlook;
}
