/* The model of every collective, and the batches that they run in. */
#include "collective.h"

#include "arithmetic.h"

#include <stdlib.h>
#include <string.h>

enum { DEST_STRIDE = 3, SOURCE_STRIDE = 2 };

struct step {
    struct collective collective;
    uint64_t seed;
    struct buffer dest, source, work;
    struct step *next;
};

struct batch {
    struct arena *arena;
    struct buffer sync;
    uint64_t steps;
    struct step *first, **end;
};

static bool is_reduction(const struct routine *routine)
{
    return routine->operation != BROADCAST && !grows_with_group(routine);
}

bool can_run_in_place(const struct routine *routine)
{
    return !grows_with_group(routine);
}

bool grows_with_group(const struct routine *routine)
{
    enum operation operation = routine->operation;
    return operation == COLLECT || operation == FCOLLECT || operation == ALLTOALL ||
           operation == ALLTOALLS;
}

static int root_of(const struct step *step)
{
    return (int)(step->seed % (uint64_t)step->collective.group.size);
}

/* In a collect, the members take turns at giving all, nothing and about half. */
static size_t count_from(const struct step *step, int member)
{
    size_t count = step->collective.count;
    if (step->collective.routine->operation != COLLECT) return count;
    size_t choices[] = {count, 0, (count + 1) / 2};
    return choices[(step->seed % 3 + (size_t)member) % 3];
}

/* Writes the block that one member sends to another, with a stride. */
static void fill_block(const struct step *step, int from, int to, unsigned char *out, size_t stride)
{
    const struct type *type = step->collective.routine->type;
    size_t count = count_from(step, from);
    uint64_t seed = mix(mix(step->seed, (uint64_t)from), (uint64_t)to);
    if (stride == 1) {
        fill_values(type, out, count, seed);
        return;
    }
    unsigned char *block = allocate(count * type->size);
    fill_values(type, block, count, seed);
    for (size_t i = 0; i < count; i++)
        memcpy(out + i * stride * type->size, block + i * type->size, type->size);
    free(block);
}

static void model_reduction(const struct step *step, unsigned char *source, unsigned char *result)
{
    const struct collective *c = &step->collective;
    enum operation operation = c->routine->operation;
    int contributors = c->group.size;
    if (operation == INSCAN || operation == EXSCAN) {
        contributors = c->group.me + (operation == INSCAN);
        operation = SUM;
    }
    struct reduction reduction = {c->routine->type, operation, c->group.size, c->count, step->seed};
    fill_operands(&reduction, c->group.me, source);
    fill_results(&reduction, contributors, result);
}

static void model_broadcast(const struct step *step, unsigned char *source, unsigned char *result)
{
    const struct collective *c = &step->collective;
    fill_block(step, c->group.me, 0, source, 1);
    bool left_alone = (c->routine->traits & ACTIVE_SET) && c->group.me == root_of(step);
    if (!left_alone || c->in_place) fill_block(step, root_of(step), 0, result, 1);
}

static void model_collect(const struct step *step, unsigned char *source, unsigned char *result)
{
    const struct collective *c = &step->collective;
    fill_block(step, c->group.me, 0, source, 1);
    for (int member = 0; member < c->group.size; member++) {
        fill_block(step, member, 0, result, 1);
        result += count_from(step, member) * c->routine->type->size;
    }
}

static void model_alltoall(const struct step *step, unsigned char *source, unsigned char *result)
{
    const struct collective *c = &step->collective;
    bool strided = c->routine->operation == ALLTOALLS;
    size_t dest_stride = strided ? DEST_STRIDE : 1, source_stride = strided ? SOURCE_STRIDE : 1;
    for (int member = 0; member < c->group.size; member++) {
        size_t offset = (size_t)member * c->count * c->routine->type->size;
        fill_block(step, c->group.me, member, source + offset * source_stride, source_stride);
        fill_block(step, member, c->group.me, result + offset * dest_stride, dest_stride);
    }
}

/* Fills the source, and says what the destination must become. */
static void model(struct step *step)
{
    const struct routine *routine = step->collective.routine;
    unsigned char *source = step->collective.in_place ? step->dest.data : step->source.data;
    if (is_reduction(routine))
        model_reduction(step, source, step->dest.expected);
    else if (routine->operation == BROADCAST)
        model_broadcast(step, source, step->dest.expected);
    else if (routine->operation == COLLECT || routine->operation == FCOLLECT)
        model_collect(step, source, step->dest.expected);
    else
        model_alltoall(step, source, step->dest.expected);
    buffer_accept(&step->source);
}

