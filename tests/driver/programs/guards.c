/* What the module must refuse. The argument is the address of the other guest's card. */
#include "card.h"
#include "cases.h"

#include <arpa/inet.h>
#include <signal.h>
#include <sys/resource.h>
#include <sys/wait.h>

static uint32_t other_card(void)
{
    return ntohl(inet_addr(arguments[0]));
}

static int status_of(pid_t child)
{
    int status = -1;
    CHECK(waitpid(child, &status, 0) == child);
    return status;
}

static void wrong_calls(int file)
{
    struct strata_ioctl_counters room = {0};
    FAILS(ioctl(file, _IO(STRATA_IOCTL_TYPE, 99)), ENOTTY);
    FAILS(ioctl(file, TIOCGWINSZ, &room), ENOTTY);
    FAILS(ioctl(file, _IOR(STRATA_IOCTL_TYPE, 0, char), &room), ENOTTY);
    FAILS(ioctl(file, _IOWR(STRATA_IOCTL_TYPE, 8, char[8000]), &room), ENOTTY);
    FAILS(ioctl(file, STRATA_IOCTL_INFO, NULL), EFAULT);
    FAILS(ioctl(file, STRATA_IOCTL_JOIN, -PAGE), EFAULT);
    FAILS(read(file, &room, 1), EINVAL);
    FAILS(ioctl(file, STRATA_IOCTL_INSPECT_QUEUE, &(struct strata_ioctl_inspect){.index = -1}),
          EINVAL);
    FAILS(ioctl(file, STRATA_IOCTL_INSPECT_CHANNEL, &(struct strata_ioctl_inspect){.reserved = 1}),
          EINVAL);

    FAILS(ioctl(file, STRATA_IOCTL_OPEN_QUEUE, &(struct strata_ioctl_queue){.ring_order = 8}),
          ENOTCONN);
    FAILS(ioctl(file, STRATA_IOCTL_RESERVE_CHANNELS, &(struct strata_ioctl_reserve){.count = 1}),
          ENOTCONN);
    FAILS(ioctl(file, STRATA_IOCTL_CLOSE_CHANNEL, &(uint32_t){0}), ENOTCONN);
    FAILS(try_register(file, &room, 1, ALL_RIGHTS), ENOTCONN);
}

static void wrong_sizes(const struct job *job)
{
    int file = job->file;
    FAILS(ioctl(file, STRATA_IOCTL_JOIN, &(struct strata_ioctl_join){{2}}), EISCONN);
    FAILS(ioctl(file, STRATA_IOCTL_OPEN_QUEUE, &(struct strata_ioctl_queue){.ring_order = 1}),
          EINVAL);
    FAILS(ioctl(file, STRATA_IOCTL_OPEN_QUEUE, &(struct strata_ioctl_queue){.ring_order = 264}),
          EINVAL);
    FAILS(ioctl(file, STRATA_IOCTL_RESERVE_CHANNELS, &(struct strata_ioctl_reserve){0}), EINVAL);
    FAILS(ioctl(file, STRATA_IOCTL_RESERVE_CHANNELS,
                &(struct strata_ioctl_reserve){.count = job->info.channels}),
          ENOSPC);
    FAILS(ioctl(file, STRATA_IOCTL_CLOSE_QUEUE, &(uint32_t){-1}), ENOENT);
    FAILS(ioctl(file, STRATA_IOCTL_CLOSE_CHANNEL, &(uint32_t){-1}), ENOENT);
    FAILS(ioctl(file, STRATA_IOCTL_SLEEP, &(struct strata_ioctl_sleep){.index = -1}), ENOENT);

    off_t offset = (off_t)job->queue.map_offset;
    FAILS((intptr_t)mmap(NULL, PAGE, PROT_WRITE, MAP_PRIVATE, file, offset), EINVAL);
    FAILS((intptr_t)mmap(NULL, job->queue.map_bytes + 1, PROT_READ, MAP_SHARED, file, offset),
          EINVAL);
}

