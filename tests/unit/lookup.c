/* From addresses to extents. */
#include "spaces/lookup.h"
#include "tests/unit/unit.h"

START_TEST(finds_each_extent_and_nothing_beside_it)
{
    struct strata_extent extents[40];
    uint64_t seed = 1;
    for (size_t i = 0; i < STRATA_COUNT(extents); i++) {
        size_t size = 64 * STRATA_KIB * (1 + random_below(&seed, i % 2 ? 10 : 50000));
        extents[i] = (struct strata_extent){
            strata_lookup_reserve(random_below(&seed, 3) * size, size), size};
        ck_assert_ptr_nonnull(extents[i].base);
        ck_assert_uint_eq((uintptr_t)extents[i].base % STRATA_GRANULE, 0);
        strata_lookup_add(&extents[i]);
    }
    for (size_t i = 0; i < STRATA_COUNT(extents); i++) {
        struct strata_extent *extent = &extents[i];
        ck_assert_ptr_eq(strata_lookup(extent->base), extent);
        ck_assert_ptr_eq(strata_lookup(extent->base + extent->size - 1), extent);
        ck_assert_ptr_ne(strata_lookup(extent->base + extent->size), extent);
        ck_assert_ptr_ne(strata_lookup(extent->base - 1), extent);
        ck_assert_ptr_null(strata_lookup((void *)((uintptr_t)extent->base | (uintptr_t)1 << 60)));
        strata_lookup_remove(extent);
        ck_assert_ptr_null(strata_lookup(extent->base + extent->size - 1));
    }
    ck_assert_ptr_null(strata_lookup(NULL));
}
END_TEST

/* Another thread may free the record while this one puts from private memory in the same GiB. */
START_TEST(reads_no_record_for_an_address_past_its_extent)
{
    size_t size = STRATA_GRANULE + STRATA_MIB;
    struct strata_extent extent = {strata_lookup_reserve(0, size), size};
    char *beside = extent.base + size;
    strata_lookup_add(&extent);
    struct strata_extent live = extent;
    extent = (struct strata_extent){NULL, SIZE_MAX};
    ck_assert_ptr_null(strata_lookup(beside));
    strata_lookup_remove(&live);
}
END_TEST

START_TEST(refuses_more_than_the_address_space)
{
    ck_assert_ptr_null(strata_lookup_reserve(0, SIZE_MAX));
    ck_assert_ptr_null(strata_lookup_reserve(SIZE_MAX / 2 + 1, SIZE_MAX / 2 + 1));
}
END_TEST

void add_lookup_tests(TCase *tests)
{
    tcase_add_test(tests, finds_each_extent_and_nothing_beside_it);
    tcase_add_test(tests, reads_no_record_for_an_address_past_its_extent);
    tcase_add_test(tests, refuses_more_than_the_address_space);
}
