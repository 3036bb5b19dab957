/* Every collective that carries data, for every type, on teams and on active sets. */
#include "support/collective.h"

static _Alignas(LARGEST_ELEMENT) unsigned char global_data[4 * MIB];
static const struct routine *routines;

static struct group group_for(const struct arena *arena, const struct routine *routine)
{
    return routine->traits & ACTIVE_SET ? active_set_of(&arena->owners) : arena->owners;
}

static void test_every_routine(struct arena *arena)
{
    struct batch *batch = batch_begin(arena);
    for (const struct routine *routine = routines; routine->name; routine++) {
        /* Reductions get enough elements for a vector and a remainder. */
        size_t count = grows_with_group(routine) ? 3 : is_large_job() ? 9 : 67;
        batch_add(batch, (struct collective){routine, group_for(arena, routine), count,
                                             .in_place = false});
        if (can_run_in_place(routine) && !is_large_job())
            batch_add(batch,
                      (struct collective){routine, group_for(arena, routine), 1, .in_place = true});
    }
    batch_run(batch);
}

static void test_no_elements(struct arena *arena)
{
    struct batch *batch = batch_begin(arena);
    for (const struct routine *routine = routines; routine->name; routine++) {
        if (routine->type != &type_int && routine->type->category != OPAQUE) continue;
        struct group group = group_for(arena, routine);
        batch_add(batch, (struct collective){routine, group, 0, .null_pointers = false});
        batch_add(batch, (struct collective){routine, group, 0, .null_pointers = true});
    }
    batch_run(batch);
}

int main(int argc, char **argv)
{
    start_test();
    routines = choose_spelling(argc, argv)->collectives;
    on_each_memory(global_data, sizeof global_data, test_every_routine);
    on_each_memory(global_data, sizeof global_data, test_no_elements);
    return finish_test();
}
