/* Drives the user-space driver's queues between two simulated cards, with no job round them.
 *
 * A line of input is a trial: a queue's flags, the `op` of two descriptors, and the second one's
 * channel. The first goes on channel 0, whose far end is not yet open; 1 is its twin, and 2 is
 * unrelated. A line of output says what had happened meanwhile, and what once 0 had opened.
 *
 * A target orders twins only if both are open. So where the second descriptor takes the twin, the
 * first is lost for good instead, on its way to an address that nobody has. */
#include "base/settings.h"
#include "transports/fpga/card.h"
#include "transports/fpga/queue.h"
#include "transports/fpga/simulated/simulator.h"
#include "transports/shm/files.h"

#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

#define NOBODY UINT64_C(0x020000000001)

enum { NEAR, FAR, TWIN = 1, CHANNELS = 4, FIRST_PSN = 100, OPERATION_BITS = 0x1f };
/* Several round trips. */
enum { PATIENCE_CYCLES = 1500 };

static struct strata_fpga_device *cards[2];
static struct strata_fpga_channels channels[2];
static struct strata_fpga_memory memory;
static volatile uint64_t *words; /* on the far card's host */

static void insist(int error, const char *what)
{
    if (error != 0) strata_fatal(NULL, "%s: %s", what, strerror(error));
}

static void set_up(void)
{
    struct strata_reason why;
    struct strata_sim_address address;
    if (!strata_settings_read(&why) || !strata_sim_start(2, &address, &why))
        strata_fatal(NULL, "%s", why.text);
    for (int end = NEAR; end <= FAR; end++) {
        cards[end] = strata_sim_attach(&address, end, &why);
        if (!cards[end]) strata_fatal(NULL, "%s", why.text);
        insist(cards[end]->ops->join(cards[end], &address.secret), "joining");
    }
    strata_fpga_card =
        (struct strata_fpga_card){.device = cards[NEAR],
                                  .is_simulated = true,
                                  .nodes = strata_allocate(1, sizeof *strata_fpga_card.nodes)};

    int file = strata_shm_file_create(0, &why);
    if (file < 0 || !strata_shm_file_grow(file, STRATA_NIC_PAGE_BYTES, &why))
        strata_fatal(NULL, "%s", why.text);
    void *page = mmap(NULL, STRATA_NIC_PAGE_BYTES, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
    insist(cards[FAR]->ops->register_memory(cards[FAR], page, STRATA_NIC_PAGE_BYTES,
                                            STRATA_NIC_RIGHT_REMOTE_READ |
                                                STRATA_NIC_RIGHT_REMOTE_WRITE |
                                                STRATA_NIC_RIGHT_REMOTE_ATOMIC,
                                            &memory),
           "registering");
    words = page;
}

static void open_channel(int end, uint32_t channel, bool is_astray)
{
    const struct strata_fpga_peer peer = {.mac = is_astray ? NOBODY : cards[1 - end]->info.mac,
                                          .ip = cards[1 - end]->info.ip,
                                          .qp = channels[1 - end].first_qp + channel,
                                          .send_psn = FIRST_PSN,
                                          .receive_psn = FIRST_PSN,
                                          .flags = STRATA_NIC_CHANNEL_VENDOR_OPCODES |
                                                   STRATA_NIC_CHANNEL_EXTENDED_OPCODES |
                                                   (channel < 2 ? STRATA_NIC_CHANNEL_TWIN : 0)};
    insist(cards[end]->ops->open_channel(cards[end], channels[end].first + channel, &peer),
           "opening a channel");
}

static void open_channels(bool is_first_lost)
{
    for (int end = NEAR; end <= FAR; end++)
        insist(cards[end]->ops->reserve_channels(cards[end], CHANNELS, &channels[end]),
               "reserving");
    for (uint32_t channel = 0; channel <= 2; channel++) {
        open_channel(NEAR, channel, channel == 0 && is_first_lost);
        if (channel != 0 || is_first_lost) open_channel(FAR, channel, false);
    }
}

/* A put or an addition makes its word 1. Anything but a put has a receipt. */
static void post(struct fpga_queue *queue, unsigned op, unsigned channel, unsigned word)
{
    struct fpga_request request = {.head = {.op = (uint8_t)op,
                                            .detail = (uint8_t)(1 + word),
                                            .channel = (uint16_t)(channels[NEAR].first + channel),
                                            .key = memory.key,
                                            .address = memory.address + word * sizeof *words},
                                   .operands = {.operand = 1}};
    if ((op & OPERATION_BITS) == STRATA_NIC_OP_PUT_INLINE) request.head.detail = sizeof *words;
    if ((op & OPERATION_BITS) == STRATA_NIC_OP_GET_SMALL)
        request.transfer = (struct strata_nic_transfer){.length = sizeof *words};
    strata_fpga_queue_post(queue, &(union fpga_descriptor){.requests = {request}}, sizeof request);
}

/* Each reading takes the cards some cycles. */
static struct strata_fpga_counters counters(void)
{
    struct strata_fpga_counters read;
    insist(cards[NEAR]->ops->read_counters(cards[NEAR], &read), "reading counters");
    return read;
}

static void let_time_pass(void)
{
    for (uint64_t start = counters().cycles; counters().cycles - start < PATIENCE_CYCLES;)
        continue;
}

static void try(unsigned flags, unsigned first, unsigned second, unsigned channel)
{
    struct strata_reason why;
    struct fpga_queue queue;
    if (!strata_fpga_queue_open(&queue, flags, &why)) strata_fatal(NULL, "%s", why.text);
    open_channels(channel == TWIN);
    words[0] = words[1] = 0;
    uint64_t sent = counters().values[STRATA_NIC_COUNTER_REQUESTS_SENT];

    pthread_mutex_lock(&queue.lock);
    post(&queue, first, 0, 0);
    post(&queue, second, channel, 1);
    let_time_pass();
    printf("sent=%d overtook=%d completed=%d",
           (int)(counters().values[STRATA_NIC_COUNTER_REQUESTS_SENT] - sent), (int)words[1],
           (int)strata_fpga_queue_status(&queue).completed);

    if (channel != TWIN) {
        open_channel(FAR, 0, false);
        strata_fpga_queue_drain(&queue);
    }
    if ((flags & STRATA_NIC_QUEUE_UNRELIABLE) == STRATA_NIC_QUEUE_UNRELIABLE) let_time_pass();
    printf(" first=%d second=%d\n", (int)words[0], (int)words[1]);
    pthread_mutex_unlock(&queue.lock);
    strata_fpga_queue_close(&queue);
    for (uint32_t i = 0; i <= 2; i++)
        insist(cards[NEAR]->ops->close_channel(cards[NEAR], channels[NEAR].first + i), "closing");
    let_time_pass();
}

static unsigned next_number(char **text)
{
    return (unsigned)strtoul(*text, text, 10);
}

int main(void)
{
    set_up();
    for (char line[80]; fgets(line, sizeof line, stdin);) {
        char *rest = line;
        unsigned flags = next_number(&rest), first = next_number(&rest),
                 second = next_number(&rest);
        try(flags, first, second, next_number(&rest));
    }
    return 0;
}
