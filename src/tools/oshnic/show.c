/* Only open queues and channels are listed, and of those only the user's own. */
#include "tools/oshnic/show.h"

#include "base/text.h"

#include <errno.h>
#include <inttypes.h>
#include <stdio.h>

enum { PSN_MASK = 0xffffff };

#define NAME(code, name, meaning) [code] = (name),
static const char *const error_names[] = {STRATA_NIC_EACH_ERROR(NAME)};

static const char *error_name(unsigned error)
{
    return error < STRATA_COUNT(error_names) ? error_names[error] : "unknown";
}

struct flag {
    unsigned bit;
    const char *name;
};

#define OPTION(bit, name, meaning) {(bit), (name)},
static const struct flag options[] = {STRATA_NIC_EACH_OPTION(OPTION){0}};
static const struct flag network_flags[] = {{STRATA_NIC_NETWORK_ECN, "ECN"},
                                            {STRATA_NIC_NETWORK_SEND_PAUSES, "sends pauses"},
                                            {STRATA_NIC_NETWORK_OBEY_PAUSES, "obeys pauses"},
                                            {0}};
static const struct flag channel_flags[] = {
    {STRATA_NIC_CHANNEL_TWIN, "twin"}, {STRATA_NIC_CHANNEL_FAILOVER, "failover"}, {0}};

/* Ends the line. */
static void show_flags(const struct flag *flags, unsigned value, const char *if_none)
{
    const char *separator = "";
    for (; flags->bit != 0; flags++) {
        if (!(value & flags->bit)) continue;
        printf("%s%s", separator, flags->name);
        separator = ", ";
    }
    puts(*separator ? "" : if_none);
}

static const char *port_state(unsigned state)
{
    if (!(state & STRATA_NIC_PORT_UP)) return "down";
    if (state & STRATA_NIC_PORT_STUCK) return "stuck";
    return state & STRATA_NIC_PORT_PAUSED ? "paused" : "up";
}

static void show_options(const struct strata_fpga_card_info *info)
{
    fputs("  options    ", stdout);
    show_flags(options, info->options, "none");
    if (info->options & STRATA_NIC_OPTION_TWO_PORTS)
        printf("  ports      0 is %s, 1 is %s\n", port_state(info->ports[0]),
               port_state(info->ports[1]));
    fputs("  congestion ", stdout);
    show_flags(network_flags, info->network, "no control");
}

struct ip_text {
    char text[16];
};

static struct ip_text ip_text(uint32_t ip)
{
    struct ip_text dotted;
    snprintf(dotted.text, sizeof dotted.text, "%u.%u.%u.%u", ip >> 24, ip >> 16 & 0xff,
             ip >> 8 & 0xff, ip & 0xff);
    return dotted;
}

static void show_configuration(const struct strata_fpga_card_info *info, uint64_t cycles)
{
    fputs("  addresses  ", stdout);
    for (int shift = 40; shift >= 0; shift -= 8)
        printf("%02x%s", (unsigned)(info->mac >> shift & 0xff), shift > 0 ? ":" : "");
    printf(", %s\n", ip_text(info->ip).text);
    printf("  tables     %u queues, %u channels, %u regions; %s of queue and channel state\n",
           info->queues, info->channels, info->regions, STRATA_SIZE(info->state_bytes));
    show_options(info);
    printf("  MTU        %u\n", 1U << info->mtu_order);
    printf("  timer      a tick is %u cycles; ", info->tick_cycles);
    if (info->give_up_ticks != 0)
        printf("a channel fails after %u silent ticks\n", info->give_up_ticks);
    else
        puts("a channel never gives up");
    printf("  clock      %" PRIu64 " cycles\n", cycles);
}

static int show_memory(struct strata_fpga_device *device)
{
    struct strata_fpga_memory_use use;
    if (!(device->info.options & STRATA_NIC_OPTION_CARD_MEMORY)) return 0;
    int error = device->ops->survey_memory(device, &use);
    if (error == 0)
        printf("  memory     %s, of which %s is in use; %" PRIu64 " failed reads, %" PRIu64
               " lost writes\n",
               STRATA_SIZE(use.bytes), STRATA_SIZE(use.bytes - use.free), use.failed_reads,
               use.lost_writes);
    return error;
}

static void show_others(unsigned own, unsigned others, const char *what)
{
    if (others > 0)
        printf("  %s of other users: %u\n", what, others);
    else if (own == 0)
        printf("  no %s are open\n", what);
}

static int show_queues(struct strata_fpga_device *device)
{
    unsigned own = 0, others = 0;
    for (uint32_t index = 0; index < device->info.queues; index++) {
        struct strata_nic_queue_report queue;
        int error = device->ops->inspect_queue(device, index, &queue);
        others += error == EPERM;
        if (error != 0 && error != EPERM) return error;
        if (error != 0 || queue.ring_order == 0) continue;
        if (own++ == 0) puts("    queue  domain  granules   tail  consumed   completed  error");
        printf("  %7u  %6u  %8u  %5u  %8u  %10u  %s\n", index, queue.domain, 1U << queue.ring_order,
               queue.tail, queue.consumed, queue.completed, error_name(queue.error));
    }
    show_others(own, others, "queues");
    return 0;
}

static int show_channels(struct strata_fpga_device *device)
{
    unsigned own = 0, others = 0;
    for (uint32_t index = 0; index < device->info.channels; index++) {
        struct strata_nic_channel_report channel;
        int error = device->ops->inspect_channel(device, index, &channel);
        others += error == EPERM;
        if (error != 0 && error != EPERM) return error;
        if (error != 0 || !(channel.flags & STRATA_NIC_CHANNEL_OPEN)) continue;
        if (own++ == 0)
            puts("  channel  domain  peer              peer QP  send PSN  outstanding  receive PSN"
                 "  port  error             flags");
        const char *port = channel.flags & STRATA_NIC_CHANNEL_SECOND_PORT ? "1" : "0";
        bool loops_back = channel.flags & STRATA_NIC_CHANNEL_LOOPBACK;
        printf("  %7u  %6u  %-15s  %8u  %8u  %11u  %11u  %4s  %-16s  ", index, channel.domain,
               loops_back ? "loopback" : ip_text(channel.peer_ip).text, channel.peer_qp,
               channel.send_psn, (channel.send_psn - channel.oldest_psn) & PSN_MASK,
               channel.receive_psn, loops_back ? "-" : port, error_name(channel.error));
        show_flags(channel_flags, channel.flags, "-");
    }
    show_others(own, others, "channels");
    return 0;
}

int strata_nic_show(struct strata_fpga_device *device, unsigned sections,
                    struct strata_fpga_counters *counters)
{
    int error = device->ops->read_counters(device, counters);
    if (error != 0 || sections == STRATA_SHOW_COUNTERS) return error;
    printf("%s\n", device->info.name);
    if (sections & STRATA_SHOW_CONFIGURATION) show_configuration(&device->info, counters->cycles);
    if (sections & STRATA_SHOW_CONFIGURATION) error = show_memory(device);
    if (error == 0 && (sections & STRATA_SHOW_QUEUES)) error = show_queues(device);
    if (error == 0 && (sections & STRATA_SHOW_CHANNELS)) error = show_channels(device);
    return error;
}
