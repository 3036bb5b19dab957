/* A card on the PCIe bus, through the kernel module's /dev/strata_nicN. */
#include "transports/fpga/device_pci.h"

#include <errno.h>
#include <fcntl.h>
#include <glob.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <unistd.h>

struct pci_device {
    struct strata_fpga_device device;
    int file;
};

static int file_of(const struct strata_fpga_device *device)
{
    return ((const struct pci_device *)device)->file;
}

/* device.h keeps ENOMEM for RLIMIT_MEMLOCK, which the kernel tells from its own shortage. */
int strata_pci_ask(const struct strata_fpga_device *device, unsigned long command, void *request)
{
    if (ioctl(file_of(device), command, request) == 0) return 0;
    if (errno == ENOMEM) return ENOBUFS;
    return errno == EDQUOT ? ENOMEM : errno;
}

int strata_pci_map(const struct strata_fpga_device *device, void **address, size_t size,
                   uint64_t offset)
{
    void *mapping = mmap(*address, size, PROT_READ | PROT_WRITE,
                         MAP_SHARED | (*address ? MAP_FIXED : 0), file_of(device), (off_t)offset);
    if (mapping == MAP_FAILED) return errno == ENOMEM ? ENOBUFS : errno;
    *address = mapping;
    return 0;
}

static void close_device(struct strata_fpga_device *device)
{
    /* A forked child may have the descriptor too. */
    strata_pci_ask(device, STRATA_IOCTL_LEAVE, NULL);
    close(file_of(device));
    free(device);
}

static int read_counters(struct strata_fpga_device *device, struct strata_fpga_counters *counters)
{
    struct strata_ioctl_counters answer = {0};
    int error = strata_pci_ask(device, STRATA_IOCTL_COUNTERS, &answer);
    counters->cycles = answer.cycles;
    memcpy(counters->values, answer.values, sizeof counters->values);
    return error;
}

static int inspect(struct strata_fpga_device *device, unsigned long command, uint32_t index,
                   void *report, size_t size)
{
    struct strata_ioctl_inspect request = {.index = index};
    int error = strata_pci_ask(device, command, &request);
    memcpy(report, request.report, size);
    return error;
}

static int inspect_queue(struct strata_fpga_device *device, uint32_t index,
                         struct strata_nic_queue_report *report)
{
    return inspect(device, STRATA_IOCTL_INSPECT_QUEUE, index, report, sizeof *report);
}

static int inspect_channel(struct strata_fpga_device *device, uint32_t index,
                           struct strata_nic_channel_report *report)
{
    return inspect(device, STRATA_IOCTL_INSPECT_CHANNEL, index, report, sizeof *report);
}

static int join(struct strata_fpga_device *device, const struct strata_fpga_secret *secret)
{
    struct strata_ioctl_join request;
    _Static_assert(sizeof request == sizeof *secret, "the kernel takes the whole secret");
    memcpy(&request, secret, sizeof request);
    return strata_pci_ask(device, STRATA_IOCTL_JOIN, &request);
}

/* The two calls that wait for others may be interrupted, before they have done anything. */
static int insist(struct strata_fpga_device *device, unsigned long command, void *request)
{
    int error;
    do
        error = strata_pci_ask(device, command, request);
    while (error == EINTR);
    return error;
}

static int reserve_channels(struct strata_fpga_device *device, uint32_t count,
                            struct strata_fpga_channels *channels)
{
    struct strata_ioctl_reserve request = {.count = count};
    int error = insist(device, STRATA_IOCTL_RESERVE_CHANNELS, &request);
    *channels = (struct strata_fpga_channels){request.first, request.first_qp};
    return error;
}

static int open_channel(struct strata_fpga_device *device, uint32_t index,
                        const struct strata_fpga_peer *peer)
{
    struct strata_ioctl_channel request = {
        .index = index,
        .peer_ip = peer->ip,
        .peer_qp = peer->qp,
        .send_psn = peer->send_psn,
        .receive_psn = peer->receive_psn,
        .flags = peer->flags,
    };
    return insist(device, STRATA_IOCTL_OPEN_CHANNEL, &request);
}

