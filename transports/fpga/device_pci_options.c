/* A PCIe card's own memory, its store windows and its groups. All three are mapped uncached. */
#include "transports/fpga/device_pci.h"

#include <string.h>
#include <sys/mman.h>

int strata_pci_survey_memory(struct strata_fpga_device *device, struct strata_fpga_memory_use *use)
{
    struct strata_ioctl_survey answer = {0};
    int error = strata_pci_ask(device, STRATA_IOCTL_SURVEY_MEMORY, &answer);
    *use = (struct strata_fpga_memory_use){answer.bytes, answer.free, answer.failed_reads,
                                           answer.lost_writes};
    return error;
}

int strata_pci_allocate_memory(struct strata_fpga_device *device, size_t size, unsigned rights,
                               struct strata_fpga_memory *memory)
{
    struct strata_ioctl_block request = {.size = size, .rights = rights};
    int error = strata_pci_ask(device, STRATA_IOCTL_ALLOCATE, &request);
    *memory = (struct strata_fpga_memory){0, request.key};
    return error;
}

int strata_pci_map_memory(struct strata_fpga_device *device, uint32_t key, void *address,
                          size_t size)
{
    return strata_pci_map(device, &address, size,
                          STRATA_BLOCK_MAP_OFFSET(key % device->info.regions));
}

/* No load passes a store on the bus, and the card takes all its BARs' accesses in order. The
 * doorbell page reads as zeros; its loads are weakly ordered, hence the fences. */
void strata_pci_await_stores(struct strata_fpga_device *device,
                             const struct strata_fpga_queue *queue)
{
    (void)device;
    strata_pci_order_accesses();
    (void)*(volatile uint64_t *)queue->doorbells;
    strata_pci_order_accesses();
}

int strata_pci_open_store_window(struct strata_fpga_device *device, struct strata_fpga_queue *queue)
{
    struct strata_ioctl_window request = {.queue = queue->index};
    int error = strata_pci_ask(device, STRATA_IOCTL_OPEN_WINDOW, &request);
    if (error != 0) return error;
    return strata_pci_map(device, &queue->store_window, STRATA_NIC_WINDOW_BYTES,
                          request.map_offset);
}

void strata_pci_store(struct strata_fpga_device *device, const struct strata_fpga_queue *queue,
                      uint32_t offset, uint64_t value, size_t size)
{
    (void)device;
    void *place = (char *)queue->store_window + offset;
    strata_pci_flush_stores();
    if (size == sizeof(uint64_t))
        *(volatile uint64_t *)place = value;
    else if (size == sizeof(uint32_t))
        *(volatile uint32_t *)place = (uint32_t)value;
    else if (size == sizeof(uint16_t))
        *(volatile uint16_t *)place = (uint16_t)value;
    else
        *(volatile uint8_t *)place = (uint8_t)value;
}

static int open_group(struct strata_fpga_device *device, const struct strata_fpga_queue *queue,
                      uint32_t line, struct strata_fpga_group *group)
{
    struct strata_ioctl_group request = {.queue = queue->index, .line = line};
    int error = strata_pci_ask(device, STRATA_IOCTL_OPEN_GROUP, &request);
    if (error != 0) return error;
    *group = (struct strata_fpga_group){request.index, request.key, NULL};
    error = strata_pci_map(device, &group->page, STRATA_NIC_PAGE_BYTES, request.map_offset);
    if (error != 0) strata_pci_ask(device, STRATA_IOCTL_CLOSE_GROUP, &request.index);
    return error;
}

static void close_group(struct strata_fpga_device *device, struct strata_fpga_group *group)
{
    munmap(group->page, STRATA_NIC_PAGE_BYTES);
    strata_pci_ask(device, STRATA_IOCTL_CLOSE_GROUP, &group->index);
}

static volatile uint64_t *word_of(const struct strata_fpga_group *group, uint32_t offset)
{
    return (volatile uint64_t *)group->page + offset / sizeof(uint64_t);
}

static void write_group(struct strata_fpga_device *device, const struct strata_fpga_group *group,
                        uint32_t offset, uint64_t value)
{
    (void)device;
    strata_pci_flush_stores();
    *word_of(group, offset) = value;
}

static int report_group(struct strata_fpga_device *device, const struct strata_fpga_group *group,
                        struct strata_nic_group_report *report)
{
    (void)device;
    uint64_t word = *word_of(group, STRATA_NIC_GROUP_REPORT);
    _Static_assert(sizeof word == sizeof *report, "a report is one load");
    memcpy(report, &word, sizeof word);
    return 0;
}

const struct strata_fpga_group_ops strata_pci_groups = {open_group, close_group, write_group,
                                                        report_group};
