/* card_options SCENE...: PE 0 uses one of the card's options on the last PE, and checks the result.
 * The tests tell from the counters how it was done. */
#include <shmem.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { KIB = 1024, MIB = 1024 * KIB, PAGE_WORDS = 512 };

static int me, far;

static void require(bool holds, const char *what, long which)
{
    if (holds) return;
    fprintf(stderr, "PE %d: it is not so that %s (%ld)\n", me, what, which);
    shmem_global_exit(1);
}

static void fill(unsigned char *bytes, size_t size, size_t seed)
{
    for (size_t i = 0; i < size; i++)
        bytes[i] = (unsigned char)((i + seed * 101) % 251);
}

struct shape {
    ptrdiff_t dest_stride, source_stride, size, count;
};

static ptrdiff_t first_block(ptrdiff_t stride, ptrdiff_t count)
{
    return 3 + (stride < 0 ? -stride * (count - 1) : 0);
}

enum { STRIDED_ROOM = 160 * KIB };

static void move_shape(struct shape shape, bool is_put, unsigned char *remote, unsigned char *local,
                       long which)
{
    static unsigned char expected[STRIDED_ROOM], original[STRIDED_ROOM];
    unsigned char *dest = is_put ? remote : local, *source = is_put ? local : remote;
    ptrdiff_t to = first_block(shape.dest_stride, shape.count),
              from = first_block(shape.source_stride, shape.count);
    fill(source, STRIDED_ROOM, (size_t)which);
    memcpy(original, source, STRIDED_ROOM);
    memset(dest, 0xff, STRIDED_ROOM);
    memset(expected, 0xff, STRIDED_ROOM);
    for (ptrdiff_t i = 0; i < shape.count; i++)
        memcpy(expected + to + i * shape.dest_stride, original + from + i * shape.source_stride,
               (size_t)shape.size);
    shmem_barrier_all();
    if (me == 0) {
        (is_put ? shmem_uchar_ibput : shmem_uchar_ibget)(
            dest + to, source + from, shape.dest_stride, shape.source_stride, (size_t)shape.size,
            (size_t)shape.count, far);
        /* A packet that is sent again must still carry the old bytes. */
        if (is_put) memset(source, 0, STRIDED_ROOM);
    }
    if (is_put) shmem_barrier_all();
    if (me == (is_put ? far : 0))
        require(!memcmp(dest, expected, STRIDED_ROOM), "just the blocks arrived", which);
    if (!is_put) shmem_barrier_all();
}

/* Forwards, backwards and on the spot; then past a stripe, a piece of the bounce ring, and the
 * longest block that the ring takes. */
static void shapes(void)
{
    static const struct shape all[] = {{3, 5, 1, 9},
                                       {-24, 16, 8, 7},
                                       {72, -4099, 70, 5},
                                       {0, 8, 8, 4},
                                       {16, 0, 16, 3},
                                       {-5003, -5001, 5000, 8},
                                       {100, 6000, 6000, 7},
                                       {40001, -33000, 32769, 2},
                                       {-66000, 65537, 65537, 2}};
    unsigned char *remote = shmem_malloc(STRIDED_ROOM);
    unsigned char *locals[] = {shmem_malloc(STRIDED_ROOM), malloc(STRIDED_ROOM)};
    for (long i = 0; i < 4 * (long)(sizeof all / sizeof *all); i++)
        move_shape(all[i / 4], i % 2, remote, locals[i / 2 % 2], i);
    free(locals[1]);
}

/* 20 puts and 20 gets, of 16 elements each. */
static void iputs(void)
{
    enum { COUNT = 16 };
    static long remote[3 * COUNT];
    for (long round = 0; me == 0 && round < 20; round++) {
        long out[COUNT], back[2 * COUNT];
        for (long i = 0; i < COUNT; i++)
            out[i] = round * COUNT + i;
        shmem_long_iput(remote, out, 3, 1, COUNT, far);
        shmem_fence();
        shmem_long_iget(back, remote, 2, 3, COUNT, far);
        for (long i = 0; i < COUNT; i++)
            require(back[2 * i] == out[i], "the element came back", i);
    }
}