static void wrong_memory(const struct job *job)
{
    long before = pinned_kilobytes();
    char *memory = allocate(300 * PAGE);
    CHECK(munmap(memory + 299 * PAGE, PAGE) == 0 && mprotect(memory, PAGE, PROT_READ) == 0);
    FAILS(try_register(job->file, memory + PAGE, 0, ALL_RIGHTS), EINVAL);
    FAILS(try_register(job->file, memory + PAGE, 1, 0), EINVAL);
    FAILS(try_register(job->file, memory + PAGE, 1, ALL_RIGHTS + 1), EINVAL);
    FAILS(try_register(job->file, memory + PAGE, SIZE_MAX, ALL_RIGHTS), EFAULT);
    FAILS(try_register(job->file, memory + PAGE, 299 * PAGE, ALL_RIGHTS), EFAULT);
    FAILS(try_register(job->file, memory, 1, STRATA_NIC_RIGHT_REMOTE_ATOMIC), EFAULT);
    FAILS(try_register(job->file, NULL, 1, STRATA_NIC_RIGHT_LOCAL_READ), EFAULT);
    FAILS(try_register(job->file, job->mapping, 1, ALL_RIGHTS), EFAULT);
    CHECK(pinned_kilobytes() == before);

    struct place place = register_memory(job, memory + PAGE, 1, ALL_RIGHTS);
    FAILS(ioctl(job->file, STRATA_IOCTL_DEREGISTER, &(uint32_t){place.key ^ 1U << 31}), ENOENT);
    CHECK(ioctl(job->file, STRATA_IOCTL_DEREGISTER, &place.key) == 0);
    FAILS(ioctl(job->file, STRATA_IOCTL_DEREGISTER, &place.key), ENOENT);
}

static void wrong_peers(const struct job *job)
{
    const uint32_t unfit[] = {0,
                              INADDR_LOOPBACK,
                              INADDR_BROADCAST,
                              INADDR_ALLHOSTS_GROUP,
                              job->info.ip | 0xff,
                              job->info.ip + 0x640000 /* no route */};
    for (size_t i = 0; i < sizeof unfit / sizeof *unfit; i++)
        FAILS(open_channel(job, unfit[i], 5000, 0), EHOSTUNREACH);
    FAILS(open_channel(job, other_card(), 1, 0), EINVAL);
    FAILS(open_channel(job, other_card(), 1 << 24, 0), EINVAL);
    FAILS(open_channel(job, other_card(), 5000, 1 << 24), EINVAL);
    struct strata_ioctl_channel forced = {job->channel.first, other_card(), 5000,
                                          .flags = STRATA_NIC_CHANNEL_LOOPBACK};
    FAILS(ioctl(job->file, STRATA_IOCTL_OPEN_CHANNEL, &forced), EINVAL);

    CHECK(open_channel(job, other_card(), 5000, 0) == 0);
    FAILS(open_channel(job, other_card(), 5001, 0), EBUSY);
    CHECK(ioctl(job->file, STRATA_IOCTL_CLOSE_CHANNEL, &job->channel.first) == 0);
    FAILS(open_channel(job, other_card(), 5001, 0), EBUSY);
}

static void longer_structures(void)
{
    struct {
        struct strata_ioctl_info info;
        uint64_t more;
    } answer = {.more = 1};
    int file = open_card();
    CHECK(ioctl(file, _IOR(STRATA_IOCTL_TYPE, _IOC_NR(STRATA_IOCTL_INFO), answer), &answer) == 0);
    CHECK(answer.info.abi_version == STRATA_NIC_ABI_VERSION && answer.more == 0);

    uint8_t request[24] = {[23] = 1};
    const unsigned long join = _IOW(STRATA_IOCTL_TYPE, _IOC_NR(STRATA_IOCTL_JOIN), request);
    FAILS(ioctl(file, join, request), E2BIG);
    request[23] = 0;
    CHECK(ioctl(file, join, request) == 0);
}

static void bad_ioctls(void)
{
    wrong_calls(open_card());
    longer_structures();
    struct job job = start_job(1);
    wrong_sizes(&job);
    wrong_memory(&job);
    wrong_peers(&job);
}

static void check_that_it_works(struct job *job)
{
    char *memory = allocate(PAGE);
    struct place place = register_memory(job, memory, PAGE, ALL_RIGHTS);
    memory[0] = 'x';
    post_transfer(job, STRATA_NIC_OP_PUT, place, after(place, 100), 1);
    CHECK(finish(job) == 0 && memory[100] == 'x');
}

/* Most words are small, so that some calls succeed. None of the addresses has a route. */
static void random_ioctls(void)
{
    const unsigned long commands[] = {
        STRATA_IOCTL_INSPECT_QUEUE,    STRATA_IOCTL_INSPECT_CHANNEL,
        STRATA_IOCTL_RESERVE_CHANNELS, STRATA_IOCTL_OPEN_CHANNEL,
        STRATA_IOCTL_CLOSE_CHANNEL,    STRATA_IOCTL_REGISTER,
        STRATA_IOCTL_DEREGISTER,       STRATA_IOCTL_OPEN_QUEUE,
        STRATA_IOCTL_CLOSE_QUEUE,      STRATA_IOCTL_OPEN_FLAGGED_QUEUE,
        STRATA_IOCTL_ALLOCATE,         STRATA_IOCTL_OPEN_WINDOW,
        STRATA_IOCTL_OPEN_GROUP,       STRATA_IOCTL_CLOSE_GROUP};
    struct job bystander = start_looped_job(1), job = start_job(2);
    unsigned seed = 1, granted = 0;
    for (int call = 0; call < 1000; call++) {
        uint32_t words[32];
        for (size_t i = 0; i < sizeof words / sizeof *words; i++)
            words[i] = rand_r(&seed) % 3 ? (uint32_t)rand_r(&seed) % 12 : ~0U << rand_r(&seed) % 32;
        granted +=
            ioctl(job.file, commands[call % (sizeof commands / sizeof *commands)], words) == 0;
    }
    CHECK(granted > 50 && granted < 500);
    check_that_it_works(&bystander);
}

