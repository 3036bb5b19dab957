/* The device of a simulated card. */
#include "transports/fpga/simulated/simulator.h"

#include "base/wait.h"
#include "transports/fpga/simulated/backing.h"
#include "transports/fpga/simulated/groups.h"
#include "transports/fpga/simulated/packet.h"

#include <errno.h>
#include <poll.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

/* About as long as the simulator takes over a few doorbells. */
enum { FULL_RING_NAP_MS = 1 };

struct simulated {
    struct strata_fpga_device device;
    int socket;
    pthread_mutex_t call_lock;
    pthread_mutex_t doorbell_lock;
    struct strata_sim_doorbells *doorbells; /* NULL for an observer */
};

/* The simulator cleans up when this closes, so a child of the PE must not hold it open. */
static int attached_socket = -1;

static struct simulated *simulated(struct strata_fpga_device *device)
{
    return (struct simulated *)device;
}

/* `file` holds a descriptor to send, or -1, and receives the one that comes back. */
static int exchange(struct simulated *self, struct strata_sim_request request,
                    struct strata_sim_reply *reply, int *file)
{
    int sent = *file;
    *file = -1;
    memset(reply, 0, sizeof *reply);
    pthread_mutex_lock(&self->call_lock);
    bool answered = strata_packet_send(self->socket, &request, sizeof request, sent) &&
                    strata_packet_receive(self->socket, reply, sizeof *reply, file);
    pthread_mutex_unlock(&self->call_lock);
    if (sent >= 0) close(sent);
    return answered ? reply->error : ENODEV;
}

/* `result` receives the reply's content. */
static int call(struct strata_fpga_device *device, struct strata_sim_request request, void *result,
                size_t size)
{
    struct strata_sim_reply reply;
    int error = exchange(simulated(device), request, &reply, &(int){-1});
    if (result) memcpy(result, &reply.info, size);
    return error;
}

static struct strata_sim_request request_of(enum strata_sim_call kind, uint32_t number)
{
    return (struct strata_sim_request){.call = kind, .number = number};
}

/* Closes the file. NULL on failure, with errno set. */
static void *map_and_close(int file, size_t size)
{
    void *memory = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
    if (file >= 0) close(file);
    if (file < 0) errno = EMFILE; /* the kernel drops a descriptor for which there is no room */
    return memory == MAP_FAILED ? NULL : memory;
}

static void close_device(struct strata_fpga_device *device)
{
    struct simulated *self = simulated(device);
    if (self->doorbells) {
        call(device, request_of(STRATA_SIM_LEAVE, 0), NULL, 0);
        munmap(self->doorbells, sizeof *self->doorbells);
        attached_socket = -1;
    }
    if (self->socket >= 0) close(self->socket);
    free(self);
}

static int read_counters(struct strata_fpga_device *device, struct strata_fpga_counters *counters)
{
    return call(device, request_of(STRATA_SIM_READ_COUNTERS, 0), counters, sizeof *counters);
}

static int inspect_queue(struct strata_fpga_device *device, uint32_t index,
                         struct strata_nic_queue_report *report)
{
    return call(device, request_of(STRATA_SIM_INSPECT_QUEUE, index), report, sizeof *report);
}

static int inspect_channel(struct strata_fpga_device *device, uint32_t index,
                           struct strata_nic_channel_report *report)
{
    return call(device, request_of(STRATA_SIM_INSPECT_CHANNEL, index), report, sizeof *report);
}

static int join(struct strata_fpga_device *device, const struct strata_fpga_secret *secret)
{
    return call(device, (struct strata_sim_request){.call = STRATA_SIM_JOIN, .secret = *secret},
                NULL, 0);
}

static int reserve_channels(struct strata_fpga_device *device, uint32_t count,
                            struct strata_fpga_channels *channels)
{
    return call(device, request_of(STRATA_SIM_RESERVE_CHANNELS, count), channels, sizeof *channels);
}

static int open_channel(struct strata_fpga_device *device, uint32_t index,
                        const struct strata_fpga_peer *peer)
{
    struct strata_sim_request request = request_of(STRATA_SIM_OPEN_CHANNEL, index);
    request.peer = *peer;
    return call(device, request, NULL, 0);
}

static int close_channel(struct strata_fpga_device *device, uint32_t index)
{
    return call(device, request_of(STRATA_SIM_CLOSE_CHANNEL, index), NULL, 0);
}

static int register_memory(struct strata_fpga_device *device, void *base, size_t size,
                           unsigned rights, struct strata_fpga_memory *memory)
{
    struct strata_sim_request request = request_of(STRATA_SIM_REGISTER, rights);
    request.range.size = size;
    int file = strata_sim_open_backing(base, size, &request.range.file_offset);
    if (file < 0) return EFAULT;
    struct strata_sim_reply reply;
    int error = exchange(simulated(device), request, &reply, &file);
    *memory = reply.memory;
    return error;
}

