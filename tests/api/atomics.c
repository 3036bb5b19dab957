/* Every atomic, current and deprecated: the value it leaves, the value it returns, and that the
 * words on either side stay as they were. */
#include "routines/routines.h"
#include "support/buffer.h"

#include <stdlib.h>

static _Alignas(LARGEST_ELEMENT) unsigned char global_data[256 * KIB];
static const struct routine *routines;

enum { VARIANTS = 3 };

struct operands {
    uint64_t old, operand, condition;
};

struct update {
    const struct routine *routine;
    int variant;
    struct buffer word, fetched;
};

/* Variant 0 is random, and its compare-swap succeeds. The others carry across the middle and out
 * of the top of the word, and their compare-swaps miss by the highest and the lowest bit. */
static struct operands operands_for(const struct update *update, int target)
{
    uint64_t random = mix((uint64_t)target, (uint64_t)(update->routine - routines));
    uint64_t top = top_bit(update->routine->type),
             half = UINT64_MAX >> (64 - 4 * update->word.size);
    struct operands operands = {random, mix(random, 1), random};
    if (update->variant == 1) {
        operands.old = random | half;
        operands.condition = operands.old ^ top;
    } else if (update->variant == 2) {
        operands.old = UINT64_MAX;
        operands.condition = operands.old ^ 1;
    }
    return operands;
}

static uint64_t new_value(enum operation operation, struct operands operands)
{
    switch (operation) {
    case SET:
        return operands.operand;
    case COMPARE_SWAP:
        return operands.old == operands.condition ? operands.operand : operands.old;
    case INCREMENT:
        return operands.old + 1;
    case SUM:
        return operands.old + operands.operand;
    case AND:
        return operands.old & operands.operand;
    case OR:
        return operands.old | operands.operand;
    case XOR:
        return operands.old ^ operands.operand;
    default:
        return operands.old;
    }
}

static struct update prepare(struct arena *arena, const struct routine *routine, int variant)
{
    const struct type *type = routine->type;
    struct update update = {.routine = routine, .variant = variant};
    /* The skew tries both halves of a 64-bit word. */
    update.word = buffer_create(arena, type, 1, (size_t)variant % 2 * type->size);
    update.fetched = buffer_create(NULL, type, 1, 0);

    struct operands here = operands_for(&update, my_pe);
    store_bits(type, update.word.data, here.old);
    store_bits(type, update.word.expected, new_value(routine->operation, here));
    if (routine->traits & FETCHES)
        store_bits(type, update.fetched.expected,
                   operands_for(&update, next_pe(&arena->owners)).old);
    return update;
}

static void describe_update(const struct arena *arena, const struct update *update)
{
    describe("%s, variant %d, on %s", update->routine->name, update->variant, arena->name);
}

static void issue(const struct arena *arena, const struct update *update)
{
    int target = next_pe(&arena->owners);
    struct operands operands = operands_for(update, target);
    void *operand = allocate(sizeof(uint64_t)), *condition = allocate(sizeof(uint64_t));
    store_bits(update->routine->type, operand, operands.operand);
    store_bits(update->routine->type, condition, operands.condition);

    describe_update(arena, update);
    update->routine->invoke(&(struct call){.has_context = arena->has_context,
                                           .ctx = arena->ctx,
                                           .pe = route_to(arena, target),
                                           .dest = update->word.data,
                                           .source = operand,
                                           .condition = condition,
                                           .fetched = update->fetched.data});
    if (!(update->routine->traits & NONBLOCKING)) CHECK_BUFFER(&update->fetched);
    free(operand);
    free(condition);
}

static void test_every_routine(struct arena *arena)
{
    struct update *updates = allocate(VARIANTS * count_routines(routines) * sizeof *updates);
    size_t total = 0;
    for (const struct routine *routine = routines; routine->name; routine++) {
        if (arena->has_context && (routine->traits & NO_CONTEXT)) continue;
        for (int variant = 0; variant < VARIANTS; variant++)
            updates[total++] = prepare(arena, routine, variant);
    }

    arena_barrier(arena);
    for (size_t i = 0; i < total; i++)
        issue(arena, &updates[i]);
    shmem_ctx_quiet(arena->ctx);
    for (size_t i = 0; i < total; i++) {
        describe_update(arena, &updates[i]);
        CHECK_BUFFER(&updates[i].fetched);
    }

    arena_barrier(arena);
    for (size_t i = 0; i < total; i++) {
        describe_update(arena, &updates[i]);
        CHECK_BUFFER(&updates[i].word);
        buffer_destroy(&updates[i].word);
        buffer_destroy(&updates[i].fetched);
    }
    free(updates);
}

int main(int argc, char **argv)
{
    start_test();
    routines = choose_spelling(argc, argv)->atomics;
    on_each_route(global_data, sizeof global_data, test_every_routine);
    return finish_test();
}