static void create_buffers(struct step *step, struct arena *arena)
{
    const struct collective *c = &step->collective;
    enum operation operation = c->routine->operation;
    size_t dest = c->count, source = c->in_place ? 0 : c->count, work = 0;
    if (grows_with_group(c->routine)) dest *= (size_t)c->group.size;
    if (operation == ALLTOALL) source = dest;
    if (operation == ALLTOALLS) {
        source = dest * SOURCE_STRIDE;
        dest *= DEST_STRIDE;
    }
    if (is_reduction(c->routine) && (c->routine->traits & ACTIVE_SET)) {
        work = c->count / 2 + 1;
        if (work < SHMEM_REDUCE_MIN_WRKDATA_SIZE) work = SHMEM_REDUCE_MIN_WRKDATA_SIZE;
    }
    /* Arrays need no more alignment than their elements, whatever vector code would like. */
    const struct type *type = c->routine->type;
    step->dest = buffer_create(arena, type, dest, step->seed / 8 % 3 * type->size);
    step->source = buffer_create(arena, type, source, step->seed / 32 % 3 * type->size);
    step->work = buffer_create(arena, type, work, 0);
}

struct batch *batch_begin(struct arena *arena)
{
    arena_restart(arena);
    struct batch *batch = allocate(sizeof *batch);
    batch->arena = arena;
    batch->end = &batch->first;
    batch->sync = buffer_create(arena, &type_long, SHMEM_SYNC_SIZE, 0);
    for (int i = 0; i < SHMEM_SYNC_SIZE; i++)
        ((long *)batch->sync.data)[i] = SHMEM_SYNC_VALUE;
    buffer_accept(&batch->sync);
    return batch;
}

void batch_add(struct batch *batch, struct collective collective)
{
    struct step *step = allocate(sizeof *step);
    step->collective = collective;
    step->seed = mix(batch->steps++, collective.count);
    create_buffers(step, batch->arena);
    if (collective.group.me >= 0) model(step);
    *batch->end = step;
    batch->end = &step->next;
}

static void describe_step(const struct batch *batch, const struct step *step, const char *when)
{
    const struct collective *c = &step->collective;
    describe("%s %s of %zu elements%s on %s, PEs from %d by %d, %d of them, root %d", when,
             c->routine->name, c->count, c->in_place ? " in place" : "", batch->arena->name,
             c->group.start, c->group.stride, c->group.size, root_of(step));
}

static void run_step(const struct batch *batch, struct step *step)
{
    const struct collective *c = &step->collective;
    struct call call = {.team = c->group.team,
                        .dest = step->dest.data,
                        .source = c->in_place ? step->dest.data : step->source.data,
                        .count = count_from(step, c->group.me),
                        .dest_stride = DEST_STRIDE,
                        .source_stride = SOURCE_STRIDE,
                        .pe = root_of(step)};
    if (c->null_pointers) call.source = call.dest = NULL;
    if (c->routine->traits & ACTIVE_SET) {
        call.set_start = c->group.start;
        call.set_log_stride = log_stride(&c->group);
        call.set_size = c->group.size;
        call.work = step->work.data;
        call.sync = (long *)batch->sync.data;
    }
    describe_step(batch, step, "on return from");
    c->routine->invoke(&call);
    CHECK_EQUAL(call.result, 0);
    CHECK_BUFFER(&step->dest);
    CHECK_BUFFER(&step->source);

    /* Both are ours again: a peer that still reads them gets a wrong result, and one that still
     * writes is caught after the barrier. */
    buffer_reuse(&step->dest);
    buffer_reuse(&step->source);
}

void batch_run(struct batch *batch)
{
    arena_barrier(batch->arena);
    for (struct step *step = batch->first; step; step = step->next)
        if (step->collective.group.me >= 0) run_step(batch, step);
    arena_barrier(batch->arena);

    for (struct step *step = batch->first, *next; step; step = next) {
        describe_step(batch, step, "long after");
        buffer_accept(&step->work);
        CHECK_BUFFER(&step->dest);
        CHECK_BUFFER(&step->source);
        CHECK_BUFFER(&step->work);
        buffer_destroy(&step->dest);
        buffer_destroy(&step->source);
        buffer_destroy(&step->work);
        next = step->next;
        free(step);
    }
    CHECK_BUFFER(&batch->sync);
    buffer_destroy(&batch->sync);
    free(batch);
}
