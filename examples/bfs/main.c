/* Loads the graph, times the search, checks it and reports. The graph lives in a space of ordinary
 * memory, the frontier in one that prefers HBM, and the distances in the default heap, which
 * SHMEM_SYMMETRIC_PARTITION1 sizes and places. */
#include "bfs.h"
#include "options.h"

#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

/* What PE 0 alone knows. */
struct problem {
    struct edge_list list;
    struct adjacency graph;
    uint32_t source;
};

static double now(void)
{
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + 1e-9 * (double)time.tv_nsec;
}

static FILE *open_output(const char *path)
{
    FILE *file = fopen(path, "w");
    if (!file) fail("cannot write %s: %s", path, strerror(errno));
    return file;
}

static void close_output(FILE *file, const char *path)
{
    bool failed = ferror(file);
    if (fclose(file) != 0 || failed) fail("cannot write %s: %s", path, strerror(errno));
}

static void write_edges(const struct edge_list *list, const char *path)
{
    FILE *file = open_output(path);
    for (size_t end = 0; end < 2 * list->edges; end += 2)
        fprintf(file, "%s\t%s\n", list->names[list->ends[end]], list->names[list->ends[end + 1]]);
    close_output(file, path);
}

static void write_distances(const struct edge_list *list, const uint32_t *found, const char *path)
{
    FILE *file = open_output(path);
    for (uint32_t vertex = 0; vertex < list->vertices; vertex++)
        fprintf(file, "%s\t%" PRId32 "\n", list->names[vertex], (int32_t)found[vertex]);
    close_output(file, path);
}

static void load(struct problem *problem, const struct options *options)
{
    struct edge_list *list = &problem->list;
    if (options->path)
        edges_read(list, options->path, options->reading);
    else
        edges_generate(list, options->scale, options->seed);
    if (options->edges_path) write_edges(list, options->edges_path);

    if (options->source) {
        const char *digits = options->reading.names ? NULL : whole_number(options->source);
        problem->source = edges_find(list, digits ? digits : options->source);
        if (problem->source == NO_VERTEX)
            fail("no edge touches the vertex \"%s\"; give --source one that is in the graph, such "
                 "as %s",
                 options->source, list->names[0]);
    }
    problem->graph = adjacency_of(list);
    printf("%-10s %" PRIu32 " vertices, %zu edges\n", options->path ? "read" : "generated",
           list->vertices, list->edges);
}

static int by_value(const void *left, const void *right)
{
    double a = *(const double *)left, b = *(const double *)right;
    return (a > b) - (a < b);
}

/* Returns the median time. A search ends with a reduction, so any PE's clock covers them all. */
static double time_searches(struct search *search, uint32_t *distance, unsigned repeats)
{
    double *seconds = allocate(repeats, sizeof *seconds);
    for (unsigned run = 0; run < repeats; run++) {
        shmem_barrier_all();
        double start = now();
        search_run(search, distance);
        seconds[run] = now() - start;
    }
    qsort(seconds, repeats, sizeof *seconds, by_value);
    double median = seconds[repeats / 2];
    free(seconds);
    return median;
}

static void check_and_report(const struct problem *problem, const uint32_t *found, double seconds)
{
    const struct edge_list *list = &problem->list;
    double start = now();
    uint32_t *expected = serial_search(&problem->graph, list->vertices, problem->source);
    double serial_seconds = now() - start;

    uint32_t reached = 0, depth = 0;
    uint64_t arcs = 0;
    for (uint32_t vertex = 0; vertex < list->vertices; vertex++) {
        if (found[vertex] != expected[vertex])
            fail("wrong answer: vertex %s is at distance %" PRId32 ", not %" PRId32,
                 list->names[vertex], (int32_t)expected[vertex], (int32_t)found[vertex]);
        if (found[vertex] == UNREACHED) continue;
        reached++;
        arcs += degree(&problem->graph, vertex);
        if (found[vertex] > depth) depth = found[vertex];
    }
    free(expected);

    uint64_t edges = arcs / 2;
    printf("%-10s %" PRIu32 " vertices and %" PRIu64 " edges from vertex %s, to depth %" PRIu32
           "\n",
           "reached", reached, edges, list->names[problem->source], depth);
    printf("%-10s every distance agrees with a serial search, which took %.3f ms\n", "checked",
           1e3 * serial_seconds);
    printf("%-10s %.3f ms on %d PE%s: %.1f million edges a second\n", "searched", 1e3 * seconds,
           shmem_n_pes(), shmem_n_pes() == 1 ? "" : "s", 1e-6 * (double)edges / seconds);
}

int main(int argc, char **argv)
{
    shmem_init();
    struct options options = parse_options(argc, argv);
    bool leader = shmem_my_pe() == 0;

    struct problem problem = {0};
    if (leader) load(&problem, &options);
    struct share share;
    uint32_t *number = share_graph(&share, &problem.graph, problem.list.vertices, problem.source);
    struct search *search = search_create(&share);

    size_t size = share.block * sizeof(uint32_t);
    uint32_t *distance = shmem_malloc(size);
    if (!distance && leader)
        fail("the default heap cannot hold the distances; set SHMEM_SYMMETRIC_PARTITION1=size=%zuM",
             (size >> 20) + 1);

    report_space("graph", share.space);
    report_space("frontier", search_space(search));
    report_space("distances", shmemx_space_of(distance));

    double seconds = time_searches(search, distance, options.repeats);
    uint32_t *found = share_gather(&share, distance, number);
    if (leader) {
        check_and_report(&problem, found, seconds);
        if (options.distances_path) write_distances(&problem.list, found, options.distances_path);
    }

    shmem_free(distance);
    search_destroy(search);
    shmem_space_destroy(share.space);
    free(found);
    free(number);
    adjacency_free(&problem.graph);
    edges_free(&problem.list);
    shmem_finalize();
    return 0;
}
