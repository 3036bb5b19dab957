/* A distributed breadth-first search. PE 0 reads or generates a graph and deals it out, all PEs
 * search it, and PE 0 checks their answer against a serial search. */
#ifndef BFS_H
#define BFS_H

#include <shmemx.h>
#include <stdbool.h>
#include <stdint.h>

#define MAX_SCALE 30
#define MAX_VERTICES (UINT32_C(1) << 31)
#define NO_VERTEX UINT32_MAX
#define UNREACHED UINT32_MAX

/* The graph as it was given. Vertices are numbered in the order of their first mention. */
struct edge_list {
    uint32_t vertices;
    char **names;
    size_t edges;
    uint32_t *ends; /* edge e joins ends[2e] and ends[2e + 1] */

    size_t vertex_capacity, edge_capacity;
    struct name_slot *index;
};

/* Vertex v's neighbours are neighbours[first[v]] up to neighbours[first[v + 1]]. */
struct adjacency {
    uint64_t *first;
    uint32_t *neighbours;
};

/* One PE's part of the graph. PE p owns the `block` vertices from p * block on. */
struct share {
    shmem_space_t space;
    uint32_t block;        /* a multiple of 64, so that no word of a bitmap has two owners */
    uint32_t vertices;     /* in the whole graph */
    uint64_t arcs;         /* in the whole graph, two for each edge */
    uint32_t source;       /* where the search starts */
    struct adjacency rows; /* of this PE's vertices */
};

struct read_options {
    bool names;         /* a vertex is any text, not only a whole number */
    unsigned long skip; /* lines to pass over at the start */
};

/* support.c. `fail` ends the whole job, and so do the others when they cannot do their work. */
_Noreturn void fail(const char *format, ...) __attribute__((format(printf, 1, 2)));
void *allocate(size_t count, size_t size);
void *resize(void *memory, size_t count, size_t size);
shmem_space_t create_space(const char *purpose, size_t size, shmem_space_kind_t kind);
void report_space(const char *purpose, shmem_space_t space);

/* edges.c */
uint32_t edges_find(const struct edge_list *list, const char *name);
uint32_t edges_vertex(struct edge_list *list, const char *name);
void edges_add(struct edge_list *list, uint32_t from, uint32_t to);
void edges_generate(struct edge_list *list, unsigned scale, uint64_t seed);
void edges_free(struct edge_list *list);

/* read.c */
void edges_read(struct edge_list *list, const char *path, struct read_options options);
char *whole_number(char *text);

/* serial.c */
struct adjacency adjacency_of(const struct edge_list *list);
void adjacency_free(struct adjacency *graph);
uint32_t *serial_search(const struct adjacency *graph, uint32_t vertices, uint32_t source);

/* share.c. Both are collective, and only PE 0's other arguments count. `share_graph` gives PE 0
 * each vertex's new number, by which `share_gather` restores the original order. */
uint32_t *share_graph(struct share *share, const struct adjacency *graph, uint32_t vertices,
                      uint32_t source);
uint32_t *share_gather(const struct share *share, const uint32_t *values, const uint32_t *number);

/* search.c. All are collective. `distance` has an element for each of this PE's vertices. */
struct search *search_create(const struct share *share);
shmem_space_t search_space(const struct search *search);
void search_run(struct search *search, uint32_t *distance);
void search_destroy(struct search *search);

static inline uint64_t degree(const struct adjacency *graph, uint32_t vertex)
{
    return graph->first[vertex + 1] - graph->first[vertex];
}

#endif
