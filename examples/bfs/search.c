/* The parallel search, a level at a time. A small frontier goes top-down: each PE sends every
 * other one list of the vertices that it reached there. A large one goes bottom-up: the PEs pool
 * their bitmaps of visited vertices, and each unvisited vertex looks for a neighbour among them.
 * Either way a level costs one bulk exchange and one reduction, however many edges it has. */
#include "bfs.h"

#include <stdlib.h>
#include <string.h>

/* Bottom-up pays once the arcs of the frontier are this fraction of those still unexplored. It
 * also passes over every vertex, which a handful of arcs never repays. */
#define BOTTOM_UP_ARC_DIVISOR 14
#define BOTTOM_UP_VERTEX_DIVISOR 256

enum { VERTICES, ARCS, TALLIES };

struct search {
    const struct share *share;
    int pes;
    size_t words;    /* in one PE's part of a bitmap */
    size_t box_size; /* a count, then up to a block of vertices */

    shmem_space_t space; /* holds the six arrays below */
    uint64_t *visited;   /* a bit for each of this PE's vertices */
    uint64_t *known;     /* a bit for every vertex that this PE has sent or heard to be visited */
    uint32_t *outbox;    /* a box for each PE */
    uint32_t *inbox;     /* a box from each PE */
    uint32_t *frontier;
    uint64_t *tally; /* this PE's frontier, then the sum over all PEs */

    uint32_t *distance;
    uint32_t level;
};

static bool bit_is_set(const uint64_t *bitmap, uint32_t bit)
{
    return bitmap[bit / 64] >> bit % 64 & 1;
}

static void set_bit(uint64_t *bitmap, uint32_t bit)
{
    bitmap[bit / 64] |= UINT64_C(1) << bit % 64;
}

struct search *search_create(const struct share *share)
{
    struct search *search = allocate(1, sizeof *search);
    size_t pes = (size_t)shmem_n_pes();
    search->share = share;
    search->pes = (int)pes;
    search->words = share->block / 64;
    search->box_size = (size_t)share->block + 1;

    size_t bitmap = search->words * sizeof(uint64_t), box = search->box_size * sizeof(uint32_t);
    size_t tally = sizeof(uint64_t[2 * TALLIES]);
    shmem_space_t space = search->space = create_space(
        "frontier", (pes + 1) * bitmap + (2 * pes + 1) * box + tally, SHMEM_SPACE_KIND_HBM);
    search->visited = shmem_space_malloc(space, bitmap);
    search->known = shmem_space_malloc(space, pes * bitmap);
    search->outbox = shmem_space_calloc(space, pes, box);
    search->inbox = shmem_space_calloc(space, pes, box);
    search->frontier = shmem_space_malloc(space, box);
    search->tally = shmem_space_malloc(space, tally);
    return search;
}

shmem_space_t search_space(const struct search *search)
{
    return search->space;
}

void search_destroy(struct search *search)
{
    shmem_barrier_all(); /* destroying is local, so nobody may still be using our slice */
    shmem_space_destroy(search->space);
    free(search);
}

/* Adds one of this PE's vertices to the next frontier. */
static inline void visit(struct search *search, uint32_t vertex)
{
    set_bit(search->visited, vertex);
    search->distance[vertex] = search->level;
    search->frontier[search->tally[VERTICES]++] = vertex;
    search->tally[ARCS] += degree(&search->share->rows, vertex);
}

/* `known` lets a vertex through once, so no box overflows. */
static void fill_outbox(struct search *search, uint64_t frontier_size)
{
    const struct adjacency rows = search->share->rows;
    const uint32_t block = search->share->block;
    uint64_t *known = search->known;

    for (uint64_t i = 0; i < frontier_size; i++) {
        uint32_t vertex = search->frontier[i];
        for (uint64_t arc = rows.first[vertex], end = rows.first[vertex + 1]; arc < end; arc++) {
            uint32_t neighbour = rows.neighbours[arc];
            if (bit_is_set(known, neighbour)) continue;
            set_bit(known, neighbour);
            uint32_t *box = search->outbox + neighbour / block * search->box_size;
            box[++box[0]] = neighbour % block;
        }
    }
}

static void step_top_down(struct search *search, uint64_t frontier_size)
{
    fill_outbox(search, frontier_size);

    /* Each PE starts with the next, so that they do not all send to PE 0 at once. */
    int me = shmem_my_pe();
    for (int turn = 1; turn < search->pes; turn++) {
        int pe = (me + turn) % search->pes;
        const uint32_t *box = search->outbox + pe * search->box_size;
        if (box[0])
            shmem_uint32_put_nbi(search->inbox + me * search->box_size, box, box[0] + 1, pe);
    }
    shmem_barrier_all();

    for (int pe = 0; pe < search->pes; pe++) {
        uint32_t *sent = search->outbox + pe * search->box_size;
        uint32_t *box = pe == me ? sent : search->inbox + pe * search->box_size;
        for (uint32_t i = 1, count = box[0]; i <= count; i++)
            if (!bit_is_set(search->visited, box[i])) visit(search, box[i]);
        box[0] = sent[0] = 0;
    }
}

/* An unvisited vertex's visited neighbours are all in the frontier, so any of them will do. */
static void step_bottom_up(struct search *search)
{
    const struct adjacency rows = search->share->rows;
    const uint64_t *known = search->known;
    shmem_uint64_fcollect(SHMEM_TEAM_WORLD, search->known, search->visited, search->words);

    for (uint32_t word = 0; word < search->words; word++) {
        for (uint64_t waiting = ~search->visited[word]; waiting; waiting &= waiting - 1) {
            uint32_t vertex = 64 * word + (uint32_t)__builtin_ctzll(waiting);
            uint64_t arc = rows.first[vertex], end = rows.first[vertex + 1];
            while (arc < end && !bit_is_set(known, rows.neighbours[arc]))
                arc++;
            if (arc < end) visit(search, vertex);
        }
    }
}

void search_run(struct search *search, uint32_t *distance)
{
    const struct share *share = search->share;
    uint64_t *mine = search->tally, *all = search->tally + TALLIES;

    search->distance = memset(distance, 0xff, share->block * sizeof *distance);
    memset(search->visited, 0, search->words * sizeof(uint64_t));
    memset(search->known, 0, search->pes * search->words * sizeof(uint64_t));
    search->level = 0;
    mine[VERTICES] = mine[ARCS] = 0;
    if (share->source / share->block == (uint32_t)shmem_my_pe())
        visit(search, share->source % share->block);

    for (uint64_t unexplored = share->arcs;;) {
        /* Having the sum also shows that every PE is done with its inbox and with `known`. */
        shmem_uint64_sum_reduce(SHMEM_TEAM_WORLD, all, mine, TALLIES);
        if (!all[VERTICES]) return;

        unexplored -= all[ARCS];
        bool bottom_up = all[ARCS] > unexplored / BOTTOM_UP_ARC_DIVISOR &&
                         all[ARCS] > share->vertices / BOTTOM_UP_VERTEX_DIVISOR;
        uint64_t frontier_size = mine[VERTICES];
        mine[VERTICES] = mine[ARCS] = 0;
        search->level++;
        if (bottom_up)
            step_bottom_up(search);
        else
            step_top_down(search, frontier_size);
    }
}
