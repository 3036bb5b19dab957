/* The whole graph in PE 0's private memory, and the plain search that checks the parallel one. */
#include "bfs.h"

#include <stdlib.h>

/* Every edge leads both ways. */
struct adjacency adjacency_of(const struct edge_list *list)
{
    size_t arcs = 2 * list->edges;
    uint64_t *first = allocate((size_t)list->vertices + 1, sizeof *first);
    uint32_t *neighbours = allocate(arcs, sizeof *neighbours);

    for (size_t arc = 0; arc < arcs; arc++)
        first[list->ends[arc]]++;
    for (uint32_t vertex = 0; vertex < list->vertices; vertex++)
        first[vertex + 1] += first[vertex];
    /* Filling each row from its end leaves `first` at its start. */
    for (size_t arc = 0; arc < arcs; arc++)
        neighbours[--first[list->ends[arc]]] = list->ends[arc ^ 1];
    return (struct adjacency){first, neighbours};
}

void adjacency_free(struct adjacency *graph)
{
    free(graph->first);
    free(graph->neighbours);
}

/* Returns every vertex's distance from the source. */
uint32_t *serial_search(const struct adjacency *graph, uint32_t vertices, uint32_t source)
{
    uint32_t *distance = allocate(vertices, sizeof *distance);
    uint32_t *queue = allocate(vertices, sizeof *queue);
    for (uint32_t vertex = 0; vertex < vertices; vertex++)
        distance[vertex] = UNREACHED;

    distance[source] = 0;
    queue[0] = source;
    for (uint32_t head = 0, tail = 1; head < tail; head++) {
        uint32_t vertex = queue[head];
        for (uint64_t arc = graph->first[vertex]; arc < graph->first[vertex + 1]; arc++) {
            uint32_t neighbour = graph->neighbours[arc];
            if (distance[neighbour] != UNREACHED) continue;
            distance[neighbour] = distance[vertex] + 1;
            queue[tail++] = neighbour;
        }
    }
    free(queue);
    return distance;
}
