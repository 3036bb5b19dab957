/* Sizes and near misses. */
#include "base/text.h"
#include "tests/unit/unit.h"

static const struct {
    const char *text;
    size_t size;
} sizes[] = {{"0", 0},
             {"4096", 4096},
             {"20m", 20971520},
             {"3.1M", 3250586},
             {".5g", 536870912},
             {"5.k", 5120},
             {"20kk", 20480},
             {"64MB", 67108864},
             {"1GiB", 1073741824},
             {"1.5 G", 1610612736},
             {"2T", (size_t)2 << 40},
             {"100 bytes", 100},
             {"1e9", 1000000000},
             {"2.5E-1k", 256},
             {"+7", 7},
             {"0.1", 1},
             {"1.000000000000000000000000000001K", 1025},
             {"18446744073709551615", SIZE_MAX}};

START_TEST(reads_a_size)
{
    size_t size;
    struct strata_text rest;
    ck_assert(strata_text_to_size(strata_text_of(sizes[_i].text), &size, &rest));
    ck_assert_uint_eq(size, sizes[_i].size);
    ck_assert_uint_eq(rest.length, 0);
}
END_TEST

static const char *const not_sizes[] = {"",
                                        "banana",
                                        "G",
                                        ".",
                                        "-1",
                                        "1,5G",
                                        "1.2.3",
                                        "1x",
                                        "0x10",
                                        "1 000",
                                        "1e",
                                        "1EB",
                                        "inf",
                                        "18446744073709551616",
                                        "16777216T",
                                        "1e99",
                                        "99999999999999999999999999999999999999999T"};

START_TEST(refuses_what_is_no_size)
{
    size_t size;
    struct strata_text rest;
    ck_assert_msg(!strata_text_to_size(strata_text_of(not_sizes[_i]), &size, &rest), "%s",
                  not_sizes[_i]);
}
END_TEST

START_TEST(writes_a_size)
{
    ck_assert_str_eq(STRATA_SIZE(1023), "1023 bytes");
    ck_assert_str_eq(STRATA_SIZE(4096), "4 KiB");
    ck_assert_str_eq(STRATA_SIZE(3 * STRATA_GIB / 2), "1.5 GiB");
    ck_assert_str_eq(STRATA_SIZE(SIZE_MAX), "15.9 EiB");
}
END_TEST

START_TEST(knows_one_typo_from_two)
{
    static const char *const near[] = {"debug", "DEBG", "DEBUGG", "DEBUK",
                                       "DEBGU", "EBUG", "EDBUG"};
    static const char *const far[] = {"", "DBG", "DEBUGGG", "DEKUK", "GUBED"};
    for (size_t i = 0; i < STRATA_COUNT(near); i++)
        ck_assert_msg(strata_text_is_near(strata_text_of(near[i]), "DEBUG"), "%s", near[i]);
    for (size_t i = 0; i < STRATA_COUNT(far); i++)
        ck_assert_msg(!strata_text_is_near(strata_text_of(far[i]), "DEBUG"), "%s", far[i]);
}
END_TEST

void add_text_tests(TCase *tests)
{
    tcase_add_loop_test(tests, reads_a_size, 0, STRATA_COUNT(sizes));
    tcase_add_loop_test(tests, refuses_what_is_no_size, 0, STRATA_COUNT(not_sizes));
    tcase_add_test(tests, writes_a_size);
    tcase_add_test(tests, knows_one_typo_from_two);
}
