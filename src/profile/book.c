/* Each PE's book is a file of its own, which its neighbours map and the network can read. */
#include "profile/book.h"

#include "base/system.h"
#include "core/exchange.h"
#include "core/nodes.h"
#include "core/window.h"
#include "transports/shm/files.h"

#include <errno.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

enum { RUNNING = 1 };

struct strata_book *strata_book;
static struct strata_region *region;

static struct strata_node_file own;

static size_t size_with(size_t lanes)
{
    return sizeof(struct strata_book) + lanes * sizeof(struct strata_lane);
}

static bool create(size_t size, struct strata_reason *why)
{
    own = (struct strata_node_file){getpid(), strata_shm_file_create(0, why)};
    if (own.file < 0 || !strata_shm_file_grow(own.file, size, why)) return false;
    void *memory = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED, own.file, 0);
    if (memory == MAP_FAILED)
        return strata_refuse(why, "its counters cannot be mapped (%s); raise ulimit -v",
                             strerror(errno));
    strata_book = memory;
    return true;
}

static void require_of_all(bool succeeded, struct strata_reason *why)
{
    if (!strata_team_agree(strata_world, succeeded, why))
        strata_fatal_once("shmem_init", "SHMEM_PROFILE: %s", why->text);
}

void strata_book_open(void)
{
    size_t size = strata_align_up(size_with(STRATA_LANES), strata_system_page_size());
    struct strata_reason why;
    require_of_all(strata_book || create(size, &why), &why);
    region = strata_nodes_new_region(size);
    region->slices[strata_job.pe - region->first_pe] = region->extent.base = (char *)strata_book;
    require_of_all(strata_nodes_map_files(region, own, &why) && strata_window_open(region, &why),
                   &why);
    strata_window_connect(strata_world, region, true);
}

void strata_book_close(void)
{
    strata_window_close(region);
    strata_region_destroy(region);
    region = NULL;
}

struct strata_route strata_book_route(int pe, size_t offset)
{
    return strata_route_to("SHMEM_PROFILE", (struct strata_place){region, offset}, pe);
}

/* `part` points into this PE's book, and stands for the same part of the other PE's. */
static void read_words(int pe, void *copy, const void *part, size_t size)
{
    if (pe != strata_job.pe) {
        struct strata_route route = strata_book_route(pe, (uintptr_t)part - (uintptr_t)strata_book);
        if (!route.mapped && size != 0) strata_route_get(&route, copy, size, STRATA_ON_RETURN);
        if (!route.mapped) return;
        part = route.mapped;
    }
    for (size_t i = 0; i < size / sizeof(uint64_t); i++)
        ((uint64_t *)copy)[i] = __atomic_load_n((const uint64_t *)part + i, __ATOMIC_ACQUIRE);
}

static void read_lane(int pe, const struct strata_book_head *head, int index,
                      struct strata_lane *copy)
{
    const struct strata_lane *lane = &strata_book->lanes[index];
    read_words(pe, copy, lane,
               offsetof(struct strata_lane, calls) + head->call_count * sizeof *lane->calls);
    read_words(pe, copy->sites, lane->sites, head->site_count * sizeof *lane->sites);
}

static void add_lane(const struct strata_book_head *head, struct strata_lane *sum,
                     const struct strata_lane *part)
{
    for (size_t i = 0; i < STRATA_MAP_SIDE; i++)
        strata_flows_add(&sum->map[i], &part->map[i]);
    for (size_t i = 0; i < STRATA_SIZE_CLASSES; i++)
        strata_flows_add(&sum->sizes[i], &part->sizes[i]);
    for (size_t i = 0; i < head->call_count; i++)
        strata_call_counts_add(&sum->calls[i], &part->calls[i]);
    for (size_t i = 0; i < head->site_count; i++)
        strata_traffic_add(&sum->sites[i], &part->sites[i]);
}

/* The second lane is scratch space. */
struct strata_book *strata_book_new_copy(void)
{
    return strata_allocate(1, size_with(2));
}

void strata_book_copy(int pe, struct strata_book *copy)
{
    const struct strata_book *book = strata_book;
    struct strata_book_head *head = &copy->head;
    read_words(pe, head, &book->head, sizeof *head);
    /* A site names its space, which was counted before it: so those are counted again, after. */
    read_words(pe, &head->space_count, &book->head.space_count, sizeof head->space_count);
    read_words(pe, copy->calls, book->calls, head->call_count * sizeof *copy->calls);
    read_words(pe, copy->spaces, book->spaces, head->space_count * sizeof *copy->spaces);
    read_words(pe, copy->sites, book->sites, head->site_count * sizeof *copy->sites);
    read_lane(pe, head, 0, &copy->lanes[0]);
    for (int index = 1; index < STRATA_LANES; index++) {
        if (!(head->lanes_used >> index & 1)) continue;
        read_lane(pe, head, index, &copy->lanes[1]);
        add_lane(head, &copy->lanes[0], &copy->lanes[1]);
    }
}

/* One word, so that no reader sees half of a change. */
static int64_t reading_of(const struct strata_book *book, uint64_t age_ns)
{
    uint64_t word = __atomic_load_n(&book->head.stopwatch, __ATOMIC_RELAXED);
    return (int64_t)((word & ~(uint64_t)RUNNING) + (word & RUNNING ? age_ns : 0));
}

void strata_book_set_stopwatch(bool is_running, uint64_t age_ns)
{
    uint64_t base = (uint64_t)reading_of(strata_book, age_ns) - (is_running ? age_ns : 0);
    strata_book_store(&strata_book->head.stopwatch, (base & ~(uint64_t)RUNNING) | is_running);
}

uint64_t strata_book_profiled_ns(const struct strata_book *book, uint64_t age_ns)
{
    int64_t reading = reading_of(book, age_ns);
    return reading > 0 ? (uint64_t)reading : 0;
}

void strata_flows_add(struct strata_flows *sum, const struct strata_flows *part)
{
    for (int flow = 0; flow < STRATA_FLOWS; flow++) {
        sum->of[flow].operations += part->of[flow].operations;
        sum->of[flow].bytes += part->of[flow].bytes;
    }
}

void strata_traffic_add(struct strata_traffic *sum, const struct strata_traffic *part)
{
    for (int reach = 0; reach < STRATA_REACHES; reach++)
        strata_flows_add(&sum->to[reach], &part->to[reach]);
}

void strata_call_counts_add(struct strata_call_counts *sum, const struct strata_call_counts *part)
{
    sum->calls += part->calls;
    sum->ns += part->ns;
    sum->bytes += part->bytes;
    sum->skew_ns += part->skew_ns;
    sum->waited_ns += part->waited_ns;
    sum->times_last += part->times_last;
    sum->delayed_ns += part->delayed_ns;
    sum->measuring_ns += part->measuring_ns;
    sum->longest_ns = strata_max(sum->longest_ns, part->longest_ns);
    sum->worst_skew_ns = strata_max(sum->worst_skew_ns, part->worst_skew_ns);
}

struct strata_tally strata_traffic_total(const struct strata_traffic *traffic,
                                         enum strata_reach nearest)
{
    struct strata_tally total = {0};
    for (int reach = nearest; reach < STRATA_REACHES; reach++) {
        for (int flow = 0; flow < STRATA_FLOWS; flow++) {
            total.operations += traffic->to[reach].of[flow].operations;
            total.bytes += traffic->to[reach].of[flow].bytes;
        }
    }
    return total;
}
