/* Only making the team uses pSync, and no PE writes another's: each shows its control block in its
 * own first word for the others to read. So a pSync can be reused at once, for any set. A team is
 * kept for each set and pSync, since threads may run collectives on one set through several. */
#include "core/active_set.h"

#include "core/exchange.h"
#include "core/stall.h"

#include <pthread.h>

enum { BLOCK_BITS = 12 };
_Static_assert(STRATA_BLOCKS <= 1 << BLOCK_BITS, "a block's number must fit beside the tag");

struct key {
    int start;
    int stride;
    int size;
    uint64_t region;
    size_t offset;
};

static struct {
    struct key key;
    struct shmem_team *team;
} kept[STRATA_MAX_ACTIVE_SETS];
static int kept_count;
static int promised_count; /* kept, or about to be */
static pthread_mutex_t kept_lock = PTHREAD_MUTEX_INITIALIZER;

static struct shmem_team *find_kept(const struct key *key)
{
    /* Pairs with the store in keep(). Entries never change, so this needs no lock. */
    for (int i = __atomic_load_n(&kept_count, __ATOMIC_ACQUIRE) - 1; i >= 0; i--) {
        const struct key *other = &kept[i].key;
        if (other->offset == key->offset && other->start == key->start &&
            other->size == key->size && other->stride == key->stride &&
            other->region == key->region)
            return kept[i].team;
    }
    return NULL;
}

/* Collective: all members keep the team, or none. */
static bool keep(const struct key *key, struct shmem_team *team)
{
    uint64_t is_full =
        __atomic_add_fetch(&promised_count, 1, __ATOMIC_RELAXED) > STRATA_MAX_ACTIVE_SETS;
    strata_team_max(team, &is_full, 1);
    if (is_full) {
        __atomic_sub_fetch(&promised_count, 1, __ATOMIC_RELAXED);
        return false;
    }
    pthread_mutex_lock(&kept_lock);
    kept[kept_count].key = *key;
    kept[kept_count].team = team;
    __atomic_store_n(&kept_count, kept_count + 1, __ATOMIC_RELEASE);
    pthread_mutex_unlock(&kept_lock);
    return true;
}

static void read_block(struct shmem_team *team, int rank, struct strata_place place, uint64_t tag)
{
    struct strata_route route = strata_route_to(team->routine, place, strata_team_pe(team, rank));
    struct strata_wait wait = {0};
    for (;;) {
        uint64_t shown;
        /* Pairs with the store in make_team. */
        if (route.mapped)
            shown = __atomic_load_n((uint64_t *)route.mapped, __ATOMIC_ACQUIRE);
        else
            strata_route_get(&route, &shown, sizeof shown, STRATA_ON_RETURN);
        if ((shown ^ tag) >> BLOCK_BITS == 0) {
            team->blocks[rank] = (uint16_t)(shown ^ tag);
            return;
        }
        if (strata_wait_step(&wait, NULL) && strata_stall_in_collective(team, &wait) &&
            strata_stall_has_departed(route.pe))
            strata_stall_abandoned(team->routine, route.pe);
    }
}

/* Reads the blocks of the members that this PE may send to, and so connects to no others. */
static void read_blocks(struct shmem_team *team, struct strata_place place, uint64_t tag)
{
    for (int i = 0; i < team->local_count; i++)
        read_block(team, team->local_ranks[i], place, tag);
    if (team->node_count == 1) return;
    for (int i = 0; strata_team_is_leader(team) && i < team->node_count; i++)
        read_block(team, team->leader_ranks[i], place, tag);
    for (int distance = 1; distance < team->group.size - team->rank; distance *= 2)
        read_block(team, team->rank + distance, place, tag);
}

/* A hash of the triplet, never zero, above the bits of a block's number. */
static uint64_t tag_of(const struct key *key)
{
    const uint64_t odd = UINT64_C(0x9e3779b97f4a7c15);
    uint64_t mixed =
        (((uint64_t)key->start * odd + (uint64_t)key->stride) * odd + (uint64_t)key->size) * odd;
    return (mixed >> BLOCK_BITS | 1) << BLOCK_BITS;
}

static struct strata_active_set make_team(const char *routine, const struct key *key,
                                          const struct strata_group *group,
                                          struct strata_place place, long *sync_array)
{
    struct shmem_team *team = strata_team_begin(group, false);
    if (!team)
        strata_fatal(
            routine,
            "this PE has no room for another team; destroy some teams or spaces on every PE");
    team->routine = routine;
    uint64_t tag = tag_of(key);
    long before = *sync_array;
    __atomic_store_n(sync_array, (long)(tag | team->blocks[team->rank]), __ATOMIC_RELEASE);
    read_blocks(team, place, tag);
    strata_team_connect(team);
    bool is_kept = keep(key, team);
    /* keep() is a barrier, so every member has read the word. */
    __atomic_store_n(sync_array, before, __ATOMIC_RELAXED);
    return (struct strata_active_set){team, is_kept};
}

static int stride_of(int log_stride, int size)
{
    return size == 1 ? 1 : log_stride >= 0 && log_stride < 31 ? 1 << log_stride : 0;
}

struct strata_group strata_active_set_group(const char *routine, int start, int log_stride,
                                            int size)
{
    struct strata_group group;
    if (!strata_group_subset(&strata_world->group, start, stride_of(log_stride, size), size,
                             &group))
        strata_fatal(
            routine,
            "PE_start %d, logPE_stride %d and PE_size %d are out of range; the job has PEs 0 to %d",
            start, log_stride, size, strata_job.pe_count - 1);
    if (strata_group_rank(&group, strata_job.pe) < 0)
        strata_fatal(routine,
                     "this PE is not in the active set of PE_start %d, logPE_stride %d and PE_size "
                     "%d; call the routine on members only",
                     start, log_stride, size);
    return group;
}

struct strata_active_set strata_active_set_enter(const char *routine, int start, int log_stride,
                                                 int size, long *sync_array)
{
    struct strata_place place =
        strata_locate_own(routine, sync_array, sizeof *sync_array, STRATA_WRITE);
    const struct key key = {start, stride_of(log_stride, size), size, place.region->id,
                            place.offset};
    struct shmem_team *team = find_kept(&key);
    if (team) {
        team->routine = routine;
        return (struct strata_active_set){team, true};
    }

    const struct strata_group group = strata_active_set_group(routine, start, log_stride, size);
    return make_team(routine, &key, &group, place, sync_array);
}

void strata_active_set_leave(struct strata_active_set set)
{
    if (set.is_kept) return;
    /* Nobody may look for this set's next team while a member still shows this one. */
    strata_team_sync(set.team);
    strata_team_release(set.team);
}

void strata_active_sets_close(void)
{
    kept_count = promised_count = 0;
}