/* Each of the first 56 lands far from the last, where the card would have to find the page. The
 * rest take every place among the receipts, several times round. */
static void lines(void)
{
    enum { LINE = 64, APART = MIB, MANY = 150 };
    unsigned char *remote = shmem_malloc(2 * LINE), *spread = shmem_malloc((size_t)LINE * APART);
    static unsigned char back[MANY][LINE + 1];
    fill(remote, 2 * LINE, 1);
    shmem_barrier_all();
    if (me != 0) return;
    for (size_t size = 9; size <= LINE; size++) {
        unsigned char *dest = spread + (size - 1) * APART;
        dest[size] = 0xff;
        shmem_getmem(dest, remote + size, size, far);
        require(!memcmp(dest, remote + size, size) && dest[size] == 0xff, "it came", (long)size);
    }
    for (size_t i = 0; i < MANY; i++)
        shmem_getmem_nbi(back[i], remote + i % LINE, 1 + i * 11 % LINE, far);
    shmem_quiet();
    for (size_t i = 0; i < MANY; i++)
        require(!memcmp(back[i], remote + i % LINE, 1 + i * 11 % LINE), "it came later", (long)i);
}

static void batch(void)
{
    enum { PUTS = 512 };
    static long table[PUTS];
    shmem_ctx_session_start(SHMEM_CTX_DEFAULT, SHMEM_CTX_SESSION_BATCH, NULL, 0);
    for (long i = 0; me == 0 && i < PUTS; i++)
        shmem_long_p(&table[i * 7 % PUTS], i + 1, far);
    shmem_barrier_all();
    shmem_ctx_session_stop(SHMEM_CTX_DEFAULT);
    for (long i = 0; me == far && i < PUTS; i++)
        require(table[i * 7 % PUTS] == i + 1, "the put arrived", i);
}

/* Neither PE calls the library while it waits for the other's batch of one. */
static void unfinished_batch(void)
{
    static long ball;
    shmem_ctx_session_start(SHMEM_CTX_DEFAULT, SHMEM_CTX_SESSION_BATCH, NULL, 0);
    for (long round = 1; round <= 10; round++) {
        if (me == 0) shmem_long_p(&ball, round, far);
        while (__atomic_load_n(&ball, __ATOMIC_ACQUIRE) != round)
            usleep(200);
        if (me == far) shmem_long_p(&ball, round, 0);
    }
}

/* Of every width, while a get is under way, to more places than a window has panes, and then more
 * than it has credits. */
static void scalars(void)
{
    enum { PLACES = 20, MANY = 200 };
    struct place {
        long wide;
        int middling;
        short narrow;
        char byte, untouched;
        char rest[MIB - 16];
    } *places = shmem_malloc(PLACES * sizeof *places);
    static long many[MANY];
    for (int i = 0; i < PLACES; i++)
        places[i].untouched = 'u';
    shmem_barrier_all();
    for (int turn = 0; me == 0 && turn < 2 * PLACES; turn++) {
        struct place *place = &places[turn % PLACES];
        if (turn % 10 == 0) shmem_getmem_nbi(places->rest, places->rest, 16 * KIB, far);
        shmem_long_p(&place->wide, -turn, far);
        shmem_int_p(&place->middling, -turn, far);
        shmem_short_p(&place->narrow, (short)-turn, far);
        shmem_char_p(&place->byte, (char)turn, far);
        if (turn % 10 == 9) shmem_quiet();
    }
    for (long i = 0; me == 0 && i < MANY; i++)
        shmem_long_p(&many[i], i + 1, far);
    shmem_barrier_all();
    for (int turn = PLACES; me == far && turn < 2 * PLACES; turn++) {
        const struct place *place = &places[turn % PLACES];
        require(place->wide == -turn && place->middling == -turn && place->narrow == -turn &&
                    place->byte == turn && place->untouched == 'u',
                "each store arrived", turn);
    }
    for (long i = 0; me == far && i < MANY; i++)
        require(many[i] == i + 1, "the put arrived", i);
}

