/* Who may reach card memory, windows and groups, and what is left of them when they are gone. */
#include "card.h"
#include "cases.h"

#include <setjmp.h>
#include <signal.h>

static sigjmp_buf before_access;

static void on_bus_error(int signal)
{
    siglongjmp(before_access, signal);
}

static bool can_read(const volatile uint64_t *word)
{
    signal(SIGBUS, on_bus_error);
    if (sigsetjmp(before_access, 1)) return false;
    (void)*word;
    return true;
}

static volatile uint64_t *map(const struct job *job, uint64_t offset, size_t size)
{
    void *mapping = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED, job->file, (off_t)offset);
    CHECK(mapping != MAP_FAILED);
    return mapping;
}

static uint32_t allocate_page(const struct job *job)
{
    struct strata_ioctl_block block = {.size = PAGE, .rights = ALL_RIGHTS};
    CHECK(ioctl(job->file, STRATA_IOCTL_ALLOCATE, &block) == 0);
    return block.key;
}

static volatile uint64_t *map_block(const struct job *job, uint32_t key)
{
    return map(job, STRATA_BLOCK_MAP_OFFSET(key % job->info.regions), 2 * PAGE);
}

static uint64_t free_bytes(const struct job *job)
{
    struct strata_ioctl_survey survey = {0};
    CHECK(ioctl(job->file, STRATA_IOCTL_SURVEY_MEMORY, &survey) == 0);
    return survey.free;
}

static void card_memory(void)
{
    struct job owner = start_looped_job(1), member = start_job(1), stranger = start_job(2);
    uint64_t room = free_bytes(&owner);
    struct strata_ioctl_block too_much = {.size = room + PAGE, .rights = ALL_RIGHTS};
    FAILS(ioctl(owner.file, STRATA_IOCTL_ALLOCATE, &too_much), EDQUOT);
    FAILS(ioctl(owner.file, STRATA_IOCTL_ALLOCATE, &(struct strata_ioctl_block){.size = 1}),
          EINVAL);
    FAILS(ioctl(owner.file, STRATA_IOCTL_ALLOCATE, &(struct strata_ioctl_block){.size = PAGE}),
          EINVAL);

    uint32_t key = allocate_page(&owner);
    volatile uint64_t *own = map_block(&owner, key), *shared = map_block(&member, key);
    own[1] = 40;
    CHECK(fetch_atomic(&owner, STRATA_NIC_ATOMIC_ADD, (struct place){8, key}, 2, 0) == 40);
    CHECK(shared[0] == 0 && shared[1] == 42 && free_bytes(&owner) == room - PAGE);
    CHECK(!can_read(&own[PAGE / 8]) && !can_read(map_block(&stranger, key)));

    CHECK(ioctl(owner.file, STRATA_IOCTL_LEAVE) == 0 && free_bytes(&member) == room);
    volatile uint64_t *next = map_block(&stranger, allocate_page(&stranger));
    CHECK(next[1] == 0 && !can_read(own) && !can_read(shared));
}

static volatile uint64_t *open_window(const struct job *job)
{
    struct strata_ioctl_window window = {.queue = job->queue.index};
    CHECK(ioctl(job->file, STRATA_IOCTL_OPEN_WINDOW, &window) == 0);
    FAILS(ioctl(job->file, STRATA_IOCTL_OPEN_WINDOW, &window), EBUSY);
    return map(job, window.map_offset, STRATA_NIC_WINDOW_BYTES);
}

static void windows(void)
{
    struct job first = start_looped_job(1), second = start_looped_job(2);
    struct strata_ioctl_window others = {.queue = first.queue.index};
    FAILS(ioctl(second.file, STRATA_IOCTL_OPEN_WINDOW, &others), ENOENT);
    volatile uint64_t *lost = open_window(&first);
    lost[STRATA_NIC_WINDOW_AIMS / 8] = 0;
    CHECK(lost[0] == UINT64_MAX);
    CHECK(ioctl(first.file, STRATA_IOCTL_CLOSE_QUEUE, &first.queue.index) == 0);

    volatile uint64_t *window = open_window(&second), *memory = (uint64_t *)allocate(PAGE);
    struct place place = register_memory(&second, (void *)memory, PAGE, ALL_RIGHTS);
    CHECK(place.address < STRATA_NIC_WINDOW_PANE_BYTES);
    window[STRATA_NIC_WINDOW_AIMS / 8] = (uint64_t)place.key << 32 | second.channel.first;
    lost[place.address / 8] = 1;
    window[place.address / 8 + 1] = 2;
    while (second.status->stored == 0)
        usleep(1000);
    CHECK(second.status->stored == 1 && memory[0] == 0 && memory[1] == 2);
}

static void groups(void)
{
    struct job first = start_job(1), second = start_job(2);
    struct strata_ioctl_group group = {.queue = first.queue.index};
    FAILS(ioctl(first.file, STRATA_IOCTL_OPEN_GROUP, &group), EINVAL);
    group.line = PAGE / STRATA_NIC_LINE_BYTES;
    FAILS(ioctl(first.file, STRATA_IOCTL_OPEN_GROUP, &group), EINVAL);
    group.line = 1;
    FAILS(ioctl(second.file, STRATA_IOCTL_OPEN_GROUP, &group), ENOENT);
    CHECK(ioctl(first.file, STRATA_IOCTL_OPEN_GROUP, &group) == 0);
    FAILS(ioctl(second.file, STRATA_IOCTL_CLOSE_GROUP, &group.index), ENOENT);
    CHECK(!can_read(map(&second, group.map_offset, PAGE)));
    CHECK(can_read(map(&first, group.map_offset, PAGE)));

    CHECK(ioctl(first.file, STRATA_IOCTL_CLOSE_QUEUE, &first.queue.index) == 0);
    FAILS(ioctl(first.file, STRATA_IOCTL_CLOSE_GROUP, &group.index), ENOENT);
    FAILS(ioctl(first.file, STRATA_IOCTL_DEREGISTER, &group.key), ENOENT);
}

static void flags(void)
{
    struct job job = start_job(1);
    struct strata_ioctl_flagged_queue queue = {.queue.ring_order = RING_ORDER, .flags = 8};
    FAILS(ioctl(job.file, STRATA_IOCTL_OPEN_FLAGGED_QUEUE, &queue), EINVAL);
    struct strata_ioctl_channel lone_twin = {.index = job.channel.first,
                                             .peer_ip = job.info.ip,
                                             .peer_qp = job.channel.first_qp,
                                             .flags = STRATA_NIC_CHANNEL_TWIN};
    FAILS(ioctl(job.file, STRATA_IOCTL_OPEN_CHANNEL, &lone_twin), EINVAL);
    struct strata_ioctl_reserve twins = {.count = 2};
    CHECK(ioctl(job.file, STRATA_IOCTL_RESERVE_CHANNELS, &twins) == 0 && twins.first % 2 == 0);
}

int main(int count, char **command)
{
    (void)count;
    return run_case(command, (const struct test_case *[]){CASE(card_memory), CASE(windows),
                                                          CASE(groups), CASE(flags), NULL});
}
