/* Each collective at the sizes where algorithms tend to change, and with a million elements. */
#include "support/collective.h"

static _Alignas(LARGEST_ELEMENT) unsigned char global_data[12 * MIB];

static void add(struct batch *batch, const struct arena *arena, const char *name, size_t bytes,
                bool in_place)
{
    const struct routine *routine = find_routine(typed_spelling.collectives, name);
    struct group group =
        routine->traits & ACTIVE_SET ? active_set_of(&arena->owners) : arena->owners;
    size_t count = (bytes + routine->type->size - 1) / routine->type->size;
    batch_add(batch, (struct collective){routine, group, count,
                                         .in_place = in_place && can_run_in_place(routine)});
}

static void test_sizes(struct arena *arena)
{
    static const char *const names[] = {
        "shmem_broadcastmem",    "shmem_collectmem",      "shmem_fcollectmem",
        "shmem_alltoallmem",     "shmem_int_alltoalls",   "shmem_uint8_sum_reduce",
        "shmem_long_max_reduce", "shmem_long_sum_inscan", "shmem_int_sum_exscan",
        "shmem_broadcast64",     "shmem_collect32",       "shmem_fcollect64",
        "shmem_alltoall32",      "shmem_alltoalls64",     "shmem_double_sum_to_all"};
    static const size_t sizes[] = {1,    56,   57,   496,  505,  768,  1536,
                                   1544, 2049, 4096, 4104, 8200, 40000};

    for (size_t size = 0; size < COUNT_OF(sizes); size++) {
        struct batch *batch = batch_begin(arena);
        for (size_t name = 0; name < COUNT_OF(names); name++) {
            const struct routine *routine = find_routine(typed_spelling.collectives, names[name]);
            bool for_each_pair = grows_with_group(routine);
            size_t per_pe = sizes[size] * (size_t)arena->owners.size;
            if (is_large_job() && (for_each_pair ? per_pe > 32 * KIB + 64 : sizes[size] > 4104))
                continue;
            add(batch, arena, names[name], sizes[size], false);
            if (!for_each_pair && !is_large_job())
                add(batch, arena, names[name], sizes[size], true);
        }
        batch_run(batch);
    }
}

/* The types whose large reductions have kernels of their own, or none that is vectorised. */
static void test_long_reductions(struct arena *arena)
{
    if (is_large_job()) return;
    struct batch *batch = batch_begin(arena);
    for (const struct routine *routine = typed_spelling.collectives; routine->name; routine++) {
        bool unusual = routine->type == &type_longdouble || routine->type == &type_int8 ||
                       routine->type == &type_float || routine->type->category == COMPLEX;
        if (unusual && can_run_in_place(routine) && !(routine->traits & ACTIVE_SET))
            add(batch, arena, routine->name, 9001, false);
    }
    batch_run(batch);
}

static void test_a_million_elements(struct arena *arena)
{
    static const struct {
        const char *name;
        bool in_place;
        size_t divisor; /* keeps a strided exchange inside the arena */
    } cases[] = {{"shmem_int_broadcast", false, 1},  {"shmem_int_broadcast", true, 1},
                 {"shmem_int_sum_reduce", false, 1}, {"shmem_float_sum_reduce", true, 1},
                 {"shmem_int_sum_inscan", false, 1}, {"shmem_int_sum_exscan", true, 1},
                 {"shmem_int_max_to_all", true, 1},  {"shmem_broadcast32", true, 1},
                 {"shmem_int_collect", false, 1},    {"shmem_int_fcollect", false, 1},
                 {"shmem_int_alltoall", false, 1},   {"shmem_int_alltoalls", false, 4}};
    size_t elements = is_large_job() ? 20003 : 1000003;
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        size_t count = elements / cases[i].divisor;
        if (grows_with_group(find_routine(typed_spelling.collectives, cases[i].name)))
            count /= (size_t)arena->owners.size;
        struct batch *batch = batch_begin(arena);
        add(batch, arena, cases[i].name, count * sizeof(int), cases[i].in_place);
        batch_run(batch);
    }
}

static void test_all(struct arena *arena)
{
    test_sizes(arena);
    test_long_reductions(arena);
    test_a_million_elements(arena);
}

int main(void)
{
    start_test();
    on_each_memory(global_data, sizeof global_data, test_all);
    return finish_test();
}
