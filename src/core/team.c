/* The pool of teams. Entry i uses this PE's control block i. */
#include "core/team.h"

#include "core/call.h"
#include "core/context.h"
#include "core/offload.h"

#include <pthread.h>
#include <stdlib.h>

enum { WORLD, NODE, CLOSING, PREDEFINED };
enum { ROTATING_ENTRIES = 64 };

static struct shmem_team pool[STRATA_BLOCKS];
static int pool_used;
static int handle_count;
static pthread_mutex_t pool_lock = PTHREAD_MUTEX_INITIALIZER;

struct shmem_team *const strata_world = &pool[WORLD];
struct shmem_team *const strata_node_team = &pool[NODE];
struct shmem_team *const strata_closing_team = &pool[CLOSING];

static uint16_t *own_holders(const struct shmem_team *team)
{
    return &strata_control_header(strata_job.pe)->holders[team - pool];
}

static void survey_members(struct shmem_team *team)
{
    size_t size = (size_t)team->group.size;
    bool *node_seen = strata_allocate((size_t)strata_job.node_count, sizeof(bool));
    team->local_ranks =
        strata_allocate(strata_min(size, (size_t)strata_job.neighbours.size), sizeof(int));
    team->leader_ranks =
        strata_allocate(strata_min(size, (size_t)strata_job.node_count), sizeof(int));
    for (int rank = 0; rank < team->group.size; rank++) {
        int pe = strata_team_pe(team, rank);
        if (!node_seen[strata_job_node_of(pe)]) {
            node_seen[strata_job_node_of(pe)] = true;
            if (strata_job_is_neighbour(pe)) team->node_index = team->node_count;
            team->leader_ranks[team->node_count++] = rank;
        }
        if (rank == team->rank) team->local_index = team->local_count;
        if (strata_job_is_neighbour(pe)) team->local_ranks[team->local_count++] = rank;
    }
    free(node_seen);
}

static void describe(struct shmem_team *team, const struct strata_group *group)
{
    team->group = *group;
    team->rank = strata_group_rank(group, strata_job.pe);
    team->blocks = strata_allocate((size_t)group->size, sizeof *team->blocks);
    team->blocks[team->rank] = (uint16_t)(team - pool);
    survey_members(team);
}

/* A block is free once every member on this node has let go: until then one may be reading it. */
static bool is_free(const struct shmem_team *team)
{
    /* Pairs with the decrement in strata_team_release. */
    return team->references == 0 && __atomic_load_n(own_holders(team), __ATOMIC_ACQUIRE) == 0;
}

/* For a tool, going round puts off the reuse of a destroyed team's handle. */
static int find_free(void)
{
    static unsigned turn;
    for (int tries = 0; strata_is_watching && tries < ROTATING_ENTRIES; tries++) {
        int index = PREDEFINED + (int)(turn++ % ROTATING_ENTRIES);
        if (is_free(&pool[index])) return index;
    }
    int index = PREDEFINED;
    while (index < STRATA_BLOCKS && !is_free(&pool[index]))
        index++;
    return index;
}

struct shmem_team *strata_team_begin(const struct strata_group *group, bool with_handle)
{
    struct shmem_team *team = NULL;
    pthread_mutex_lock(&pool_lock);
    int index = find_free();
    if (index < STRATA_BLOCKS && !(with_handle && handle_count == STRATA_MAX_TEAMS)) {
        team = &pool[index];
        *team = (struct shmem_team){.references = 1, .has_handle = with_handle};
        handle_count += with_handle;
        if (index >= pool_used) pool_used = index + 1;
    }
    pthread_mutex_unlock(&pool_lock);
    if (!team) return NULL;

    describe(team, group);
    /* Mailboxes are emptied as they are read, so only the counters need clearing. */
    struct strata_team_block *block = strata_control_block(strata_job.pe, index);
    memset(block->junctions, 0, sizeof block->junctions);
    __atomic_store_n(own_holders(team), (uint16_t)team->local_count, __ATOMIC_RELAXED);
    return team;
}

void strata_team_connect(struct shmem_team *team)
{
    team->local_blocks =
        strata_allocate((size_t)team->local_count, sizeof(struct strata_team_block *));
    for (int i = 0; i < team->local_count; i++) {
        int rank = team->local_ranks[i];
        team->local_blocks[i] =
            strata_control_block(strata_team_pe(team, rank), team->blocks[rank]);
    }
}

static void forget(struct shmem_team *team)
{
    handle_count -= team->has_handle;
    strata_offload_close(team);
    free(team->local_ranks);
    free((void *)team->local_blocks);
    free(team->leader_ranks);
    free(team->blocks);
    *team = (struct shmem_team){0};
}

void strata_team_abandon(struct shmem_team *team)
{
    pthread_mutex_lock(&pool_lock);
    __atomic_store_n(own_holders(team), 0, __ATOMIC_RELAXED);
    forget(team);
    pthread_mutex_unlock(&pool_lock);
}

void strata_team_retain(struct shmem_team *team)
{
    pthread_mutex_lock(&pool_lock);
    team->references++;
    pthread_mutex_unlock(&pool_lock);
}

void strata_team_release(struct shmem_team *team)
{
    pthread_mutex_lock(&pool_lock);
    if (--team->references == 0) {
        for (int i = 0; i < team->local_count; i++) {
            int rank = team->local_ranks[i];
            struct strata_control_header *header =
                strata_control_header(strata_team_pe(team, rank));
            __atomic_sub_fetch(&header->holders[team->blocks[rank]], 1, __ATOMIC_RELEASE);
        }
        forget(team);
    }
    pthread_mutex_unlock(&pool_lock);
}

void strata_team_destroy(struct shmem_team *team)
{
    strata_ctx_destroy_those_of(team);
    pthread_mutex_lock(&pool_lock);
    team->has_handle = false;
    handle_count--;
    pthread_mutex_unlock(&pool_lock);
    strata_team_release(team);
}

/* The predefined teams have the same block everywhere, and it starts as zeros. */
void strata_teams_open(void)
{
    const struct strata_group everyone = {0, 1, strata_job.pe_count, NULL};
    for (pool_used = 0; pool_used < PREDEFINED; pool_used++) {
        struct shmem_team *team = &pool[pool_used];
        *team = (struct shmem_team){.references = 1, .routine = "shmem_init"};
        team->posts = strata_control_posts(pool_used);
        describe(team, pool_used == NODE ? &strata_job.neighbours : &everyone);
        for (int rank = 0; rank < team->group.size; rank++)
            team->blocks[rank] = (uint16_t)pool_used;
        strata_team_connect(team);
    }
}

void strata_teams_close(void)
{
    while (pool_used > 0)
        forget(&pool[--pool_used]);
}

struct shmem_team *strata_team_of(const char *routine, shmem_team_t handle)
{
    strata_job_require(routine);
    if (handle == SHMEM_TEAM_WORLD) return strata_world;
    if (handle == SHMEM_TEAM_SHARED) return strata_node_team;
    if (handle != SHMEM_TEAM_INVALID && !(STRATA_IS_ENTRY(pool, handle) && handle->has_handle))
        strata_fatal(routine, "the team is destroyed or was never created; pass a live one");
    return handle;
}

int strata_team_index(const struct shmem_team *team)
{
    return STRATA_IS_ENTRY(pool, team) ? (int)(team - pool) : -1;
}

shmem_team_t strata_team_handle(struct shmem_team *team)
{
    if (team == strata_world) return SHMEM_TEAM_WORLD;
    if (team == strata_node_team) return SHMEM_TEAM_SHARED;
    return team && team->has_handle ? team : SHMEM_TEAM_INVALID;
}
