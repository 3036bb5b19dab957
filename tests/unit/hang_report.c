/* Sets of PEs, sightings as lines, and reports too large to get from a real job. */
#include "hangs/pe_set.h"
#include "hangs/report.h"
#include "tests/unit/unit.h"

#include <stdlib.h>
#include <string.h>

enum { PES = 64 };

static const char *text_of(const bool *set)
{
    static char text[4 * PES];
    FILE *out = fmemopen(text, sizeof text, "w");
    text[0] = '\0';
    strata_pe_set_print(out, set, PES);
    fclose(out);
    return text;
}

START_TEST(sets_read_back_as_they_were)
{
    uint64_t state = 1;
    for (int round = 0; round < 2000; round++) {
        bool set[PES] = {0}, read[PES] = {0};
        for (size_t runs = random_below(&state, 4); runs > 0; runs--) {
            size_t stride = 1 + random_below(&state, 5), end = random_below(&state, PES + 1);
            for (size_t pe = random_below(&state, PES); pe < end; pe += stride)
                set[pe] = true;
        }
        strata_pe_set_parse(text_of(set), read, PES);
        REQUIRE(memcmp(set, read, sizeof set) == 0);
    }
    bool set[PES] = {0};
    strata_pe_set_parse("0,1,2,5,7,8,10,12,14,16,18,64", set, PES);
    ck_assert_str_eq(text_of(set), "0-2,5,7-8,10,12,...,18");
}

START_TEST(a_line_that_is_cut_short_is_refused)
{
    const struct strata_sighting sent = {
        3, STRATA_PE_POLLS, "here", "for it", 9, STRATA_AWAITS_LOCK, 77, UINT64_MAX, -1, ""};
    struct strata_sighting read;
    char line[STRATA_SIGHTING_LINE];
    bool is_last;
    size_t length = strata_sighting_encode(&sent, true, line) - 1;
    for (size_t kept = 0; kept <= length; kept++) {
        strata_sighting_encode(&sent, true, line);
        line[kept] = '\0';
        REQUIRE(strata_sighting_decode(line, &read, &is_last) == (kept == length));
    }
    ck_assert(is_last && read.pe == 3 && read.address == UINT64_MAX && read.ahead == -1);
    ck_assert_str_eq(read.what, "for it");
}

static char *report_on(struct strata_sightings *seen, int pe_count)
{
    char *text = strata_hang_report(seen, pe_count, "x");
    strata_sightings_clear(seen);
    return text;
}

START_TEST(a_long_queue_leads_to_its_holder)
{
    enum { JOB = 100000 };
    struct strata_sightings seen = {0};
    strata_sightings_add(&seen, (struct strata_sighting){.plight = STRATA_PE_IS_OUTSIDE});
    for (int pe = 1; pe < JOB; pe++)
        strata_sightings_add(&seen, (struct strata_sighting){.pe = pe,
                                                             .where = "f",
                                                             .what = "for it",
                                                             .awaits = STRATA_AWAITS_LOCK,
                                                             .ahead = (pe + 1) % JOB});
    char *text = report_on(&seen, JOB);
    ck_assert_str_eq(text, "x: PE 0 is outside the library; PEs 1-99999 wait in f\n"
                           "x:   PEs 1-99999 have waited for it, which PE 0 holds\n");
    free(text);
}

START_TEST(unlike_pes_are_cut_short)
{
    struct strata_sightings seen = {0};
    for (int pe = 0; pe < PES; pe++) {
        char place[16];
        snprintf(place, sizeof place, "f%d\n", pe);
        strata_sightings_add(&seen, (struct strata_sighting){.pe = pe,
                                                             .where = place,
                                                             .what = "for it",
                                                             .awaits = STRATA_AWAITS_VARIABLE});
    }
    char *text = report_on(&seen, PES);
    ck_assert_ptr_nonnull(
        strstr(text, "\nx: PE 39 waits in f39?\nx: PEs 40-63 are in other places\n"));
    ck_assert_ptr_nonnull(strstr(text, "for it\nx:   PEs 40-63 are left out here\n"));
    free(text);
}

void add_hang_report_tests(TCase *tests)
{
    tcase_add_test(tests, sets_read_back_as_they_were);
    tcase_add_test(tests, a_line_that_is_cut_short_is_refused);
    tcase_add_test(tests, a_long_queue_leads_to_its_holder);
    tcase_add_test(tests, unlike_pes_are_cut_short);
}