/* Stores against descriptors on both twins. A context gives its window up for a while once it has
 * had to wait, so each round has its own. */
static void two_paths(void)
{
    enum { ROUNDS = 24 };
    static long pages[2][PAGE_WORDS], page[PAGE_WORDS];
    for (long round = 1; me == 0 && round <= ROUNDS; round++) {
        shmem_ctx_t ctx;
        require(shmem_ctx_create(0, &ctx) == 0, "a context was made", round);
        for (int i = 0; i < 2; i++)
            shmem_ctx_long_p(ctx, pages[i], round, far);
        shmem_ctx_quiet(ctx);
        require(shmem_long_g(pages[1], far) == round, "a quiet completed the store", round);

        page[0] = -round;
        for (int i = 0; i < 2; i++)
            shmem_ctx_long_p(ctx, pages[i], 0, far);
        shmem_ctx_fence(ctx);
        for (int i = 0; i < 2; i++)
            shmem_ctx_long_put(ctx, pages[i], page, PAGE_WORDS, far);
        shmem_ctx_quiet(ctx);
        for (int i = 0; i < 2; i++)
            require(shmem_long_g(pages[i], far) == -round, "the put followed the store", round);
    }
    for (long round = 1; me == 0 && round <= 4; round++) {
        shmem_long_put(pages[0], page, PAGE_WORDS, far);
        shmem_fence();
        shmem_long_p(pages[0], round, far);
        shmem_quiet();
        require(shmem_long_g(pages[0], far) == round, "the scalar put followed the long one",
                round);
    }
}

static void bulk(void)
{
    enum { SIZE = 256 * KIB };
    unsigned char *buffer = shmem_malloc(SIZE), *back = malloc(SIZE);
    if (me == 0) {
        fill(buffer, SIZE, 3);
        shmem_putmem(buffer, buffer, SIZE, far);
        shmem_quiet();
        shmem_getmem(back, buffer, SIZE, far);
        require(!memcmp(back, buffer, SIZE), "the bytes came back", 0);
    }
    free(back);
}

static unsigned draw(unsigned limit)
{
    static uint32_t state = 1;
    state = state * 1664525 + 1013904223;
    return (state >> 16) % limit;
}

enum { PAGES = 2 };
static long fenced_pages[PAGES][PAGE_WORDS];

/* Changes the first word of the page, or reads it. Returns what it then holds. */
static long use_page(long *page, long holds, long step)
{
    static long source[PAGE_WORDS];
    source[0] = step;
    switch (draw(8)) {
    case 0:
        shmem_long_p(page, step, far);
        return step;
    case 1:
        shmem_long_atomic_add(page, step, far);
        return holds + step;
    case 2:
        require(shmem_long_atomic_fetch_inc(page, far) == holds, "an atomic saw the last", step);
        return holds + 1;
    case 3:
        shmem_long_get(source, page, PAGE_WORDS, far);
        require(source[0] == holds, "a get saw the last", step);
        return holds;
    case 4:
        shmem_long_iput(page, source, 2, 1, 2, far);
        return step;
    default:
        shmem_long_put(page, source, PAGE_WORDS, far);
        return step;
    }
}

/* Whatever paths and twins they take, the operations on a word take effect in the order of their
 * fences. Every other stretch is a batch. */
static void fences(void)
{
    long holds[PAGES] = {0};
    for (long step = 1; me == 0 && step <= 120; step++) {
        if (step % 40 == 20)
            shmem_ctx_session_start(SHMEM_CTX_DEFAULT, SHMEM_CTX_SESSION_BATCH, NULL, 0);
        if (step % 40 == 0) shmem_ctx_session_stop(SHMEM_CTX_DEFAULT);
        for (unsigned i = 0, used = 1 + draw(PAGES); i < used; i++)
            holds[i] = use_page(fenced_pages[i], holds[i], step);
        shmem_fence();
    }
    for (int i = 0; me == 0 && i < PAGES; i++)
        require(shmem_long_g(fenced_pages[i], far) == holds[i], "the last came last", i);
}

