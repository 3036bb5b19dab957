/* All of a PE's groups share one queue, which never carries a descriptor. Its status counts their
 * messages and takes their errors, and each group has a line of its first page for results. */
#include "transports/fpga/collectives.h"

#include "base/settings.h"
#include "transports/fpga/card.h"
#include "transports/fpga/device_groups.h"
#include "transports/fpga/failure.h"
#include "transports/fpga/group_plan.h"
#include "transports/fpga/queue.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

_Static_assert((int)STRATA_OFFLOAD_ELEMENTS <= STRATA_NIC_GROUP_ELEMENTS, "a round must fit");

struct strata_offload_group {
    struct strata_fpga_group granted;
    unsigned line;
    uint16_t round;
    unsigned steps_counted; /* of this round: those whose messages are in `shared.sent` */
    struct strata_fpga_plan plan;
    int pes[STRATA_NIC_GROUP_STEPS]; /* at the other end of each step */
};

static struct {
    pthread_mutex_t lock; /* for opening and closing */
    bool has_queue;
    struct fpga_queue queue;
    uint64_t lines_in_use;
    uint16_t sent; /* what `stored` is known to be on its way to */
} shared = {.lock = PTHREAD_MUTEX_INITIALIZER};

static const struct strata_fpga_group_ops *group_ops(void)
{
    return strata_fpga_card.device->ops->groups;
}

static struct strata_nic_group_result *result_of(const struct strata_offload_group *group)
{
    return (void *)(shared.queue.granted.memory + (size_t)group->line * STRATA_NIC_LINE_BYTES);
}

static bool refuse_for_lack(struct strata_reason *why)
{
    return strata_refuse(why, "%s offers no collectives", strata_fpga_card.device->info.name);
}

static bool take_group(struct strata_offload_group *group, struct strata_reason *why)
{
    if (!shared.has_queue) {
        if (!strata_fpga_queue_open(&shared.queue, STRATA_NIC_QUEUE_PACKET_ORDER, why))
            return false;
        shared.lines_in_use = 1; /* the status */
        shared.sent = 0;
        /* Pairs with the load in settle. */
        __atomic_store_n(&shared.has_queue, true, __ATOMIC_RELEASE);
    }
    int error = ENOSPC;
    if (shared.lines_in_use != UINT64_MAX) {
        group->line = (unsigned)__builtin_ctzll(~shared.lines_in_use);
        memset(result_of(group), 0, STRATA_NIC_LINE_BYTES);
        error = group_ops()->open(strata_fpga_card.device, &shared.queue.granted, group->line,
                                  &group->granted);
    }
    if (error == EOPNOTSUPP) return refuse_for_lack(why);
    if (error != 0) return strata_fpga_refuse(why, error, "groups", 0);
    shared.lines_in_use |= UINT64_C(1) << group->line;
    return true;
}

static bool may_open(int members, struct strata_reason *why)
{
    if (!strata_settings.fpga_collectives)
        return strata_refuse(why, "SHMEM_FPGA_COLLECTIVES is off");
    if (!group_ops() || !(strata_fpga_card.device->info.options & STRATA_NIC_OPTION_APPLICATION))
        return refuse_for_lack(why);
    return members <= STRATA_FPGA_MOST_MEMBERS ||
           strata_refuse(why, "a group joins at most %d nodes", STRATA_FPGA_MOST_MEMBERS);
}

static struct strata_offload_group *open_group(int members, uint32_t *key,
                                               struct strata_reason *why)
{
    if (!may_open(members, why)) return NULL;
    struct strata_offload_group *group = strata_allocate(1, sizeof *group);
    pthread_mutex_lock(&shared.lock);
    bool is_granted = take_group(group, why);
    pthread_mutex_unlock(&shared.lock);
    *key = group->granted.key;
    if (is_granted) return group;
    free(group);
    return NULL;
}

static void close_group(struct strata_offload_group *group)
{
    pthread_mutex_lock(&shared.lock);
    group_ops()->close(strata_fpga_card.device, &group->granted);
    shared.lines_in_use &= ~(UINT64_C(1) << group->line);
    pthread_mutex_unlock(&shared.lock);
    free(group);
}

void strata_fpga_collectives_close(void)
{
    if (shared.has_queue) strata_fpga_queue_close(&shared.queue);
    shared.has_queue = false;
}

static void write_page(const struct strata_offload_group *group, size_t offset, uint64_t value)
{
    group_ops()->write(strata_fpga_card.device, &group->granted, (uint32_t)offset, value);
}

