/* Every wait and test: each comparison, masks and empty sets, fairness, and waking up. */
#include "routines/routines.h"
#include "support/buffer.h"

#include <stdlib.h>
#include <string.h>

static _Alignas(LARGEST_ELEMENT) unsigned char global_data[64 * KIB];
static const struct routine *routines;

enum { MOST_VARIABLES = 9, EDGES = 6 };

static const int comparisons[] = {SHMEM_CMP_EQ, SHMEM_CMP_NE, SHMEM_CMP_GT,
                                  SHMEM_CMP_GE, SHMEM_CMP_LT, SHMEM_CMP_LE};

/* A call together with the private arrays that it points to. */
struct question {
    const struct routine *routine;
    struct call call;
    unsigned char *values;
    int mask[MOST_VARIABLES];
    size_t indices[MOST_VARIABLES];
};

static struct question *new_question(const struct routine *routine, void *variables, size_t count)
{
    struct question *question = allocate(sizeof *question);
    question->routine = routine;
    question->values = allocate(MOST_VARIABLES * routine->type->size);
    question->call = (struct call){.dest = variables,
                                   .source = question->values,
                                   .count = count,
                                   .indices = question->indices,
                                   .comparison = SHMEM_CMP_NE};
    return question;
}

static void free_question(struct question *question)
{
    free(question->values);
    free(question);
}

static void *variable(const struct question *question, size_t index)
{
    return (char *)question->call.dest + index * question->routine->type->size;
}

/* Values whose order depends on the sign, or that differ in the high half alone. */
static uint64_t edge(const struct type *type, uint64_t choice)
{
    uint64_t top = top_bit(type), edges[EDGES] = {0, 1, UINT64_MAX, top, top - 1, top / 2 + 1};
    return edges[choice % EDGES];
}

static bool holds(int comparison, int order)
{
    if (order == 0)
        return comparison == SHMEM_CMP_EQ || comparison == SHMEM_CMP_GE ||
               comparison == SHMEM_CMP_LE;
    if (comparison == SHMEM_CMP_NE) return true;
    return order > 0 ? comparison == SHMEM_CMP_GT || comparison == SHMEM_CMP_GE
                     : comparison == SHMEM_CMP_LT || comparison == SHMEM_CMP_LE;
}

/* One bit for each variable that is not masked. */
static unsigned included_set(const struct question *question)
{
    unsigned set = 0;
    for (size_t i = 0; i < question->call.count; i++)
        if (!question->call.mask || question->call.mask[i] == 0) set |= 1U << i;
    return set;
}

static unsigned satisfied_set(const struct question *question)
{
    const struct type *type = question->routine->type;
    size_t step = question->routine->traits & VECTOR ? type->size : 0;
    unsigned set = 0;
    for (size_t i = 0; i < question->call.count; i++) {
        int order = compare_integers(type, variable(question, i), question->values + i * step);
        if (holds(question->call.comparison, order)) set |= 1U << i;
    }
    return set & included_set(question);
}

static bool is_answer_yes(const struct question *question)
{
    enum operation operation = question->routine->operation;
    unsigned satisfied = satisfied_set(question);
    return operation == ANY || operation == SOME ? satisfied != 0
                                                 : satisfied == included_set(question);
}

static void check_answer(const struct question *question)
{
    unsigned satisfied = satisfied_set(question), reported = 0;
    size_t result = question->call.result;
    switch (question->routine->operation) {
    case ANY:
        if (satisfied)
            CHECK(result < question->call.count && (satisfied >> result & 1));
        else
            CHECK_EQUAL(result, SIZE_MAX);
        break;
    case SOME:
        CHECK_EQUAL(result, __builtin_popcount(satisfied));
        for (size_t i = 0; i < result; i++) {
            CHECK(question->indices[i] < question->call.count);
            reported |= 1U << question->indices[i];
        }
        CHECK_EQUAL(reported, satisfied);
        break;
    default:
        CHECK_EQUAL(result, is_answer_yes(question));
    }
}

/* Skips only a wait that would rightly never end. */
static void ask(struct question *question)
{
    if ((question->routine->traits & WAITS) && included_set(question) && !is_answer_yes(question))
        return;
    question->routine->invoke(&question->call);
    check_answer(question);
}

static void ask_about_every_pair(struct question *question)
{
    const struct type *type = question->routine->type;
    for (uint64_t pair = 0; pair < (uint64_t)EDGES * EDGES; pair++) {
        store_bits(type, question->call.dest, edge(type, pair));
        store_bits(type, question->values, edge(type, pair / EDGES));
        ask(question);
    }
}

static void ask_about_random_set(struct question *question, uint64_t seed)
{
    const struct type *type = question->routine->type;
    static const int flags[] = {0, 0, 1, -1, 256};
    question->call.count = seed % (MOST_VARIABLES + 1);
    question->call.mask = seed / 16 % 3 ? question->mask : NULL;
    for (size_t i = 0; i < MOST_VARIABLES; i++) {
        uint64_t random = mix(seed, i);
        store_bits(type, variable(question, i), edge(type, random));
        store_bits(type, question->values + i * type->size, edge(type, random >> 8));
        question->mask[i] = flags[(random >> 16) % COUNT_OF(flags)];
    }
    ask(question);

    /* Masking what fails turns any set into one that a wait for all returns from. */
    unsigned satisfied = satisfied_set(question);
    question->call.mask = question->mask;
    for (size_t i = 0; i < MOST_VARIABLES; i++)
        question->mask[i] = !(satisfied >> i & 1);
    ask(question);

    memset(question->mask, 0xff, sizeof question->mask);
    ask(question);
}

