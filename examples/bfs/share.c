/* Deals the graph out from PE 0 into a space, and gathers results back. Vertices are dealt like
 * cards, in order of falling degree, which balances the PEs and keeps the busy vertices' bits
 * together in the cache. */
#include "bfs.h"

#include <stdlib.h>

/* Each PE's rows, one PE after the other, with vertices under their new numbers. */
struct deal {
    uint32_t *number;
    struct adjacency rows;
};

struct ranked {
    uint64_t degree;
    uint32_t vertex;
};

static int by_falling_degree(const void *left, const void *right)
{
    const struct ranked *a = left, *b = right;
    if (a->degree != b->degree) return a->degree > b->degree ? -1 : 1;
    return (a->vertex > b->vertex) - (a->vertex < b->vertex);
}

static struct deal deal_out(const struct adjacency *graph, uint32_t vertices, uint32_t block)
{
    uint32_t pes = (uint32_t)shmem_n_pes();
    struct ranked *ranking = allocate(vertices, sizeof *ranking);
    for (uint32_t vertex = 0; vertex < vertices; vertex++)
        ranking[vertex] = (struct ranked){degree(graph, vertex), vertex};
    qsort(ranking, vertices, sizeof *ranking, by_falling_degree);

    size_t rows = (size_t)pes * block;
    uint32_t *number = allocate(vertices, sizeof *number);
    uint64_t *first = allocate(rows + 1, sizeof *first);
    for (uint32_t rank = 0; rank < vertices; rank++) {
        uint32_t row = rank % pes * block + rank / pes;
        number[ranking[rank].vertex] = row;
        first[row] = ranking[rank].degree;
    }
    for (size_t row = 0; row < rows; row++)
        first[row + 1] += first[row];

    /* Rows fill from their ends, so each starts with its best-connected neighbour: the one that a
     * bottom-up step is likeliest to find visited. */
    uint32_t *neighbours = allocate(first[rows], sizeof *neighbours);
    for (uint32_t rank = vertices; rank-- > 0;) {
        uint32_t vertex = ranking[rank].vertex;
        for (uint64_t arc = graph->first[vertex]; arc < graph->first[vertex + 1]; arc++)
            neighbours[--first[number[graph->neighbours[arc]]]] = number[vertex];
    }
    free(ranking);
    return (struct deal){number, {first, neighbours}};
}

static uint64_t arcs_of(const struct deal *deal, uint32_t block, int pe)
{
    const uint64_t *first = deal->rows.first + (size_t)pe * block;
    return first[block] - first[0];
}

static void send_rows(const struct share *share, const struct deal *deal)
{
    for (int pe = 0; pe < shmem_n_pes(); pe++) {
        const uint64_t *first = deal->rows.first + (size_t)pe * share->block;
        shmem_uint64_put_nbi(share->rows.first, first, (size_t)share->block + 1, pe);
        shmem_uint32_put_nbi(share->rows.neighbours, deal->rows.neighbours + first[0],
                             arcs_of(deal, share->block, pe), pe);
    }
}

uint32_t *share_graph(struct share *share, const struct adjacency *graph, uint32_t vertices,
                      uint32_t source)
{
    static struct {
        uint32_t vertices, block, source;
        uint64_t arcs, most_arcs;
    } mine, plan;
    bool dealer = shmem_my_pe() == 0;
    struct deal deal = {0};

    if (dealer) {
        uint32_t words = (vertices - 1) / 64 / (uint32_t)shmem_n_pes() + 1;
        mine.vertices = vertices;
        mine.block = 64 * words;
        deal = deal_out(graph, vertices, mine.block);
        mine.source = deal.number[source];
        mine.arcs = graph->first[vertices];
        /* PE 0 is dealt the heaviest vertex of every round. */
        mine.most_arcs = arcs_of(&deal, mine.block, 0);
    }
    shmem_broadcastmem(SHMEM_TEAM_WORLD, &plan, &mine, sizeof plan, 0);

    size_t first_size = ((size_t)plan.block + 1) * sizeof(uint64_t);
    size_t neighbours_size = plan.most_arcs * sizeof(uint32_t);
    share->space = create_space("graph", first_size + neighbours_size, SHMEM_SPACE_KIND_DDR);
    share->block = plan.block;
    share->vertices = plan.vertices;
    share->arcs = plan.arcs;
    share->source = plan.source;
    share->rows.first = shmem_space_malloc(share->space, first_size);
    share->rows.neighbours = shmem_space_malloc(share->space, neighbours_size);

    if (dealer) send_rows(share, &deal);
    shmem_barrier_all();
    adjacency_free(&deal.rows);

    uint64_t base = share->rows.first[0];
    for (uint32_t row = 0; row <= share->block; row++)
        share->rows.first[row] -= base;
    return deal.number;
}

uint32_t *share_gather(const struct share *share, const uint32_t *values, const uint32_t *number)
{
    uint32_t *ordered = NULL;
    shmem_barrier_all();
    if (shmem_my_pe() == 0) {
        uint32_t *dealt = allocate((size_t)shmem_n_pes() * share->block, sizeof *dealt);
        for (int pe = 0; pe < shmem_n_pes(); pe++)
            shmem_uint32_get_nbi(dealt + (size_t)pe * share->block, values, share->block, pe);
        shmem_quiet();
        ordered = allocate(share->vertices, sizeof *ordered);
        for (uint32_t vertex = 0; vertex < share->vertices; vertex++)
            ordered[vertex] = dealt[number[vertex]];
        free(dealt);
    }
    shmem_barrier_all();
    return ordered;
}