static void connect_group(struct strata_offload_group *group,
                          const struct strata_offload_members *members)
{
    group->plan = strata_fpga_plan_group(members->count, members->own);
    for (unsigned i = 0; i < group->plan.count; i++) {
        const struct strata_fpga_planned_step *planned = &group->plan.steps[i];
        struct strata_nic_group_step step = {.action = planned->action, .box = planned->box};
        group->pes[i] = members->pe_of(members->context, planned->member);
        if (planned->action == STRATA_NIC_STEP_SEND) {
            step.channel = strata_fpga_channel_to(group->pes[i]);
            step.key = members->key_of(members->context, planned->member);
        }
        if (i == group->plan.count - 1) step.action |= STRATA_NIC_STEP_LAST;
        uint64_t word;
        memcpy(&word, &step, sizeof word);
        write_page(group, STRATA_NIC_GROUP_STEP + i * sizeof word, word);
    }
}

static unsigned reduction_of(const struct strata_offload_round *round)
{
    static const uint8_t reductions[][2] = {
        [STRATA_INTEGER_SUM] = {STRATA_NIC_REDUCE_SUM, STRATA_NIC_REDUCE_SUM},
        [STRATA_INTEGER_AND] = {STRATA_NIC_REDUCE_AND, STRATA_NIC_REDUCE_AND},
        [STRATA_INTEGER_OR] = {STRATA_NIC_REDUCE_OR, STRATA_NIC_REDUCE_OR},
        [STRATA_INTEGER_XOR] = {STRATA_NIC_REDUCE_XOR, STRATA_NIC_REDUCE_XOR},
        [STRATA_INTEGER_MIN] = {STRATA_NIC_REDUCE_MIN, STRATA_NIC_REDUCE_SIGNED_MIN},
        [STRATA_INTEGER_MAX] = {STRATA_NIC_REDUCE_MAX, STRATA_NIC_REDUCE_SIGNED_MAX},
    };
    return reductions[round->op][round->is_signed];
}

static void begin(struct strata_offload_group *group, const struct strata_offload_round *round)
{
    group->round++;
    group->steps_counted = 0;
    for (size_t i = 0; i < round->count; i++)
        write_page(group, STRATA_NIC_GROUP_ELEMENT + i * sizeof(uint64_t), round->elements[i]);
    write_page(group, STRATA_NIC_GROUP_START, reduction_of(round) | round->count << 8);
}

static void count_messages(struct strata_offload_group *group, unsigned steps_done)
{
    uint16_t sent = 0;
    for (; group->steps_counted < steps_done; group->steps_counted++)
        sent += group->plan.steps[group->steps_counted].action == STRATA_NIC_STEP_SEND;
    __atomic_add_fetch(&shared.sent, sent, __ATOMIC_RELAXED);
}

/* An error is fatal, unless the job is ending; then this returns false. */
static bool is_sound(void)
{
    struct strata_nic_status status = strata_fpga_queue_status(&shared.queue);
    if (status.error) strata_fpga_fail(status.error, status.error_channel);
    return !status.error;
}

static enum strata_offload_outcome test(struct strata_offload_group *group, uint64_t *elements)
{
    const struct strata_nic_group_result *result = result_of(group);
    /* Pairs with the bus, on which the round's number comes after the elements. */
    if (__atomic_load_n(&result->round, __ATOMIC_ACQUIRE) != group->round) {
        is_sound();
        return STRATA_OFFLOAD_UNDER_WAY;
    }
    memcpy(elements, result, STRATA_OFFLOAD_ELEMENTS * sizeof *elements);
    count_messages(group, group->plan.count);
    return result->mismatch ? STRATA_OFFLOAD_MISMATCHED : STRATA_OFFLOAD_DONE;
}

static int awaited_pe(struct strata_offload_group *group)
{
    struct strata_nic_group_report report;
    if (group_ops()->report(strata_fpga_card.device, &group->granted, &report) != 0)
        strata_fpga_fail_for_lost_card();
    if (!report.waits || report.round != group->round || report.step >= group->plan.count)
        return -1;
    count_messages(group, report.step);
    return group->pes[report.step];
}

static bool has_reached(uint16_t sent)
{
    const struct strata_nic_status *status = (const void *)shared.queue.granted.memory;
    return (int16_t)(__atomic_load_n(&status->stored, __ATOMIC_ACQUIRE) - sent) >= 0;
}

static void settle(void)
{
    if (!__atomic_load_n(&shared.has_queue, __ATOMIC_ACQUIRE)) return;
    struct strata_fpga_device *device = strata_fpga_card.device;
    struct strata_nic_queue_report report;
    uint16_t sent = __atomic_load_n(&shared.sent, __ATOMIC_RELAXED);
    struct strata_wait wait = {0};
    while (is_sound() && !has_reached(sent))
        if (strata_wait_step(&wait, NULL) &&
            device->ops->inspect_queue(device, shared.queue.granted.index, &report) == ENODEV)
            strata_fpga_fail_for_lost_card();
    is_sound();
}

const struct strata_offload_ops strata_fpga_collectives = {
    .open = open_group,
    .connect = connect_group,
    .close = close_group,
    .begin = begin,
    .test = test,
    .awaited_pe = awaited_pe,
    .settle = settle,
};
