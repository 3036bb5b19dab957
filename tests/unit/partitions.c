/* Partitions as people type them. */
#include "spaces/partitions.h"
#include "tests/unit/unit.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const char *const spellings[] = {
    "size=64M:pgsize=2M:kind=hbm:policy=preferred:numa=1",
    "NUMA=1:Policy=PREFERRED:KIND=FastMem:PGSIZE=2048k:SIZE=.0625G",
    "  size = 64 MB , pgsize = 2MiB , kind = hbm , policy = preferred , numa = 1 ,\r",
    "\"size=67108864:pgsize=2m:kind=hbm:policy=preferred:numa=1:\"\r\n",
    "'size=64M,pgsize=2M:kind=\"hbm\",policy='preferred':numa=1'",
};

START_TEST(reads_every_spelling_alike)
{
    shmem_space_config_t config;
    struct strata_reason why;
    ck_assert_msg(strata_partition_parse(spellings[_i], &config, &why), "%s", why.text);
    ck_assert_uint_eq(config.size, 64 * STRATA_MIB);
    ck_assert_uint_eq(config.pgsize, 2 * STRATA_MIB);
    ck_assert_int_eq(config.kind, SHMEM_SPACE_KIND_HBM);
    ck_assert_int_eq(config.alloc_policy, SHMEM_SPACE_POLICY_PREFERRED);
    ck_assert_int_eq(config.numa_domain, SHMEM_SPACE_NUMA_NODE(1));
}
END_TEST

START_TEST(takes_a_pool_as_written)
{
    shmem_space_config_t config;
    struct strata_reason why;
    ck_assert(strata_partition_parse("size=1G:kind=fam:POOL=/mnt/A b:c,size=2\r", &config, &why));
    ck_assert_str_eq(config.pool, "/mnt/A b:c,size=2");
    ck_assert_uint_eq(config.size, STRATA_GIB);
    free((char *)config.pool);
}
END_TEST

static const struct {
    const char *value;
    const char *quoted;
    const char *remedy;
} mistakes[] = {
    {"", "\"\"", "size=1G"},
    {"kind=hbm", "\"kind=hbm\"", "size=1G"},
    {"1G", "\"1G\"", "size="},
    {"size=1,5G", "\"size=1,5G\"", "1.5G"},
    {"size=-1G", "\"size=-1G\"", "positive"},
    {"size=0", "\"size=0\"", "positive"},
    {"size=99999999999T", "99999999999T", "bytes"},
    {"size=1G kind=hbm", "1G kind=hbm", "bytes"},
    {"size=1G;kind=hbm", "1G;kind=hbm", "bytes"},
    {"size=1G:size=2G", "\"size=2G\"", "once"},
    {"size=1G:knid=hbm", "\"knid=hbm\"", "kind="},
    {"size=1G:kind=flash", "\"kind=flash\"", "hbm"},
    {"size=1G:policy=", "\"policy=\"", "mandatory"},
    {"size=1G:pgsize=3M", "\"pgsize=3M\"", "power of two"},
    {"size=1G:numa=-1", "\"numa=-1\"", "nearest"},
    {"size=1G:numa=0,1", "\"numa=0,1\"", "number"},
};

START_TEST(quotes_a_mistake_and_gives_the_remedy)
{
    shmem_space_config_t config;
    struct strata_reason why;
    ck_assert(!strata_partition_parse(mistakes[_i].value, &config, &why));
    ck_assert_msg(strstr(why.text, mistakes[_i].quoted) && strstr(why.text, mistakes[_i].remedy),
                  "%s", why.text);
}
END_TEST

START_TEST(the_current_prefix_wins_in_either_order)
{
    char *environment[] = {"SMA_SYMMETRIC_PARTITION2=size=1K",
                           "SHMEM_SYMMETRIC_PARTITION2=size=2K",
                           "SHMEM_SYMMETRIC_PARTITION3=size=3K",
                           "SMA_SYMMETRIC_PARTITION3=banana",
                           "SMA_SYMMETRIC_PARTITION127=size=4K",
                           "SHMEM_SYMMETRIC_SIZE=1",
                           NULL};
    struct strata_partition partitions[SHMEM_MAX_PARTITIONS];
    struct strata_reason why;
    if (_i == 1) environment[0] = "SMA_SYMMETRIC_PARTITION2=banana";
    ck_assert_msg(strata_partitions_read(environment, partitions, &why), "%s", why.text);
    ck_assert_uint_eq(partitions[1].config.size, 0);
    ck_assert_uint_eq(partitions[2].config.size, 2048);
    ck_assert_uint_eq(partitions[3].config.size, 3072);
    ck_assert_uint_eq(partitions[127].config.size, 4096);
}
END_TEST

START_TEST(survives_any_text)
{
    static const char *const pieces[] = {"size", "pool", "kind", "numa", "=", "=",  ":", ",",
                                         "1",    ".",    "G",    "e",    " ", "\"", "-", "\r"};
    uint64_t seed = 1;
    int accepted = 0;
    for (int round = 0; round < 100000; round++) {
        char value[128];
        size_t length = (size_t)snprintf(value, sizeof value, "%s", round % 2 ? "size=1" : "");
        for (size_t count = random_below(&seed, 10); count > 0; count--)
            length += (size_t)snprintf(value + length, sizeof value - length, "%s",
                                       pieces[random_below(&seed, STRATA_COUNT(pieces))]);
        shmem_space_config_t config;
        struct strata_reason why;
        bool parsed = strata_partition_parse(value, &config, &why);
        REQUIRE(parsed ? config.size > 0 : strchr(why.text, ';') != NULL);
        accepted += parsed;
        free((char *)config.pool);
    }
    ck_assert_int_gt(accepted, 0);
}
END_TEST

void add_partitions_tests(TCase *tests)
{
    tcase_add_loop_test(tests, reads_every_spelling_alike, 0, STRATA_COUNT(spellings));
    tcase_add_test(tests, takes_a_pool_as_written);
    tcase_add_loop_test(tests, quotes_a_mistake_and_gives_the_remedy, 0, STRATA_COUNT(mistakes));
    tcase_add_loop_test(tests, the_current_prefix_wins_in_either_order, 0, 2);
    tcase_add_test(tests, survives_any_text);
}
