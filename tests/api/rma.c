/* Every put and get, to and from the next PE of a ring, with many sizes, strides and alignments. */
#include "routines/routines.h"
#include "support/buffer.h"

#include <stdlib.h>
#include <string.h>

static _Alignas(LARGEST_ELEMENT) unsigned char global_data[3 * MIB];
static const struct routine *routines;

/* Every transfer is `count` blocks of `block` elements. */
struct shape {
    size_t count, block, dest_stride, source_stride;
    size_t dest_skew, source_skew;
};

struct transfer {
    const struct routine *routine;
    struct shape shape;
    struct buffer dest, source;
};

enum { MOST_TRANSFERS = 1024 };
static struct transfer *batch;
static size_t batch_size;

static bool is_put(const struct routine *routine)
{
    enum operation operation = routine->operation;
    return operation == PUT_ONE || operation == PUT || operation == PUT_STRIDED ||
           operation == PUT_BLOCKS;
}

/* Drops what the routine cannot express. */
static struct shape fit_shape(const struct routine *routine, struct shape shape)
{
    enum operation operation = routine->operation;
    if (operation == PUT_BLOCKS || operation == GET_BLOCKS) return shape;
    shape.block = 1;
    if (operation == PUT_STRIDED || operation == GET_STRIDED) return shape;
    shape.dest_stride = shape.source_stride = 1;
    if (operation == PUT_ONE || operation == GET_ONE) shape.count = 1;
    return shape;
}

static size_t extent(const struct shape *shape, size_t stride)
{
    return shape->count ? (shape->count - 1) * stride + shape->block : 0;
}

static void add_transfer(struct arena *arena, const struct routine *routine, struct shape shape)
{
    CHECK(batch_size < MOST_TRANSFERS);
    const struct type *type = routine->type;
    bool put = is_put(routine);
    shape = fit_shape(routine, shape);
    size_t dest_count = extent(&shape, shape.dest_stride);
    size_t source_count = extent(&shape, shape.source_stride);

    struct transfer *transfer = &batch[batch_size++];
    transfer->routine = routine;
    transfer->shape = shape;
    transfer->dest = buffer_create(put ? arena : NULL, type, dest_count, shape.dest_skew);
    transfer->source = buffer_create(put ? NULL : arena, type, source_count, shape.source_skew);
    buffer_fill(&transfer->source, mix((uint64_t)my_pe, batch_size));

    int origin = put ? previous_pe(&arena->owners) : next_pe(&arena->owners);
    unsigned char *sent = allocate(transfer->source.size);
    fill_values(type, sent, source_count, mix((uint64_t)origin, batch_size));
    if (dest_count == shape.count * shape.block && source_count == dest_count)
        memcpy(transfer->dest.expected, sent, transfer->dest.size);
    else
        for (size_t i = 0; i < shape.count; i++)
            memcpy(transfer->dest.expected + i * shape.dest_stride * type->size,
                   sent + i * shape.source_stride * type->size, shape.block * type->size);
    free(sent);
}

static void describe_transfer(const struct arena *arena, const struct transfer *transfer)
{
    const struct shape *shape = &transfer->shape;
    describe("%s on %s: %zu blocks of %zu, strides %zu and %zu, skews %zu and %zu",
             transfer->routine->name, arena->name, shape->count, shape->block, shape->dest_stride,
             shape->source_stride, shape->dest_skew, shape->source_skew);
}

static struct call call_to_next(const struct arena *arena, const struct shape *shape)
{
    return (struct call){.has_context = arena->has_context,
                         .ctx = arena->ctx,
                         .pe = route_to(arena, next_pe(&arena->owners)),
                         .count = shape->count,
                         .block = shape->block,
                         .dest_stride = (ptrdiff_t)shape->dest_stride,
                         .source_stride = (ptrdiff_t)shape->source_stride};
}

static void issue(const struct arena *arena, struct transfer *transfer)
{
    struct call call = call_to_next(arena, &transfer->shape);
    call.dest = transfer->dest.data;
    call.source = transfer->source.data;
    describe_transfer(arena, transfer);
    transfer->routine->invoke(&call);

    if (transfer->routine->traits & NONBLOCKING) return;
    if (is_put(transfer->routine)) {
        CHECK_BUFFER(&transfer->source);
        buffer_reuse(&transfer->source);
    } else {
        CHECK_BUFFER(&transfer->dest);
    }
}

static void run_batch(struct arena *arena)
{
    arena_barrier(arena);
    for (size_t i = 0; i < batch_size; i++)
        issue(arena, &batch[i]);

    /* A quiet alone hands back the local buffers of nonblocking transfers. */
    shmem_ctx_quiet(arena->ctx);
    for (size_t i = 0; i < batch_size; i++) {
        describe_transfer(arena, &batch[i]);
        if (is_put(batch[i].routine))
            buffer_reuse(&batch[i].source);
        else
            CHECK_BUFFER(&batch[i].dest);
    }

    arena_restart(arena);
    for (size_t i = 0; i < batch_size; i++) {
        describe_transfer(arena, &batch[i]);
        CHECK_BUFFER(&batch[i].dest);
        CHECK_BUFFER(&batch[i].source);
        buffer_destroy(&batch[i].dest);
        buffer_destroy(&batch[i].source);
    }
    batch_size = 0;
}

static void test_every_routine(struct arena *arena)
{
    for (const struct routine *routine = routines; routine->name; routine++)
        add_transfer(arena, routine, (struct shape){5, 3, 4, 7, 0, 0});
    run_batch(arena);
}