static int close_channel(struct strata_fpga_device *device, uint32_t index)
{
    return strata_pci_ask(device, STRATA_IOCTL_CLOSE_CHANNEL, &index);
}

static int register_memory(struct strata_fpga_device *device, void *base, size_t size,
                           unsigned rights, struct strata_fpga_memory *memory)
{
    struct strata_ioctl_region request = {.base = (uintptr_t)base, .size = size, .rights = rights};
    int error = strata_pci_ask(device, STRATA_IOCTL_REGISTER, &request);
    *memory = (struct strata_fpga_memory){request.address, request.key};
    return error;
}

static int deregister_memory(struct strata_fpga_device *device, uint32_t key)
{
    return strata_pci_ask(device, STRATA_IOCTL_DEREGISTER, &key);
}

static int open_queue(struct strata_fpga_device *device, uint32_t ring_order, unsigned flags,
                      struct strata_fpga_queue *queue)
{
    /* The plain call is all that a module without options knows. */
    struct strata_ioctl_flagged_queue flagged = {.queue.ring_order = ring_order, .flags = flags};
    struct strata_ioctl_queue *request = &flagged.queue;
    int error = strata_pci_ask(
        device, flags ? STRATA_IOCTL_OPEN_FLAGGED_QUEUE : STRATA_IOCTL_OPEN_QUEUE, &flagged);
    if (error != 0) return error == ENOTTY ? EINVAL : error;
    void *mapping = NULL;
    error = strata_pci_map(device, &mapping, request->map_bytes, request->map_offset);
    if (error != 0) {
        strata_pci_ask(device, STRATA_IOCTL_CLOSE_QUEUE, &request->index);
        return error;
    }
    *queue = (struct strata_fpga_queue){
        .index = request->index,
        .ring_order = ring_order,
        .memory = (char *)mapping + STRATA_NIC_PAGE_BYTES,
        .doorbells = mapping,
    };
    return 0;
}

static void close_queue(struct strata_fpga_device *device, struct strata_fpga_queue *queue)
{
    size_t ring_bytes = (size_t)STRATA_NIC_GRANULE_BYTES << queue->ring_order;
    if (queue->store_window) munmap(queue->store_window, STRATA_NIC_WINDOW_BYTES);
    munmap(queue->doorbells, (size_t)2 * STRATA_NIC_PAGE_BYTES + ring_bytes);
    strata_pci_ask(device, STRATA_IOCTL_CLOSE_QUEUE, &queue->index);
}

static volatile uint64_t *doorbell(const struct strata_fpga_queue *queue, uint32_t offset)
{
    return (volatile uint64_t *)queue->doorbells + offset / sizeof(uint64_t);
}

static void ring(struct strata_fpga_device *device, const struct strata_fpga_queue *queue,
                 uint32_t offset, uint64_t value)
{
    (void)device;
    strata_pci_flush_stores();
    *doorbell(queue, offset) = value;
    strata_pci_flush_stores();
}

static void push(struct strata_fpga_device *device, const struct strata_fpga_queue *queue,
                 uint32_t offset, const void *line)
{
    (void)device;
    uint64_t words[STRATA_NIC_LINE_BYTES / sizeof(uint64_t)];
    volatile uint64_t *target = doorbell(queue, offset);
    memcpy(words, line, sizeof words);
    strata_pci_flush_stores();
    for (size_t i = 0; i < STRATA_COUNT(words); i++)
        target[i] = words[i];
    strata_pci_flush_stores();
}

static int sleep_on(struct strata_fpga_device *device, const struct strata_fpga_queue *queue,
                    uint32_t completed, uint64_t timeout_ns)
{
    struct strata_ioctl_sleep request = {queue->index, completed, timeout_ns};
    return strata_pci_ask(device, STRATA_IOCTL_SLEEP, &request);
}

