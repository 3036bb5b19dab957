/* Heat spreads over a square plate whose top edge is hot. The grid, which every step reads and
 * writes, is in HBM. Checkpoints are rarely read, so they go to CXL memory, each on the next PE.
 * At the end the grid is wiped, and the run is repeated from the last checkpoint.
 *
 *   oshrun -np 4 ./stencil [SIDE [STEPS]]
 */
#include <shmemx.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define CHECKPOINT_EVERY 25
#define HOT_EDGE 100.0

/* A PE's rows. Each copy has a halo row above and below, and a fixed cell at each end of a row. */
struct band {
    long rows;
    long rows_above; /* of the previous PE */
    long width;
    size_t bytes;    /* of a copy, the same on every PE */
    double *copy[2]; /* step N reads copy[N % 2] and writes the other */
};

static int me, pes;

static _Noreturn void fail(const char *message)
{
    if (me == 0) fprintf(stderr, "stencil: %s\n", message);
    shmem_finalize();
    exit(1);
}

static long read_number(const char *text, long least)
{
    char *end;
    long number = strtol(text, &end, 10);
    if (end == text || *end || number < least || number > 1000000)
        fail("usage: stencil [SIDE [STEPS]]; each is up to 1000000, with a row for every PE");
    return number;
}

static long rows_of(int pe, long side)
{
    return side * (pe + 1) / pes - side * pe / pes;
}

/* PREFERRED lets the same program run on a machine that has neither kind. */
static shmem_space_t create_space(shmem_space_kind_t kind, size_t size)
{
    shmem_space_config_t config = {
        .size = size, .kind = kind, .alloc_policy = SHMEM_SPACE_POLICY_PREFERRED};
    shmem_space_t space;
    if (shmem_space_create(SHMEM_TEAM_WORLD, config, &space) != 0) fail(shmemx_space_error());
    return space;
}

static const char *kind_obtained(shmem_space_t space)
{
    shmem_space_config_t got;
    shmem_space_get_config(space, &got);
    if (got.kind == SHMEM_SPACE_KIND_HBM) return "HBM";
    return got.kind == SHMEM_SPACE_KIND_CXL ? "CXL" : "ordinary memory";
}

static void relax(const struct band *band, long step)
{
    const long width = band->width;
    const double *old = band->copy[step % 2];
    double *new = band->copy[(step + 1) % 2];
    for (long row = 1; row <= band->rows; row++)
        for (long at = row * width + 1; at < (row + 1) * width - 1; at++)
            new[at] = (old[at - width] + old[at + width] + old[at - 1] + old[at + 1]) / 4;
    if (me > 0)
        shmem_double_put(&new[(band->rows_above + 1) * width], &new[width], (size_t)width, me - 1);
    if (me < pes - 1) shmem_double_put(new, &new[band->rows * width], (size_t)width, me + 1);
    shmem_barrier_all();
}

static void clear(const struct band *band)
{
    for (int i = 0; i < 2; i++) {
        memset(band->copy[i], 0, band->bytes);
        for (long column = 0; me == 0 && column < band->width; column++)
            band->copy[i][column] = HOT_EDGE;
    }
    shmem_barrier_all();
}

static double total_heat(const struct band *band, long step)
{
    static double own, total;
    own = 0;
    for (long at = band->width; at < (band->rows + 1) * band->width; at++)
        own += band->copy[step % 2][at];
    shmem_double_sum_reduce(SHMEM_TEAM_WORLD, &total, &own, 1);
    return total;
}

int main(int argc, char **argv)
{
    shmem_init();
    me = shmem_my_pe();
    pes = shmem_n_pes();
    long side = argc > 1 ? read_number(argv[1], pes) : pes > 1000 ? pes : 1000;
    long steps = argc > 2 ? read_number(argv[2], 1) : 200;
    struct band band = {.rows = rows_of(me, side),
                        .rows_above = me > 0 ? rows_of(me - 1, side) : 0,
                        .width = side + 2};
    size_t cells = (size_t)(((side + pes - 1) / pes + 2) * band.width);
    band.bytes = cells * sizeof(double);

    shmem_space_t hot = create_space(SHMEM_SPACE_KIND_HBM, 2 * band.bytes);
    shmem_space_t cold = create_space(SHMEM_SPACE_KIND_CXL, band.bytes);
    band.copy[0] = shmem_space_malloc(hot, 2 * band.bytes);
    band.copy[1] = band.copy[0] + cells;
    double *checkpoint = shmem_space_malloc(cold, band.bytes);
    if (me == 0)
        printf("on PE 0 the grid is in %s and the checkpoints are in %s\n", kind_obtained(hot),
               kind_obtained(cold));

    /* A put goes from one space to another as from any address. This one may overlap the step,
     * which only reads that copy; the step's barrier completes it. */
    int keeper = (me + 1) % pes;
    long saved = 0;
    clear(&band);
    for (long step = 0; step < steps; step++) {
        if (step % CHECKPOINT_EVERY == 0) {
            shmem_putmem_nbi(checkpoint, band.copy[step % 2], band.bytes, keeper);
            saved = step;
        }
        relax(&band, step);
    }
    double heat = total_heat(&band, steps);
    if (me == 0) printf("after %ld steps the heat is %.6f\n", steps, heat);

    clear(&band);
    shmem_getmem(band.copy[saved % 2], checkpoint, band.bytes, keeper);
    for (long step = saved; step < steps; step++)
        relax(&band, step);
    heat = total_heat(&band, steps);
    if (me == 0) printf("again from the checkpoint at step %ld, it is %.6f\n", saved, heat);

    shmem_space_free(cold, checkpoint);
    shmem_space_free(hot, band.copy[0]);
    shmem_space_destroy(cold);
    shmem_space_destroy(hot);
    shmem_finalize();
    return 0;
}