static void test_nothing_to_move(struct arena *arena)
{
    for (const struct routine *routine = routines; routine->name; routine++) {
        if (routine->operation == PUT_ONE || routine->operation == GET_ONE) continue;
        struct shape no_blocks = {0, 2, 2, 2, 0, 0}, empty_blocks = {2, 0, 1, 1, 0, 0};
        add_transfer(arena, routine, no_blocks);

        describe("%s with NULL on %s", routine->name, arena->name);
        struct call call = call_to_next(arena, &no_blocks);
        routine->invoke(&call);
        if (routine->operation != PUT_BLOCKS && routine->operation != GET_BLOCKS) continue;
        call = call_to_next(arena, &empty_blocks);
        routine->invoke(&call);
    }
    run_batch(arena);
}

static void test_strides(struct arena *arena)
{
    static const char *const names[] = {
        "shmem_iput8",   "shmem_iget16", "shmem_iput32", "shmem_long_iput", "shmem_double_iget",
        "shmem_iget128", "shmem_ibput8", "shmem_ibget8", "shmem_int_ibput", "shmem_ibget64"};
    static const struct shape shapes[] = {
        {1, 1, 1, 1, 0, 0}, {1, 4, 9, 6, 0, 0},   {9, 1, 1, 1, 0, 0},       {9, 1, 1, 3, 0, 0},
        {9, 1, 3, 1, 0, 0}, {6, 4, 4, 4, 0, 0},   {6, 4, 4, 5, 0, 0},       {6, 4, 5, 4, 0, 0},
        {6, 2, 7, 7, 0, 0}, {130, 1, 2, 3, 0, 0}, {3, 700, 701, 1025, 0, 0}};
    for (size_t name = 0; name < COUNT_OF(names); name++)
        for (size_t shape = 0; shape < COUNT_OF(shapes); shape++)
            add_transfer(arena, find_routine(routines, names[name]), shapes[shape]);
    run_batch(arena);
}

static void add_bytes(struct arena *arena, size_t size, size_t dest_skew, size_t source_skew)
{
    static const char *const names[] = {"shmem_putmem", "shmem_getmem", "shmem_putmem_nbi",
                                        "shmem_getmem_nbi"};
    for (size_t i = 0; i < COUNT_OF(names); i++)
        add_transfer(arena, find_routine(routines, names[i]),
                     (struct shape){size, 1, 1, 1, dest_skew, source_skew});
}

static void test_sizes_and_alignments(struct arena *arena)
{
    for (size_t size = 1; size <= 18; size++) {
        add_bytes(arena, size, 0, 0);
        add_bytes(arena, size, size % 8, 0);
        add_bytes(arena, size, 7, size % 5);
    }
    for (size_t power = 32; power <= 16 * KIB; power *= 2) {
        add_bytes(arena, power - 1, 1, 0);
        add_bytes(arena, power, 0, 0);
        add_bytes(arena, power, 5, 3);
        add_bytes(arena, power + 1, 0, 15);
    }
    run_batch(arena);

    add_bytes(arena, (size_t)(is_large_job() ? 64 : 640) * KIB + 3, 9, 2);
    run_batch(arena);
}

static void test_all_pairs(struct arena *arena)
{
    const struct group *owners = &arena->owners;
    long *inbox = arena_restart_zeroed(arena, (size_t)owners->size * sizeof *inbox);
    describe("every PE to every PE on %s", arena->name);
    for (int member = 0; member < owners->size; member++) {
        int pe = world_pe(owners, member);
        shmem_ctx_long_p(arena->ctx, &inbox[owners->me], 1000L * my_pe + pe, route_to(arena, pe));
    }
    arena_barrier(arena);
    for (int member = 0; member < owners->size; member++) {
        int pe = world_pe(owners, member);
        CHECK_EQUAL(inbox[member], 1000L * pe + my_pe);
        CHECK_EQUAL(shmem_ctx_long_g(arena->ctx, &inbox[owners->me], route_to(arena, pe)),
                    1000L * my_pe + pe);
    }
}

/* An object may end where its space ends, and a strided transfer ends at its last element. */
static void test_end_of_space(void)
{
    struct group world = world_group();
    size_t count = 4 * KIB / sizeof(long), last = count - 1;
    shmem_space_t space = create_space(&world, 4 * KIB);
    long *all = shmem_space_calloc(space, count, sizeof *all);
    CHECK(all != NULL);

    describe("the last bytes of a space");
    long sent[2] = {my_pe + 1, -my_pe - 1}, fetched[2] = {0};
    shmem_long_iput(all, sent, (ptrdiff_t)last, 1, 2, next_pe(&world));
    shmem_barrier_all();
    CHECK_EQUAL(all[0], previous_pe(&world) + 1);
    CHECK_EQUAL(all[last], -previous_pe(&world) - 1);
    CHECK_EQUAL(shmem_long_g(&all[last], next_pe(&world)), sent[1]);
    shmem_long_ibget(fetched, all, 1, (ptrdiff_t)last, 1, 2, next_pe(&world));
    CHECK(memcmp(fetched, sent, sizeof sent) == 0);
    shmem_barrier_all();
    shmem_space_destroy(space);
}

int main(int argc, char **argv)
{
    start_test();
    const struct spelling *spelling = choose_spelling(argc, argv);
    routines = spelling->transfers;
    batch = allocate(MOST_TRANSFERS * sizeof *batch);

    on_each_route(global_data, sizeof global_data, test_every_routine);
    on_each_memory(global_data, sizeof global_data, test_nothing_to_move);
    if (spelling == &typed_spelling) {
        on_each_memory(global_data, sizeof global_data, test_strides);
        on_each_memory(global_data, sizeof global_data, test_sizes_and_alignments);
        on_each_route(global_data, sizeof global_data, test_all_pairs);
        test_end_of_space();
    }
    free(batch);
    return finish_test();
}
