/* Holds the libfabric plug-in to transports/fabric.h, with two ports in one process.
 *
 *     ofi_contract PLUGIN SCENARIO
 *
 * The scenarios "describe", "describe-cluster" and "describe-hardware" open no port. They print
 * what the plug-in chose or why it refused. */
#include "transports/fabric.h"

#include <dlfcn.h>
#include <poll.h>
#include <signal.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define CHECK(condition)                                                                       \
    do {                                                                                       \
        if (!(condition)) {                                                                    \
            fprintf(stderr, "line %d: not true that %s %s\n", __LINE__, #condition, why.text); \
            _Exit(1);                                                                          \
        }                                                                                      \
    } while (0)
#define TEXT_OF(name) #name
#define TEXT(name) TEXT_OF(name)

/* Starts an operation, however often it is refused. */
#define START(task, call)                                         \
    do {                                                          \
        enum strata_fabric_status status;                         \
        (task)->is_done = false;                                  \
        while ((status = (call)) == STRATA_FABRIC_BUSY)           \
            progress();                                           \
        if (status == STRATA_FABRIC_DONE) (task)->is_done = true; \
    } while (0)

enum { TARGET_PE = 7, REGION_SIZE = 1 << 20, BURST = 200 };

struct task {
    struct strata_fabric_op op;
    bool is_done;
};

static const struct strata_fabric *fabric;
static struct strata_fabric_traits traits;
static struct strata_reason why;
static struct strata_fabric_port *target, *origin;
static struct strata_fabric_link *link_to_target;
static struct strata_fabric_memory *region_memory;
static struct strata_fabric_key *region_key;
static _Alignas(8) unsigned char region[REGION_SIZE], pattern[REGION_SIZE], fetched[REGION_SIZE];
static size_t messages, message_bytes;
static int failed_pe = -2;
static uint64_t deadline;

static void received(void *owner, const void *head, size_t head_size, const void *body,
                     size_t body_size)
{
    CHECK(owner == &target);
    CHECK(memcmp(head, pattern, head_size) == 0);
    CHECK(memcmp(body, pattern + head_size, body_size) == 0);
    messages++;
    message_bytes += head_size + body_size;
}

static void completed(void *owner, struct strata_fabric_op *op)
{
    struct task *task = (struct task *)op;
    CHECK(owner == &origin && !task->is_done);
    task->is_done = true;
}

static void failed(void *owner, int pe, const char *cause)
{
    printf("failed: PE %d: %s\n", pe, cause);
    CHECK(owner == &origin);
    failed_pe = pe;
}

static STRATA_PRINTF(1, 2) void debug(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    vprintf(format, arguments);
    va_end(arguments);
    putchar('\n');
}

/* The target is slow, so that what completes before it has arrived is caught. */
static void progress(void)
{
    static unsigned calls;
    CHECK(strata_now_ns() < deadline && failed_pe == -2);
    fabric->progress(origin);
    if (++calls % 8 == 0) fabric->progress(target);
}

static void finish(const struct task *task)
{
    while (!task->is_done)
        progress();
}

static void flush(void)
{
    struct task task;
    START(&task, fabric->flush(origin, &task.op));
    finish(&task);
}

static struct strata_fabric_remote at(size_t offset)
{
    return (struct strata_fabric_remote){link_to_target, region_key, offset};
}

static struct strata_fabric_buffer plain(void *data, size_t size)
{
    return (struct strata_fabric_buffer){data, size, NULL};
}

static void send_pattern(struct task *task, size_t head_size, size_t body_size,
                         struct strata_fabric_memory *memory)
{
    struct strata_fabric_buffer head = {pattern, head_size, memory};
    struct strata_fabric_buffer body = {body_size ? pattern + head_size : NULL, body_size, memory};
    START(task, fabric->send(link_to_target, head, body, &task->op));
}

/* Each burst is more than the buffers at either end can hold. */
static void test_messages(struct strata_fabric_memory *memory)
{
    static const size_t sizes[] = {0, 1, 40, 192, 193, 960, 961, 20000, STRATA_FABRIC_BODY_LIMIT};
    static struct task tasks[BURST];
    for (size_t s = 0; s < STRATA_COUNT(sizes); s++) {
        size_t bytes = messages = message_bytes = 0;
        for (size_t i = 0; i < BURST; i++) {
            size_t head_size = i % 2 ? STRATA_FABRIC_HEAD_LIMIT : 8;
            send_pattern(&tasks[i], head_size, sizes[s], memory);
            bytes += head_size + sizes[s];
        }
        for (size_t i = 0; i < BURST; i++)
            finish(&tasks[i]);
        while (messages < BURST)
            progress();
        CHECK(messages == BURST && message_bytes == bytes);
    }
}

static void test_transfers(struct strata_fabric_memory *memory)
{
    const size_t sizes[] = {1, 8, 1025, 70000,
                            strata_min(traits.largest_transfer, REGION_SIZE - 8)};
    for (size_t s = 0; s < STRATA_COUNT(sizes); s++) {
        size_t size = sizes[s];
        memset(region, 0, sizeof(region));
        memset(fetched, 0, sizeof(fetched));
        struct task task;
        START(&task,
              fabric->put(at(3), (struct strata_fabric_buffer){pattern, size, memory}, &task.op));
        flush();
        CHECK(memcmp(region + 3, pattern, size) == 0 && region[2] == 0 && region[3 + size] == 0);
        finish(&task);
        START(&task, fabric->get(at(3), plain(fetched, size), &task.op));
        finish(&task);
        CHECK(memcmp(fetched, pattern, size) == 0 && fetched[size] == 0);
    }
}

static void test_order(void)
{
    static struct task puts[BURST], flushes[BURST];
    memset(region, 0, sizeof(region));
    for (size_t i = 0; i < BURST; i++) {
        START(&puts[i], fabric->put(at(i), plain(pattern + i, 1), &puts[i].op));
        START(&flushes[i], fabric->flush(origin, &flushes[i].op));
    }
    for (size_t i = 0; i < BURST; i++) {
        finish(&flushes[i]);
        CHECK(memcmp(region, pattern, i + 1) == 0);
    }

    for (size_t i = 0; i + 1 < BURST; i += 2) {
        START(&puts[i], fabric->put(at(0), plain(pattern + i, 1), &puts[i].op));
        if (!fabric->fence(origin)) flush();
        START(&puts[i + 1], fabric->put(at(0), plain(pattern + i + 1, 1), &puts[i + 1].op));
        flush();
        CHECK(region[0] == pattern[i + 1]);
    }
}

static void test_atomic(enum strata_atomic_op kind, unsigned width, bool fetching)
{
    const uint64_t mask = UINT64_MAX >> (64 - 8 * width);
    const uint64_t old = UINT64_C(0x8123456789abcdef) & mask;
    const uint64_t operand = UINT64_C(0xf0f0ff00f00ff0f1) & mask;
    const uint64_t results[] = {
        [STRATA_FETCH] = old,         [STRATA_SWAP] = operand,      [STRATA_COMPARE_SWAP] = operand,
        [STRATA_ADD] = old + operand, [STRATA_AND] = old & operand, [STRATA_OR] = old | operand,
        [STRATA_XOR] = old ^ operand};
    const uint32_t narrow_old = old, narrow_result = results[kind];
    memset(region, 0x55, 24);
    memcpy(region + 8, width == 8 ? (const void *)&old : &narrow_old, width);

    uint64_t words[3] = {operand, old, 0};
    struct task task;
    START(&task,
          fabric->atomic(at(8), kind, width, fetching, plain(words, sizeof(words)), &task.op));
    flush();
    CHECK(memcmp(region + 8, width == 8 ? (const void *)&results[kind] : &narrow_result, width) ==
          0);
    CHECK(region[7] == 0x55 && region[8 + width] == 0x55);
    finish(&task);
    CHECK(!fetching || (words[2] & mask) == old);
}

static void test_atomics(void)
{
    for (unsigned kind = STRATA_FETCH; kind <= STRATA_XOR; kind++)
        for (unsigned form = 0; form < 4; form++)
            if (traits.atomics[form / 2][form % 2] & 1U << kind)
                test_atomic(kind, form / 2 ? 8 : 4, form % 2);
}

/* The target does nothing unless its descriptor says so. */
static void test_waking(void)
{
    int descriptor;
    while (fabric->progress(target) || !fabric->arm(target, &descriptor))
        CHECK(strata_now_ns() < deadline);
    if (descriptor < 0) return;
    struct task task;
    messages = 0;
    send_pattern(&task, 8, 0, NULL);
    struct pollfd waited = {.fd = descriptor, .events = POLLIN};
    while (messages == 0 && poll(&waited, 1, 1) == 0) {
        CHECK(strata_now_ns() < deadline);
        fabric->progress(origin);
    }
    while (messages == 0)
        progress();
    finish(&task);
}

static void test_keys(void)
{
    size_t size, earlier_size;
    const void *earlier = fabric->memory_key(region_memory, &earlier_size);
    struct strata_fabric_memory *again = fabric->memory_open(region, REGION_SIZE, true, &why);
    CHECK(again != NULL);
    const void *key = fabric->memory_key(again, &size);
    CHECK(size == earlier_size && memcmp(key, earlier, size) != 0);
    printf("key ");
    for (size_t i = 0; i < size; i++)
        printf("%02x", ((const unsigned char *)key)[i]);
    putchar('\n');
    CHECK(fabric->key_open(link_to_target, key, 3, &why) == NULL);
    fabric->memory_close(again);
}

static void test_bad_addresses(void)
{
    size_t size;
    const void *address = fabric->port_address(target, &size);
    CHECK(fabric->link_open(origin, address, 0, 1, &why) == NULL);
    CHECK(fabric->link_open(origin, address, size - 1, 1, &why) == NULL);
    CHECK(fabric->link_open(origin, pattern, size, 1, &why) == NULL);
    why.text[0] = '\0';
}

static void test_everything(void)
{
    struct strata_fabric_memory *memory = fabric->memory_open(pattern, REGION_SIZE, false, &why);
    CHECK(memory != NULL);
    test_messages(NULL);
    test_messages(memory);
    test_waking();
    test_transfers(NULL);
    test_transfers(memory);
    test_order();
    test_atomics();
    test_keys();
    test_bad_addresses();
    fabric->memory_close(memory);
}

/* More of them than the target has buffers, so that each buffer must be posted again. */
static void test_long_messages(void)
{
    struct task task;
    messages = message_bytes = 0;
    for (size_t i = 0; i < 40; i++) {
        send_pattern(&task, STRATA_FABRIC_HEAD_LIMIT, STRATA_FABRIC_BODY_LIMIT + 1 + 100 * i, NULL);
        finish(&task);
    }
    send_pattern(&task, 8, 100, NULL);
    finish(&task);
    while (messages == 0)
        progress();
    CHECK(message_bytes == 108);
}

static void test_closed_memory(void)
{
    static struct task put, flushed;
    fabric->memory_close(region_memory);
    region_memory = NULL;
    memset(region, 0, sizeof(region));
    START(&put, fabric->put(at(0), plain(pattern, 8), &put.op));
    START(&flushed, fabric->flush(origin, &flushed.op));
    while (failed_pe == -2)
        progress();
    CHECK(failed_pe == TARGET_PE && !put.is_done && !flushed.is_done && region[0] == 0);
    failed_pe = -2;
}

static void run_with_ports(void (*test)(void))
{
    size_t size;
    CHECK((target = fabric->port_open(&target, &why)) != NULL);
    CHECK((origin = fabric->port_open(&origin, &why)) != NULL);
    const void *address = fabric->port_address(target, &size);
    CHECK((link_to_target = fabric->link_open(origin, address, size, TARGET_PE, &why)) != NULL);
    CHECK((region_memory = fabric->memory_open(region, REGION_SIZE, true, &why)) != NULL);
    const void *key = fabric->memory_key(region_memory, &size);
    CHECK((region_key = fabric->key_open(link_to_target, key, size, &why)) != NULL);
    test();
    CHECK(failed_pe == -2);
    fabric->key_close(region_key);
    fabric->port_close(origin);
    if (region_memory != NULL) fabric->memory_close(region_memory);
    fabric->port_close(target);
}

static size_t count_variables(void)
{
    extern char **environ;
    size_t count = 0;
    while (environ[count] != NULL)
        count++;
    return count;
}

int main(int argc, char **argv)
{
    CHECK(argc == 3);
    const char *scenario = argv[2];
    setlinebuf(stdout);
    deadline = strata_now_ns() + 60 * STRATA_SECOND;
    for (size_t i = 0; i < REGION_SIZE; i++)
        pattern[i] = i % 251 + 1;
    size_t variables = count_variables();
    signal(SIGINT, SIG_IGN);

    void *plugin = dlopen(argv[1], RTLD_NOW);
    CHECK(plugin != NULL && (fabric = dlsym(plugin, TEXT(STRATA_FABRIC_SYMBOL))) != NULL);
    const struct strata_fabric_host host = {
        .is_one_machine = strcmp(scenario, "describe-cluster") != 0,
        .needs_hardware = strcmp(scenario, "describe-hardware") == 0,
        .may_offload = true,
        .pe_count = 8,
        .received = received,
        .completed = completed,
        .failed = failed,
        .debug = debug,
    };
    for (int round = 0; round < 2; round++) {
        if (!fabric->open(&host, &traits, &why)) {
            printf("refused: %s\n", why.text);
            printf("libfabric was %s\n",
                   dlopen("libfabric.so.1", RTLD_NOW | RTLD_NOLOAD) ? "loaded" : "not loaded");
            return 2;
        }
        printf("chose %s; hardware %d, atomics %#x\n", traits.description, traits.is_hardware,
               traits.atomics[1][1]);
        if (strcmp(scenario, "everything") == 0)
            run_with_ports(test_everything);
        else if (strcmp(scenario, "long-messages") == 0)
            run_with_ports(test_long_messages);
        else if (strcmp(scenario, "closed-memory") == 0)
            run_with_ports(test_closed_memory);
        else
            CHECK(strncmp(scenario, "describe", strlen("describe")) == 0);
        fabric->close();
    }
    CHECK(signal(SIGINT, SIG_DFL) == SIG_IGN && count_variables() == variables);
    return 0;
}
