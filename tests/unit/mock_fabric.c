/* Each port has a pool of started operations, of which progress finishes one at random. */
#include "tests/unit/mock_fabric.h"

#include "tests/unit/unit.h"
#include "transports/relay/wire.h"
#include "transports/shm/access.h"

#include <pthread.h>
#include <stdlib.h>

enum { POOL = 24, PORTS = 4, LARGEST_TRANSFER = 5000 };
enum kind { SEND, DELIVERY, PUT, GET, ATOMIC, FLUSH };

struct work {
    enum kind kind;
    struct strata_fabric_op *op;
    struct strata_fabric_buffer head, body;
    char *remote;
    struct strata_fabric_port *target;
    unsigned width;
    unsigned serial;
};

struct strata_fabric_port {
    void *owner;
    size_t count;
    struct work pool[4096];
};

struct strata_fabric_link {
    struct strata_fabric_port *from, *to;
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static const struct strata_fabric_host *host;
static struct strata_fabric_port ports[PORTS];
static struct strata_fabric_link links[PORTS][PORTS];
static size_t port_count;
static uint64_t seed;
static unsigned messages, serials;
static char last_message[STRATA_FABRIC_HEAD_LIMIT + STRATA_FABRIC_BODY_LIMIT];
static size_t last_size;

void mock_fabric_seed(uint64_t value)
{
    seed = value;
}

unsigned mock_fabric_messages(void)
{
    return __atomic_load_n(&messages, __ATOMIC_RELAXED);
}

static void deliver(struct strata_fabric_port *port, const void *message, size_t size)
{
    REQUIRE(port->count < STRATA_COUNT(port->pool));
    port->pool[port->count++] = (struct work){
        DELIVERY, .body = {memcpy(strata_allocate(size, 1), message, size), size, NULL}};
}

void mock_fabric_forge_next(void)
{
    pthread_mutex_lock(&lock);
    struct strata_wire_header header;
    memcpy(&header, last_message, sizeof header);
    header.cookie ^= 1;
    header.sequence++;
    memcpy(last_message, &header, sizeof header);
    deliver(&ports[0], last_message, last_size);
    pthread_mutex_unlock(&lock);
}

static enum strata_fabric_status start(struct strata_fabric_port *port, struct work work)
{
    pthread_mutex_lock(&lock);
    bool is_busy = port->count >= POOL || random_below(&seed, 4) == 0;
    work.serial = ++serials;
    if (!is_busy) port->pool[port->count++] = work;
    pthread_mutex_unlock(&lock);
    return is_busy ? STRATA_FABRIC_BUSY : STRATA_FABRIC_PENDING;
}

static bool must_wait(const struct strata_fabric_port *port, const struct work *work)
{
    for (size_t i = 0; work->kind == FLUSH && i < port->count; i++)
        if ((port->pool[i].kind == PUT || port->pool[i].kind == ATOMIC) &&
            port->pool[i].serial < work->serial)
            return true;
    return false;
}

static void perform(const struct work *work)
{
    uint64_t *words = work->body.data;
    if (work->kind == PUT) strata_shm_copy(work->remote, work->body.data, work->body.size);
    if (work->kind == GET) memcpy(work->body.data, work->remote, work->body.size);
    if (work->kind == ATOMIC)
        words[2] = strata_shm_compare_swap(
            work->remote,
            (struct strata_atomic){STRATA_COMPARE_SWAP, work->width, words[0], words[1]});
    if (work->kind != SEND) return;
    memcpy(last_message, work->head.data, work->head.size);
    memcpy(last_message + work->head.size, work->body.data, work->body.size);
    last_size = work->head.size + work->body.size;
    deliver(work->target, last_message, last_size);
    __atomic_add_fetch(&messages, 1, __ATOMIC_RELAXED);
}

static bool progress(struct strata_fabric_port *port)
{
    pthread_mutex_lock(&lock);
    struct work *chosen = port->count ? &port->pool[random_below(&seed, port->count)] : NULL,
                work = {0};
    bool happens = chosen && !must_wait(port, chosen);
    size_t split = random_below(&seed, 8) * 8;
    if (happens) {
        work = *chosen;
        *chosen = port->pool[--port->count];
        perform(&work);
    }
    pthread_mutex_unlock(&lock);
    if (happens && work.kind == DELIVERY) {
        split = strata_min(split, work.body.size);
        host->received(port->owner, work.body.data, split, (char *)work.body.data + split,
                       work.body.size - split);
        free(work.body.data);
    } else if (happens) {
        host->completed(port->owner, work.op);
    }
    return happens;
}

static bool open_fabric(const struct strata_fabric_host *given, struct strata_fabric_traits *traits,
                        struct strata_reason *why)
{
    (void)why;
    host = given;
    *traits = (struct strata_fabric_traits){
        .has_rma = true, .registers_local = true, .largest_transfer = LARGEST_TRANSFER};
    traits->atomics[0][true] = traits->atomics[1][true] = 1 << STRATA_COMPARE_SWAP;
    return true;
}

static void close_fabric(void)
{
    port_count = 0;
}

static struct strata_fabric_port *port_open(void *owner, struct strata_reason *why)
{
    (void)why;
    REQUIRE(port_count < PORTS);
    ports[port_count].owner = owner;
    return &ports[port_count++];
}

static void port_close(struct strata_fabric_port *port)
{
    for (; port->count > 0; port->count--)
        if (port->pool[port->count - 1].kind == DELIVERY)
            free(port->pool[port->count - 1].body.data);
}

static const void *port_address(struct strata_fabric_port *port, size_t *size)
{
    static const unsigned char numbers[PORTS] = {0, 1, 2, 3};
    *size = 1;
    return &numbers[port - ports];
}

static bool arm(struct strata_fabric_port *port, int *descriptor)
{
    (void)port;
    *descriptor = -1;
    return true;
}

static struct strata_fabric_link *link_open(struct strata_fabric_port *port, const void *address,
                                            size_t size, int pe, struct strata_reason *why)
{
    (void)size, (void)pe, (void)why;
    unsigned char number = *(const unsigned char *)address;
    links[port - ports][number] = (struct strata_fabric_link){port, &ports[number]};
    return &links[port - ports][number];
}

static enum strata_fabric_status send_message(struct strata_fabric_link *link,
                                              struct strata_fabric_buffer head,
                                              struct strata_fabric_buffer body,
                                              struct strata_fabric_op *op)
{
    REQUIRE(head.size <= STRATA_FABRIC_HEAD_LIMIT && body.size <= STRATA_FABRIC_BODY_LIMIT);
    return start(link->from, (struct work){SEND, op, head, body, .target = link->to});
}

/* A registration, and a key, is the memory's address. */
static struct strata_fabric_memory *memory_open(void *base, size_t size, bool is_target,
                                                struct strata_reason *why)
{
    (void)size, (void)is_target, (void)why;
    return memcpy(strata_allocate(1, sizeof base), (void *)&base, sizeof base);
}

static void memory_close(struct strata_fabric_memory *memory)
{
    free(memory);
}

static const void *memory_key(struct strata_fabric_memory *memory, size_t *size)
{
    *size = sizeof(void *);
    return memory;
}

static struct strata_fabric_key *key_open(struct strata_fabric_link *link, const void *key,
                                          size_t size, struct strata_reason *why)
{
    (void)link, (void)size, (void)why;
    return *(struct strata_fabric_key *const *)key;
}

static void key_close(struct strata_fabric_key *key)
{
    (void)key;
}

static enum strata_fabric_status start_remote(enum kind kind, struct strata_fabric_remote remote,
                                              struct strata_fabric_buffer local, unsigned width,
                                              struct strata_fabric_op *op)
{
    REQUIRE(local.size <= LARGEST_TRANSFER);
    return start(remote.link->from,
                 (struct work){kind, op, .body = local,
                               .remote = (char *)remote.key + remote.offset, .width = width});
}

static enum strata_fabric_status put(struct strata_fabric_remote remote,
                                     struct strata_fabric_buffer source,
                                     struct strata_fabric_op *op)
{
    return start_remote(PUT, remote, source, 0, op);
}

static enum strata_fabric_status get(struct strata_fabric_remote remote,
                                     struct strata_fabric_buffer dest, struct strata_fabric_op *op)
{
    return start_remote(GET, remote, dest, 0, op);
}

static enum strata_fabric_status atomic(struct strata_fabric_remote remote,
                                        enum strata_atomic_op kind, unsigned width, bool fetching,
                                        struct strata_fabric_buffer words,
                                        struct strata_fabric_op *op)
{
    REQUIRE(kind == STRATA_COMPARE_SWAP && fetching && words.memory);
    return start_remote(ATOMIC, remote, words, width, op);
}

static enum strata_fabric_status flush(struct strata_fabric_port *port, struct strata_fabric_op *op)
{
    return start(port, (struct work){FLUSH, .op = op});
}

static bool fence(struct strata_fabric_port *port)
{
    (void)port;
    return false;
}

const struct strata_fabric mock_fabric = {
    open_fabric, close_fabric, port_open,   port_close,   port_address, progress, arm,
    link_open,   send_message, memory_open, memory_close, memory_key,   key_open, key_close,
    put,         get,          atomic,      flush,        fence};