static const struct strata_fpga_device_ops pci_ops = {
    .close = close_device,
    .read_counters = read_counters,
    .inspect_queue = inspect_queue,
    .inspect_channel = inspect_channel,
    .join = join,
    .reserve_channels = reserve_channels,
    .open_channel = open_channel,
    .close_channel = close_channel,
    .register_memory = register_memory,
    .deregister_memory = deregister_memory,
    .open_queue = open_queue,
    .close_queue = close_queue,
    .ring = ring,
    .push = push,
    .sleep = sleep_on,
    .survey_memory = strata_pci_survey_memory,
    .allocate_memory = strata_pci_allocate_memory,
    .map_memory = strata_pci_map_memory,
    .await_stores = strata_pci_await_stores,
    .open_store_window = strata_pci_open_store_window,
    .store = strata_pci_store,
    .groups = &strata_pci_groups,
};

/* Returns how many cards there are. Unbinding one leaves a gap in the kernel's numbers. */
static int find_cards(int number, char *path, size_t size)
{
    glob_t found = {0};
    int count = glob("/dev/strata_nic[0-9]*", 0, NULL, &found) == 0 ? (int)found.gl_pathc : 0;
    if (number >= 0 && number < count) snprintf(path, size, "%s", found.gl_pathv[number]);
    globfree(&found);
    return count;
}

int strata_fpga_pci_count(void)
{
    return find_cards(-1, NULL, 0);
}

static bool describe(struct strata_fpga_device *device, struct strata_reason *why)
{
    struct strata_fpga_card_info *info = &device->info;
    struct strata_ioctl_info answer = {0};
    int error = strata_pci_ask(device, STRATA_IOCTL_INFO, &answer);
    if (error != 0)
        return strata_refuse(why, "%s does not answer (%s); see the kernel's log", info->name,
                             strerror(error));
    if (answer.abi_version != STRATA_NIC_ABI_VERSION)
        return strata_refuse(why,
                             "%s has version %u of the card's ABI, and this library version %d; "
                             "install the gateware, the module and the library from one release",
                             info->name, answer.abi_version, STRATA_NIC_ABI_VERSION);
    info->mac = answer.mac;
    info->ip = answer.ip;
    info->queues = answer.queues;
    info->channels = answer.channels;
    info->regions = answer.regions;
    info->state_bytes = answer.state_bytes;
    info->mtu_order = answer.mtu_order;
    info->tick_cycles = answer.tick_cycles;
    info->give_up_ticks = answer.give_up_ticks;
    struct strata_ioctl_options more = {0};
    if (answer.features & STRATA_FEATURE_OPTIONS)
        strata_pci_ask(device, STRATA_IOCTL_OPTIONS, &more);
    info->options = more.options;
    info->network = more.network;
    memcpy(info->ports, &more.ports, sizeof info->ports);
    return true;
}

static bool open_file(struct pci_device *pci, int number, struct strata_reason *why)
{
    char *path = pci->device.info.name;
    int count = find_cards(number, path, sizeof pci->device.info.name);
    if (number < 0 || number >= count)
        return strata_refuse(why,
                             "there is no card %d, as the machine has %d; see whether the "
                             "strata_nic module is loaded",
                             number, count);
    pci->file = open(path, O_RDWR | O_CLOEXEC);
    if (pci->file < 0)
        return strata_refuse(why, "%s cannot be opened (%s); %s", path, strerror(errno),
                             errno == EACCES ? "have 90-strata-nic.rules installed for udev"
                                             : "see the kernel's log");
    if (describe(&pci->device, why)) return true;
    close(pci->file);
    return false;
}

struct strata_fpga_device *strata_fpga_pci_open(int number, struct strata_reason *why)
{
    struct pci_device *pci = strata_allocate(1, sizeof *pci);
    pci->device.ops = &pci_ops;
    if (open_file(pci, number, why)) return &pci->device;
    free(pci);
    return NULL;
}