static int deregister_memory(struct strata_fpga_device *device, uint32_t key)
{
    return call(device, request_of(STRATA_SIM_DEREGISTER, key), NULL, 0);
}

static int survey_memory(struct strata_fpga_device *device, struct strata_fpga_memory_use *use)
{
    return call(device, request_of(STRATA_SIM_SURVEY_MEMORY, 0), use, sizeof *use);
}

static int allocate_memory(struct strata_fpga_device *device, size_t size, unsigned rights,
                           struct strata_fpga_memory *memory)
{
    struct strata_sim_request request = request_of(STRATA_SIM_ALLOCATE_MEMORY, rights);
    request.range.size = size;
    return call(device, request, memory, sizeof *memory);
}

static int map_memory(struct strata_fpga_device *device, uint32_t key, void *address, size_t size)
{
    struct strata_sim_reply reply;
    int file = -1;
    int error = exchange(simulated(device), request_of(STRATA_SIM_MAP_MEMORY, key), &reply, &file);
    if (error != 0 || file < 0) return error != 0 ? error : EMFILE;
    if (mmap(address, size, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_FIXED | MAP_NORESERVE, file,
             0) == MAP_FAILED)
        error = errno;
    close(file);
    return error;
}

static size_t queue_bytes(uint32_t ring_order)
{
    return STRATA_NIC_PAGE_BYTES + ((size_t)STRATA_NIC_GRANULE_BYTES << ring_order);
}

static int open_queue(struct strata_fpga_device *device, uint32_t ring_order, unsigned flags,
                      struct strata_fpga_queue *queue)
{
    struct strata_sim_request request = request_of(STRATA_SIM_OPEN_QUEUE, ring_order);
    request.queue_flags = flags;
    struct strata_sim_reply reply;
    int file = -1;
    int error = exchange(simulated(device), request, &reply, &file);
    if (error != 0) return error;
    *queue = (struct strata_fpga_queue){.index = reply.number,
                                        .ring_order = ring_order,
                                        .memory = map_and_close(file, queue_bytes(ring_order))};
    if (queue->memory) return 0;
    call(device, request_of(STRATA_SIM_CLOSE_QUEUE, queue->index), NULL, 0);
    return EMFILE;
}

static void close_queue(struct strata_fpga_device *device, struct strata_fpga_queue *queue)
{
    call(device, request_of(STRATA_SIM_CLOSE_QUEUE, queue->index), NULL, 0);
    munmap(queue->memory, queue_bytes(queue->ring_order));
}

static bool has_hung_up(const struct simulated *self, int patience_ms)
{
    return poll(&(struct pollfd){self->socket, POLLRDHUP, 0}, 1, patience_ms) > 0;
}

/* As on a bus, a write to a card that is gone is lost. */
static void write_doorbell(struct simulated *self, struct strata_sim_write write, const void *data)
{
    struct strata_sim_doorbells *doorbells = self->doorbells;
    pthread_mutex_lock(&self->doorbell_lock);
    uint32_t written = doorbells->written;
    /* Pairs with the simulator's store, once it has copied a write. */
    while (written - __atomic_load_n(&doorbells->taken, __ATOMIC_ACQUIRE) == STRATA_SIM_WRITES)
        if (has_hung_up(self, FULL_RING_NAP_MS)) break;
    memcpy(write.data, data, write.size);
    doorbells->writes[written % STRATA_SIM_WRITES] = write;
    /* These pair with the simulator's store and load of the same two words, before it sleeps. */
    __atomic_store_n(&doorbells->written, written + 1, __ATOMIC_SEQ_CST);
    bool must_wake = __atomic_exchange_n(&doorbells->is_asleep, false, __ATOMIC_SEQ_CST);
    pthread_mutex_unlock(&self->doorbell_lock);

    if (!must_wake) return;
    const struct strata_sim_request wake = request_of(STRATA_SIM_WAKE, 0);
    strata_packet_send(self->socket, &wake, sizeof wake, -1);
}

static void ring(struct strata_fpga_device *device, const struct strata_fpga_queue *queue,
                 uint32_t offset, uint64_t value)
{
    write_doorbell(
        simulated(device),
        (struct strata_sim_write){.queue = queue->index, .offset = offset, .size = sizeof value},
        &value);
}

static void push(struct strata_fpga_device *device, const struct strata_fpga_queue *queue,
                 uint32_t offset, const void *line)
{
    write_doorbell(simulated(device),
                   (struct strata_sim_write){
                       .queue = queue->index, .offset = offset, .size = STRATA_NIC_LINE_BYTES},
                   line);
}