static void reach_for_parents_queue(const struct job *parent)
{
    FAILS(msync(parent->mapping, PAGE, MS_ASYNC), ENOMEM);
    FAILS((intptr_t)map_queue(parent->file, &parent->queue), EPERM);
    FAILS(ioctl(parent->file, STRATA_IOCTL_CLOSE_QUEUE, &parent->queue.index), EPERM);

    /* Not even a process of the same job. */
    struct job own = start_job(1);
    FAILS((intptr_t)map_queue(own.file, &parent->queue), ENOENT);
    FAILS(ioctl(own.file, STRATA_IOCTL_CLOSE_QUEUE, &parent->queue.index), ENOENT);
    FAILS(ioctl(own.file, STRATA_IOCTL_SLEEP,
                &(struct strata_ioctl_sleep){.index = parent->queue.index}),
          ENOENT);
    FAILS((intptr_t)mremap(own.mapping, own.queue.map_bytes, 1024 * PAGE, MREMAP_MAYMOVE), EFAULT);
    for (unsigned offset = 0; offset < PAGE; offset += 8)
        ring(&own, offset, (uint64_t)parent->queue.index << 32 | 2);

    /* A closed queue will be somebody else's. */
    CHECK(ioctl(own.file, STRATA_IOCTL_CLOSE_QUEUE, &own.queue.index) == 0);
    ring(&own, STRATA_NIC_DOORBELL_TAIL, 2);
    _exit(0);
}

static void others_queue(void)
{
    struct job job = start_looped_job(1);
    check_that_it_works(&job);
    pid_t child = fork();
    if (child == 0) reach_for_parents_queue(&job);
    int status = status_of(child);
    CHECK(WIFSIGNALED(status) && WTERMSIG(status) == SIGBUS);

    struct strata_ioctl_inspect inspection = {.index = job.queue.index};
    struct strata_nic_queue_report report;
    CHECK(ioctl(job.file, STRATA_IOCTL_INSPECT_QUEUE, &inspection) == 0);
    memcpy(&report, inspection.report, sizeof report);
    CHECK(report.tail == job.tail && report.completed == 1 && report.error == 0);
    check_that_it_works(&job);
}

/* A job that knows every number of another's tries each way to its memory. */
static unsigned reach(uint8_t name, const struct job *owner, struct place theirs, int way)
{
    struct job job = start_looped_job(name);
    char *memory = allocate(PAGE);
    struct place own = register_memory(&job, memory, PAGE, ALL_RIGHTS);
    if (way == 4) job.channel = owner->channel;
    uint8_t op = way % 2 ? STRATA_NIC_OP_GET : STRATA_NIC_OP_PUT;
    if (way == 2 || way == 3)
        post_transfer(&job, op, theirs, own, 8);
    else
        post_transfer(&job, op, own, theirs, 8);
    unsigned error = finish(&job);
    CHECK(error == 0 || memory[0] == 0);
    FAILS(ioctl(job.file, STRATA_IOCTL_DEREGISTER, &theirs.key), ENOENT);
    CHECK(close(job.file) == 0 && munmap(job.mapping, job.queue.map_bytes) == 0);
    return error;
}

static void check_kept_out(uint8_t name, const struct job *owner, struct place theirs)
{
    const unsigned errors[] = {STRATA_NIC_ERROR_REMOTE_ACCESS, STRATA_NIC_ERROR_REMOTE_ACCESS,
                               STRATA_NIC_ERROR_LOCAL_ACCESS, STRATA_NIC_ERROR_LOCAL_ACCESS,
                               STRATA_NIC_ERROR_NO_CHANNEL};
    for (int way = 0; way < 5; way++)
        CHECK(reach(name, owner, theirs, way) == errors[way]);
    struct job job = start_job(name);
    FAILS(ioctl(job.file, STRATA_IOCTL_CLOSE_CHANNEL, &owner->channel.first), ENOENT);
}

