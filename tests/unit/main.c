/* Runs the unit tests. CK_RUN_SUITE picks one suite. */
#include "tests/unit/unit.h"

int main(void)
{
    static const struct {
        const char *name;
        void (*add)(TCase *tests);
    } suites[] = {{"allocator", add_allocator_tests},
                  {"card_stores", add_card_stores_tests},
                  {"copy", add_copy_tests},
                  {"group", add_group_tests},
                  {"hang_report", add_hang_report_tests},
                  {"lookup", add_lookup_tests},
                  {"partitions", add_partitions_tests},
                  {"pool", add_pool_tests},
                  {"relay", add_relay_tests},
                  {"text", add_text_tests}};
    SRunner *runner = srunner_create(NULL);
    for (size_t i = 0; i < STRATA_COUNT(suites); i++) {
        Suite *suite = suite_create(suites[i].name);
        TCase *tests = tcase_create(suites[i].name);
        tcase_set_timeout(tests, 100);
        suites[i].add(tests);
        suite_add_tcase(suite, tests);
        srunner_add_suite(runner, suite);
    }
    srunner_run_all(runner, CK_NORMAL);
    int failed = srunner_ntests_failed(runner);
    srunner_free(runner);
    return failed != 0;
}