static void test_answers(struct arena *arena)
{
    for (const struct routine *routine = routines; routine->name; routine++) {
        struct buffer variables = buffer_create(arena, routine->type, MOST_VARIABLES, 0);
        struct question *question = new_question(routine, variables.data, 1);
        for (size_t i = 0; i < COUNT_OF(comparisons); i++) {
            if ((routine->traits & ONLY_NOT_EQUAL) && comparisons[i] != SHMEM_CMP_NE) continue;
            describe("%s with comparison %d on %s", routine->name, comparisons[i], arena->name);
            question->call.comparison = comparisons[i];
            question->call.count = 1;
            question->call.mask = NULL;
            ask_about_every_pair(question);
            for (uint64_t trial = 0; trial < 12 && routine->operation != ONE; trial++)
                ask_about_random_set(question, mix(trial, i));
        }
        if (routine->operation != ONE) {
            question->call = (struct call){.source = question->values, .comparison = SHMEM_CMP_EQ};
            ask(question);
        }
        buffer_accept(&variables);
        CHECK_BUFFER(&variables);
        buffer_destroy(&variables);
        free_question(question);
    }
}

/* A series of calls must come to every satisfied variable, even between calls on another set. */
static void test_fairness(struct arena *arena, const struct routine *routine, size_t count)
{
    struct question *sets[2];
    unsigned seen[2] = {0, 0};
    for (int set = 0; set < 2; set++) {
        sets[set] = new_question(routine, arena_take(arena, count * routine->type->size), count);
        for (size_t i = 0; i < count; i++)
            store_bits(routine->type, variable(sets[set], i), i != 2);
    }
    unsigned wanted = satisfied_set(sets[0]);
    describe("the fairness of %s over %zu variables on %s", routine->name, count, arena->name);
    for (int call = 0; call < 2000 && (seen[0] & seen[1]) != wanted; call++) {
        ask(sets[call % 2]);
        seen[call % 2] |= 1U << sets[call % 2]->call.result;
    }
    for (int set = 0; set < 2; set++) {
        CHECK_EQUAL(seen[set], wanted);
        free_question(sets[set]);
    }
}

static void test_local(struct arena *arena)
{
    /* No other PE is involved, so one PE tells as much as all. */
    if (arena->owners.me != arena->owners.size - 1) return;
    test_answers(arena);
    for (const struct routine *routine = routines; routine->name; routine++) {
        if (routine->operation != ANY) continue;
        test_fairness(arena, routine, 2);
        test_fairness(arena, routine, 8);
    }
}

static void set_top_bit(const struct type *type, void *target, int pe)
{
    if (type->size == sizeof(uint16_t)) shmem_uint16_p(target, (uint16_t)top_bit(type), pe);
    if (type->size == sizeof(uint32_t))
        shmem_uint32_atomic_set(target, (uint32_t)top_bit(type), pe);
    if (type->size == sizeof(uint64_t)) shmem_uint64_atomic_set(target, top_bit(type), pe);
    shmem_quiet();
}

/* Each variable of a set is the one that ends the wait for some routines. A pause before it lets a
 * wait for all return too early, and any waiter fall asleep. */
static void satisfy(const struct question *question, size_t index, int waiter)
{
    const struct routine *routine = question->routine;
    size_t last = mix(index, 0) % question->call.count;
    for (size_t i = 0; i < question->call.count && routine->operation == ALL; i++)
        if (i != last) set_top_bit(routine->type, variable(question, i), waiter);
    if (routine->operation == ALL || index % 16 == 0) sleep_ms(1);
    set_top_bit(routine->type, variable(question, last), waiter);
}

/* The variables change only once the waiter has said that it is about to wait. */
static void test_waking(struct arena *arena)
{
    enum { SET_SIZE = 3 };
    int waiter = world_pe(&arena->owners, 0);
    int waker = world_pe(&arena->owners, arena->owners.size - 1);
    size_t total = count_routines(routines);
    uint64_t *ready = arena_restart_zeroed(arena, (1 + SET_SIZE * total) * sizeof *ready);
    if (my_pe != waiter && my_pe != waker) return;

    for (size_t index = 0; index < total; index++) {
        const struct routine *routine = &routines[index];
        if (!(routine->traits & WAITS)) continue;
        size_t count = routine->operation == ONE ? 1 : SET_SIZE;
        struct question *question = new_question(routine, ready + 1 + SET_SIZE * index, count);
        describe("waking %s on %s", routine->name, arena->name);
        if (my_pe == waiter) {
            shmem_uint64_atomic_set(ready, index + 1, waker);
            shmem_quiet();
        }
        if (my_pe == waker) {
            shmem_uint64_wait_until(ready, SHMEM_CMP_EQ, index + 1);
            satisfy(question, index, waiter);
        }
        if (my_pe == waiter) {
            routine->invoke(&question->call);
            CHECK(is_answer_yes(question));
            check_answer(question);
        }
        free_question(question);
    }
}

/* A loop of tests, with no other call, must see an update in the end. */
static void test_polling(struct arena *arena)
{
    int *flag = arena_restart_zeroed(arena, sizeof *flag);
    if (arena->owners.me == arena->owners.size - 1) {
        sleep_ms(2);
        shmem_int_atomic_set(flag, -1, world_pe(&arena->owners, 0));
        shmem_quiet();
    }
    if (arena->owners.me != 0) return;
    while (!shmem_int_test(flag, SHMEM_CMP_LT, 0))
        continue;
    CHECK_EQUAL(*flag, -1);
}

int main(int argc, char **argv)
{
    start_test();
    routines = choose_spelling(argc, argv)->waits;
    on_each_memory(global_data, sizeof global_data, test_local);
    on_each_memory(global_data, sizeof global_data, test_waking);
    on_each_memory(global_data, sizeof global_data, test_polling);
    return finish_test();
}