static void others_memory(void)
{
    struct job owner = start_looped_job(1), speaker = start_job(1), other = start_job(2);
    char *memory = memcpy(allocate(PAGE), "private", sizeof "private");
    struct place place = register_memory(&owner, memory, PAGE, ALL_RIGHTS);
    check_kept_out(2, &owner, place);
    FAILS(open_channel(&other, owner.info.ip, owner.channel.first_qp, 0), EADDRINUSE);
    CHECK(open_channel(&speaker, other_card(), 5000, 0) == 0);
    FAILS(open_channel(&other, other_card(), 5000, 0), EADDRINUSE);
    CHECK(strcmp(memory, "private") == 0);

    /* The same steps succeed for a process of the same job. */
    CHECK(reach(1, &owner, place, 4) == 0 && memory[0] == 0);
}

/* Run as root. Another user gains nothing by knowing the job's secret. */
static void other_user(void)
{
    struct job owner = start_looped_job(1), unopened = start_job(1);
    char *memory = memcpy(allocate(PAGE), "private", sizeof "private");
    struct place place = register_memory(&owner, memory, PAGE, ALL_RIGHTS);
    pid_t child = fork();
    if (child == 0) {
        CHECK(setuid(1) == 0);
        check_kept_out(1, &owner, place);
        struct job job = start_job(1);
        FAILS(open_channel(&job, job.info.ip, unopened.channel.first_qp, 0), EACCES);
        FAILS(ioctl(job.file, STRATA_IOCTL_INSPECT_CHANNEL,
                    &(struct strata_ioctl_inspect){.index = owner.channel.first}),
              EPERM);
        FAILS(ioctl(job.file, STRATA_IOCTL_INSPECT_QUEUE,
                    &(struct strata_ioctl_inspect){.index = owner.queue.index}),
              EPERM);
        _exit(0);
    }
    CHECK(status_of(child) == 0 && strcmp(memory, "private") == 0);
}

static void memory_limit(void)
{
    struct job job = start_job(1);
    char *memory = allocate(100 * PAGE);
    CHECK(pinned_kilobytes() == 8); /* the status page and the ring */

    /* The region's page table takes a page too. */
    CHECK(setrlimit(RLIMIT_MEMLOCK, &(struct rlimit){100 * PAGE, 100 * PAGE}) == 0);
    FAILS(try_register(job.file, memory, 98 * PAGE, ALL_RIGHTS), EDQUOT);
    /* Much more might pass the end of the address space, depending on where the mapping fell. */
    FAILS(try_register(job.file, memory, (size_t)1 << 33, ALL_RIGHTS), EDQUOT);
    struct place place = register_memory(&job, memory, 97 * PAGE, ALL_RIGHTS);
    CHECK(pinned_kilobytes() == 400);
    struct strata_ioctl_queue queue = {.ring_order = RING_ORDER};
    FAILS(ioctl(job.file, STRATA_IOCTL_OPEN_QUEUE, &queue), EDQUOT);

    CHECK(ioctl(job.file, STRATA_IOCTL_DEREGISTER, &place.key) == 0);
    CHECK(ioctl(job.file, STRATA_IOCTL_CLOSE_QUEUE, &job.queue.index) == 0);
    CHECK(pinned_kilobytes() == 0);
}

/* Until its job has gone, late completions may come for it. */
static void closed_queue(void)
{
    struct job first = start_looped_job(1);
    uint32_t index = first.queue.index;
    check_that_it_works(&first);
    CHECK(ioctl(first.file, STRATA_IOCTL_CLOSE_QUEUE, &index) == 0);
    struct job second = start_job(2);
    CHECK(second.queue.index > index && start_job(1).queue.index == index);

    /* Leaving needs no close, and gives back the index too. */
    long pinned = pinned_kilobytes();
    CHECK(ioctl(second.file, STRATA_IOCTL_LEAVE) == 0 && pinned_kilobytes() == pinned - 8);
    FAILS(ioctl(second.file, STRATA_IOCTL_OPEN_QUEUE, &second.queue), ENOTCONN);
    CHECK(start_job(3).queue.index == second.queue.index);
}

static void roce_from_a_socket(void)
{
    int udp = socket(AF_INET, SOCK_DGRAM, 0);
    for (uint16_t port = 4791; port <= 4792; port++) {
        struct sockaddr_in to = {AF_INET, htons(port), {htonl(other_card())}, {0}};
        CHECK(sendto(udp, "from a socket", 13, 0, (struct sockaddr *)&to, sizeof to) == 13);
    }
}

int main(int count, char **command)
{
    (void)count;
    return run_case(command, (const struct test_case *[]){
                                 CASE(bad_ioctls), CASE(random_ioctls), CASE(others_queue),
                                 CASE(others_memory), CASE(other_user), CASE(memory_limit),
                                 CASE(closed_queue), CASE(roce_from_a_socket), NULL});
}
