/* The allocator against a model that keeps one flag for each grain. */
#include "spaces/allocator.h"
#include "tests/unit/unit.h"

#include <string.h>

enum { GRAIN = STRATA_ALLOCATOR_GRAIN, GRAINS = 1024, CAPACITY = GRAINS * GRAIN, SLOTS = 96 };

static bool taken[GRAINS];

static size_t grains_in(size_t size)
{
    return (size + GRAIN - 1) / GRAIN;
}

static size_t free_run(size_t grain)
{
    size_t length = 0;
    while (grain + length < GRAINS && !taken[grain + length])
        length++;
    return length;
}

static size_t lowest_fit(size_t size, size_t alignment)
{
    for (size_t offset = 0; offset < CAPACITY; offset += strata_max(alignment, GRAIN))
        if (free_run(offset / GRAIN) >= grains_in(size)) return offset;
    return STRATA_NO_OFFSET;
}

static void mark(size_t offset, size_t size, bool value)
{
    REQUIRE(offset % GRAIN == 0 && offset + size <= CAPACITY);
    for (size_t grain = offset / GRAIN; grain < offset / GRAIN + grains_in(size); grain++) {
        REQUIRE(taken[grain] != value);
        taken[grain] = value;
    }
}

static void check_totals(const struct strata_allocator *allocator)
{
    size_t used = 0, largest = 0;
    for (size_t grain = 0, run = 0; grain < GRAINS; grain++) {
        used += taken[grain];
        run = taken[grain] ? 0 : run + 1;
        largest = strata_max(largest, run);
    }
    REQUIRE(allocator->used == used * GRAIN);
    REQUIRE(strata_allocator_largest_free(allocator) == largest * GRAIN);
}

struct block {
    size_t offset;
    size_t size; /* 0: not allocated */
};

static void take_block(struct strata_allocator *allocator, struct block *block, size_t size,
                       size_t alignment)
{
    size_t expected = lowest_fit(size, alignment),
           offset = strata_allocator_take(allocator, size, alignment);
    REQUIRE((offset == STRATA_NO_OFFSET) == (expected == STRATA_NO_OFFSET));
    if (offset == STRATA_NO_OFFSET) return;
    REQUIRE(alignment > GRAIN ? offset % alignment == 0 : offset == expected);
    mark(offset, size, true);
    *block = (struct block){offset, size};
}

static void resize_block(struct strata_allocator *allocator, struct block *block, size_t size)
{
    mark(block->offset, block->size, false);
    size_t expected =
        free_run(block->offset / GRAIN) >= grains_in(size) ? block->offset : lowest_fit(size, 1);
    REQUIRE(strata_allocator_resize(allocator, block->offset, size, 1) == expected);
    if (expected != STRATA_NO_OFFSET) *block = (struct block){expected, size};
    mark(block->offset, block->size, true);
}

START_TEST(follows_the_model)
{
    uint64_t seed = (uint64_t)_i;
    struct block blocks[SLOTS] = {{0}};
    struct strata_allocator allocator;
    struct strata_allocation found;
    memset(taken, 0, sizeof taken);
    strata_allocator_init(&allocator, CAPACITY);
    for (int step = 0; step < 3000; step++) {
        struct block *block = &blocks[random_below(&seed, SLOTS)];
        size_t size = 1 + random_below(&seed, random_below(&seed, 4) ? 300 : 2000);
        if (block->size == 0) {
            take_block(&allocator, block, size, (size_t)1 << random_below(&seed, 11));
        } else if (random_below(&seed, 3) == 0) {
            resize_block(&allocator, block, size);
        } else {
            REQUIRE(strata_allocator_find(&allocator, block->offset, &found));
            REQUIRE(found.size == grains_in(block->size) * GRAIN);
            REQUIRE(!strata_allocator_find(&allocator, block->offset + 1, &found));
            strata_allocator_release(&allocator, block->offset);
            REQUIRE(!strata_allocator_find(&allocator, block->offset, &found));
            mark(block->offset, block->size, false);
            block->size = 0;
        }
        check_totals(&allocator);
    }
    strata_allocator_clear(&allocator);
}
END_TEST

START_TEST(the_whole_capacity_is_one_block)
{
    struct strata_allocator allocator;
    struct strata_allocation found;
    strata_allocator_init(&allocator, CAPACITY);
    ck_assert_uint_eq(strata_allocator_take(&allocator, CAPACITY + 1, 1), STRATA_NO_OFFSET);
    ck_assert_uint_eq(strata_allocator_take(&allocator, SIZE_MAX, 1), STRATA_NO_OFFSET);
    ck_assert_uint_eq(strata_allocator_take(&allocator, CAPACITY, STRATA_GIB), 0);
    ck_assert_uint_eq(strata_allocator_take(&allocator, 1, 1), STRATA_NO_OFFSET);
    ck_assert(!strata_allocator_find(&allocator, CAPACITY, &found));
    strata_allocator_clear(&allocator);
}
END_TEST

/* Work that grew with the number of blocks would take hours here, not a second. */
START_TEST(holds_a_million_blocks_among_holes)
{
    const size_t blocks = 2000000, size = 32;
    struct strata_allocator allocator;
    strata_allocator_init(&allocator, STRATA_GIB);
    for (size_t i = 0; i < blocks; i++)
        REQUIRE(strata_allocator_take(&allocator, size, 1) == i * size);
    for (size_t i = 1; i < blocks - 1; i += 2)
        strata_allocator_release(&allocator, i * size);
    /* No hole is aligned for these. */
    for (size_t i = 0; i < blocks / 10; i++)
        REQUIRE(strata_allocator_take(&allocator, size, 2 * size) == (blocks + 2 * i) * size);
    ck_assert_uint_eq(strata_allocator_take(&allocator, size, 1), size);
    strata_allocator_clear(&allocator);
}
END_TEST

void add_allocator_tests(TCase *tests)
{
    tcase_add_loop_test(tests, follows_the_model, 1, 13);
    tcase_add_test(tests, the_whole_capacity_is_one_block);
    tcase_add_test(tests, holds_a_million_blocks_among_holes);
}