static int open_store_window(struct strata_fpga_device *device, struct strata_fpga_queue *queue)
{
    return call(device, request_of(STRATA_SIM_OPEN_STORE_WINDOW, queue->index), NULL, 0);
}

static void store(struct strata_fpga_device *device, const struct strata_fpga_queue *queue,
                  uint32_t offset, uint64_t value, size_t size)
{
    write_doorbell(
        simulated(device),
        (struct strata_sim_write){
            .queue = queue->index, .offset = offset, .size = (uint32_t)size, .is_store = true},
        &value);
}

int strata_sim_call(struct strata_fpga_device *device, struct strata_sim_request request,
                    void *result, size_t size)
{
    return call(device, request, result, size);
}

void strata_sim_write(struct strata_fpga_device *device, struct strata_sim_write write,
                      const void *data)
{
    write_doorbell(simulated(device), write, data);
}

/* The simulator turns an interrupt into a wake-up on the count itself. */
static int sleep_on_queue(struct strata_fpga_device *device, const struct strata_fpga_queue *queue,
                          uint32_t completed, uint64_t timeout_ns)
{
    struct strata_nic_status *status = (struct strata_nic_status *)queue->memory;
    if (__atomic_load_n(&status->error, __ATOMIC_RELAXED)) return 0;
    strata_futex_wait(&status->completed, completed, timeout_ns);
    bool is_quiet = __atomic_load_n(&status->completed, __ATOMIC_RELAXED) == completed;
    return is_quiet && has_hung_up(simulated(device), 0) ? ENODEV : 0;
}

static const struct strata_fpga_device_ops ops = {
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
    .survey_memory = survey_memory,
    .allocate_memory = allocate_memory,
    .map_memory = map_memory,
    .open_queue = open_queue,
    .close_queue = close_queue,
    .ring = ring,
    .push = push,
    .open_store_window = open_store_window,
    .store = store,
    .sleep = sleep_on_queue,
    .groups = &strata_sim_group_ops,
};

/* Anyone may take an abstract name, so the listener's user is checked before it learns the secret.
 */
static int connect_to(struct simulated *self, const char *name)
{
    struct sockaddr_un address;
    socklen_t length = strata_packet_address(name, &address);
    self->socket = socket(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0);
    if (self->socket < 0 ||
        TEMP_FAILURE_RETRY(connect(self->socket, (struct sockaddr *)&address, length)) != 0)
        return errno;
    return strata_packet_peer_is_own_user(self->socket) ? 0 : EACCES;
}

static struct simulated *open_device(const char *name, struct strata_sim_request request,
                                     int *cards, struct strata_reason *why)
{
    struct simulated *self = strata_allocate(1, sizeof *self);
    *self = (struct simulated){.device.ops = &ops,
                               .call_lock = PTHREAD_MUTEX_INITIALIZER,
                               .doorbell_lock = PTHREAD_MUTEX_INITIALIZER};
    struct strata_sim_reply reply = {0};
    int file = -1, error = connect_to(self, name);
    if (error == 0) error = exchange(self, request, &reply, &file);
    if (error == 0 && request.call == STRATA_SIM_ATTACH) {
        self->doorbells = map_and_close(file, sizeof *self->doorbells);
        if (!self->doorbells) error = errno;
    }
    if (error != 0) {
        strata_refuse(why,
                      "the simulator cannot be reached (%s); run the whole job as one user, in one "
                      "network namespace",
                      strerror(error));
        close_device(&self->device);
        return NULL;
    }
    self->device.info = reply.info;
    if (cards) *cards = (int)reply.number;
    return self;
}

static void detach_child(void)
{
    if (attached_socket >= 0) close(attached_socket);
    attached_socket = -1;
}

static void detach_children(void)
{
    pthread_atfork(NULL, NULL, detach_child);
}

struct strata_fpga_device *strata_sim_attach(const struct strata_sim_address *address, int card,
                                             struct strata_reason *why)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, detach_children);
    struct strata_sim_request request = request_of(STRATA_SIM_ATTACH, (uint32_t)card);
    request.secret = address->secret;
    struct simulated *self = open_device(address->name, request, NULL, why);
    if (!self) return NULL;
    attached_socket = self->socket;
    return &self->device;
}

struct strata_fpga_device *strata_sim_observe(const char *name, int card, int *cards,
                                              struct strata_reason *why)
{
    struct simulated *self =
        open_device(name, request_of(STRATA_SIM_OBSERVE, (uint32_t)card), cards, why);
    return self ? &self->device : NULL;
}