/* A get or an atomic that overlaps a put with no fence between, whichever way the put went. */
static void reads_back(void)
{
    static long remote[2 * PAGE_WORDS], local[PAGE_WORDS];
    for (long step = 1; me == 0 && step <= 48; step++) {
        long *last = &remote[PAGE_WORDS - 1];
        for (int i = 0; i < PAGE_WORDS; i++)
            local[i] = step;
        if (step % 4 == 0)
            shmem_long_p(last, step, far);
        else if (step % 4 == 1)
            shmem_long_iput(last + PAGE_WORDS - 1, local, -1, 1, PAGE_WORDS, far);
        else
            shmem_long_put(remote, local, PAGE_WORDS, far);
        long seen = step % 3 ? shmem_long_g(last, far) : shmem_long_atomic_fetch(last, far);
        require(seen == step, "the read followed the put", step);
        shmem_long_atomic_inc(last, far);
        shmem_long_get(local, remote, PAGE_WORDS, far);
        require(local[PAGE_WORDS - 1] == step + 1, "the get followed the atomic", step);
        shmem_quiet();
    }
}

/* With no fence between them, in a batch or out of one. */
static void atomics_in_order(void)
{
    enum { SWAPS = 100 };
    static long word, old[SWAPS];
    for (long i = 0; me == 0 && i < SWAPS; i++) {
        if (i == 10) shmem_ctx_session_start(SHMEM_CTX_DEFAULT, SHMEM_CTX_SESSION_BATCH, NULL, 0);
        shmem_long_atomic_swap_nbi(&old[i], &word, i + 1, far);
    }
    shmem_quiet();
    for (long i = 0; me == 0 && i < SWAPS; i++)
        require(old[i] == i, "the swap followed the one before", i);
}

/* The target looks at the data as soon as it sees the signal. */
static void signals(void)
{
    enum { SIZE = 40 * KIB };
    static uint64_t arrived;
    unsigned char *buffer = shmem_malloc(SIZE), *message = malloc(SIZE);
    for (uint64_t round = 1; round <= 8; round++) {
        fill(message, SIZE, round);
        if (me == 0)
            shmem_putmem_signal(buffer, message, SIZE, &arrived, round, SHMEM_SIGNAL_SET, far);
        if (me == far) {
            shmem_uint64_wait_until(&arrived, SHMEM_CMP_EQ, round);
            require(!memcmp(buffer, message, SIZE), "the signal followed its data", (long)round);
        }
        shmem_barrier_all();
    }
    free(message);
}

int main(int argc, char **argv)
{
    static const struct {
        const char *name;
        void (*play)(void);
    } scenes[] = {{"shapes", shapes},
                  {"iputs", iputs},
                  {"lines", lines},
                  {"batch", batch},
                  {"unfinished-batch", unfinished_batch},
                  {"scalars", scalars},
                  {"two-paths", two_paths},
                  {"bulk", bulk},
                  {"fences", fences},
                  {"reads-back", reads_back},
                  {"atomics-in-order", atomics_in_order},
                  {"signals", signals}};
    shmem_init();
    me = shmem_my_pe();
    far = shmem_n_pes() - 1;
    for (int i = 1; i < argc; i++) {
        size_t scene = 0;
        while (strcmp(argv[i], scenes[scene].name) != 0)
            require(++scene < sizeof scenes / sizeof *scenes, "the scene is known", i);
        scenes[scene].play();
        shmem_ctx_session_stop(SHMEM_CTX_DEFAULT);
        shmem_barrier_all();
    }
    shmem_finalize();
    return 0;
}
