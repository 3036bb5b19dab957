/* The list of edges, its vertices' names, and a generator of graphs. Names are kept as text, since
 * published graphs have identifiers that overflow 64 bits. */
#include "bfs.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define EDGES_PER_VERTEX 16

/* The index is an open hash table, at most half full. */
struct name_slot {
    uint32_t hash; /* 0 in an empty slot */
    uint32_t vertex;
};

/* The finaliser of SplitMix64. */
static uint64_t scramble(uint64_t bits)
{
    bits = (bits ^ bits >> 30) * UINT64_C(0xbf58476d1ce4e5b9);
    bits = (bits ^ bits >> 27) * UINT64_C(0x94d049bb133111eb);
    return bits ^ bits >> 31;
}

static uint32_t hash_of(const char *name)
{
    uint64_t sum = 0;
    while (*name)
        sum = sum * 257 + (unsigned char)*name++;
    uint32_t hash = (uint32_t)scramble(sum);
    return hash ? hash : 1;
}

/* The slot that holds a name, or the empty one where it belongs. */
static struct name_slot *slot_for(const struct edge_list *list, const char *name, uint32_t hash)
{
    size_t mask = 2 * list->vertex_capacity - 1;
    for (size_t at = hash;; at++) {
        struct name_slot *slot = &list->index[at & mask];
        if (!slot->hash) return slot;
        if (slot->hash == hash && strcmp(list->names[slot->vertex], name) == 0) return slot;
    }
}

static void make_room_for_vertices(struct edge_list *list)
{
    if (list->vertices == MAX_VERTICES)
        fail("the graph has more than %" PRIu32 " vertices, which is the limit", MAX_VERTICES);
    list->vertex_capacity = list->vertex_capacity ? 2 * list->vertex_capacity : 1024;
    list->names = resize(list->names, list->vertex_capacity, sizeof *list->names);
    free(list->index);
    list->index = allocate(2 * list->vertex_capacity, sizeof *list->index);
    for (uint32_t vertex = 0; vertex < list->vertices; vertex++) {
        uint32_t hash = hash_of(list->names[vertex]);
        *slot_for(list, list->names[vertex], hash) = (struct name_slot){hash, vertex};
    }
}

uint32_t edges_find(const struct edge_list *list, const char *name)
{
    const struct name_slot *slot = slot_for(list, name, hash_of(name));
    return slot->hash ? slot->vertex : NO_VERTEX;
}

/* The vertex of that name, which is added if it is new. */
uint32_t edges_vertex(struct edge_list *list, const char *name)
{
    if (list->vertices == list->vertex_capacity) make_room_for_vertices(list);
    uint32_t hash = hash_of(name);
    struct name_slot *slot = slot_for(list, name, hash);
    if (!slot->hash) {
        size_t size = strlen(name) + 1;
        list->names[list->vertices] = memcpy(allocate(size, 1), name, size);
        *slot = (struct name_slot){hash, list->vertices++};
    }
    return slot->vertex;
}

void edges_add(struct edge_list *list, uint32_t from, uint32_t to)
{
    if (list->edges == list->edge_capacity) {
        list->edge_capacity = list->edge_capacity ? 2 * list->edge_capacity : 1024;
        list->ends = resize(list->ends, 2 * list->edge_capacity, sizeof *list->ends);
    }
    list->ends[2 * list->edges] = from;
    list->ends[2 * list->edges + 1] = to;
    list->edges++;
}

/* Chooses a cell of the adjacency matrix by descending into quadrants with the probabilities
 * 0.57, 0.19, 0.19 and 0.05 (R-MAT), which gives degrees as skewed as a social network's. */
static void draw_edge(unsigned scale, uint64_t *state, uint32_t cell[2])
{
    uint64_t random = 0;
    cell[0] = cell[1] = 0;
    for (unsigned level = 0; level < scale; level++, random >>= 16) {
        if (level % 4 == 0) random = scramble(*state += UINT64_C(0x9e3779b97f4a7c15));
        unsigned percent = (unsigned)(random & 0xffff) * 100 >> 16;
        unsigned quadrant = (percent >= 57) + (percent >= 76) + (percent >= 95);
        cell[0] = cell[0] << 1 | quadrant >> 1;
        cell[1] = cell[1] << 1 | (quadrant & 1);
    }
}

void edges_generate(struct edge_list *list, unsigned scale, uint64_t seed)
{
    size_t labels = (size_t)1 << scale;
    uint32_t *vertex_of = allocate(labels, sizeof *vertex_of);
    memset(vertex_of, 0xff, labels * sizeof *vertex_of);

    while (list->edges < labels * EDGES_PER_VERTEX) {
        uint32_t cell[2];
        draw_edge(scale, &seed, cell);
        for (int end = 0; end < 2; end++) {
            if (vertex_of[cell[end]] != NO_VERTEX) continue;
            char name[16];
            snprintf(name, sizeof name, "%" PRIu32, cell[end]);
            vertex_of[cell[end]] = edges_vertex(list, name);
        }
        edges_add(list, vertex_of[cell[0]], vertex_of[cell[1]]);
    }
    free(vertex_of);
}

void edges_free(struct edge_list *list)
{
    for (uint32_t vertex = 0; vertex < list->vertices; vertex++)
        free(list->names[vertex]);
    free(list->names);
    free(list->index);
    free(list->ends);
}
