/* Creating spaces: what is asked for, what is obtained and what is refused. With the argument
 * "fallback", asks for a kind that is absent under the policy that warns. */
#include "support/group.h"

#include <dirent.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

static struct group owners;

static const shmem_space_config_t plain = {.size = 8 * KIB};

static shmem_space_t create(shmem_space_config_t config)
{
    shmem_space_t space = SHMEM_SPACE_INVALID;
    if (shmem_space_create(owners.team, config, &space) != 0)
        FAIL("the space was refused: %s", shmemx_space_error());
    return space;
}

/* Checks that the whole capacity is one usable block, and returns what the space really is. */
static shmem_space_config_t use_and_destroy(shmem_space_t space, size_t asked)
{
    shmem_space_config_t got;
    CHECK_EQUAL(shmem_space_get_config(space, &got), 0);
    CHECK_EQUAL(got.size, (asked + 4 * KIB - 1) / (4 * KIB) * (4 * KIB));
    CHECK(got.pgsize >= 4 * KIB && (got.pgsize & (got.pgsize - 1)) == 0);

    unsigned char *all = shmem_space_malloc(space, got.size);
    CHECK(all != NULL && shmem_space_malloc(space, 1) == NULL);
    shmem_uchar_p(&all[got.size - 1], (unsigned char)my_pe, next_pe(&owners));
    group_barrier(&owners);
    CHECK_EQUAL(all[got.size - 1], (unsigned char)previous_pe(&owners));
    shmem_space_destroy(space);
    return got;
}

static shmem_space_config_t obtain(shmem_space_config_t config)
{
    return use_and_destroy(create(config), config.size);
}

static void test_sizes(void)
{
    static const size_t sizes[] = {1, 4 * KIB - 1, 4 * KIB, 4 * KIB + 1, 2 * MIB + 1};
    for (size_t i = 0; i < COUNT_OF(sizes); i++) {
        describe("a space of %zu bytes", sizes[i]);
        CHECK_EQUAL(obtain((shmem_space_config_t){.size = sizes[i]}).flags, 0);
    }

    describe("the earlier spellings");
    shmem_config_space_t config = {.size = 100};
    shmem_space_t space;
    CHECK_EQUAL(shmem_create_spaces(owners.team, config, &space), 0);
    use_and_destroy(space, config.size);
}

static void test_masks(void)
{
    describe("fields that the mask does not name");
    shmem_space_config_t config;
    memset(&config, 0x40 + my_pe % 32, sizeof config);
    config.config_mask = SHMEM_SPACE_SIZE;
    config.size = 5000;
    CHECK_EQUAL(obtain(config).flags, 0);

    config.config_mask |= SHMEM_SPACE_FLAGS | SHMEM_SPACE_KIND;
    config.flags = SHMEM_SPACE_NO_SYNC;
    config.kind = SHMEM_SPACE_KIND_DDR;
    shmem_space_config_t got = obtain(config);
    CHECK(got.flags == SHMEM_SPACE_NO_SYNC && got.kind == SHMEM_SPACE_KIND_DDR);

    describe("the reserved fields");
    config = plain;
    memset(config.reserved, 0xff, sizeof config.reserved);
    obtain(config);
    config.config_mask = SHMEM_SPACE_SIZE | SHMEM_SPACE_PGSIZE | SHMEM_SPACE_ALLOC_POLICY |
                         SHMEM_SPACE_NUMA_DOMAIN | SHMEM_SPACE_KIND | SHMEM_SPACE_FLAGS |
                         SHMEM_SPACE_POOL | SHMEM_SPACE_NAME;
    obtain(config);
}

static void check_refused(shmem_space_config_t config)
{
    shmem_space_t space = SHMEM_SPACE_DEFAULT;
    CHECK(shmem_space_create(owners.team, config, &space) != 0);
    CHECK(space == SHMEM_SPACE_INVALID);
    CHECK(strlen(shmemx_space_error()) > 10 && !strchr(shmemx_space_error(), '\n'));
}

/* It is enough that one member asks for the impossible. */
static void refuse(const char *what, shmem_space_config_t config)
{
    describe("%s, on every member", what);
    check_refused(config);
    if (is_checked()) return;
    describe("%s, on one member", what);
    check_refused(owners.me == owners.size - 1 ? config : plain);
}

#define REFUSE(...) refuse(#__VA_ARGS__, (shmem_space_config_t){__VA_ARGS__})

static void test_refusals(void)
{
    const shmem_space_policy_t mandatory = SHMEM_SPACE_POLICY_MANDATORY;
    const size_t size = plain.size;
    REFUSE(.size = 0);
    REFUSE(.size = SIZE_MAX);
    REFUSE(.size = (size_t)1 << 60);
    REFUSE(.size = size, .config_mask = SHMEM_SPACE_KIND);
    REFUSE(.size = size, .config_mask = SHMEM_SPACE_SIZE | 1LL << 40);
    REFUSE(.size = size, .flags = 1U << 20);
    REFUSE(.size = size, .flags = SHMEM_SPACE_NO_SYNC | SHMEM_SPACE_FLAT);
    REFUSE(.size = size, .flags = SHMEM_SPACE_NO_SYNC, .name = "kept");
    REFUSE(.size = size, .kind = (shmem_space_kind_t)99);
    REFUSE(.size = size, .kind = SHMEM_SPACE_KIND_FAM, .pool = "/dev/null/pool");
    REFUSE(.size = size, .alloc_policy = (shmem_space_policy_t)99);
    REFUSE(.size = size, .numa_domain = 1);
    REFUSE(.size = size, .numa_domain = SHMEM_SPACE_NUMA_NODE(1000), .alloc_policy = mandatory);
    REFUSE(.size = size, .pgsize = (size_t)1 << 40, .alloc_policy = mandatory);
    REFUSE(.size = 1000 * GIB * KIB, .kind = SHMEM_SPACE_KIND_DDR, .alloc_policy = mandatory);

    describe("SHMEM_TEAM_INVALID");
    shmem_space_t space = SHMEM_SPACE_DEFAULT;
    CHECK(shmem_space_create(SHMEM_TEAM_INVALID, plain, &space) != 0);
    CHECK(space == SHMEM_SPACE_INVALID);
}

static void test_disagreement(void)
{
    if (owners.size == 1 || is_checked()) return;
    for (int odd_one = 0; odd_one < owners.size; odd_one += owners.size - 1) {
        bool differs = owners.me == odd_one;
        describe("member %d disagrees", odd_one);
        check_refused((shmem_space_config_t){.size = differs ? 4 * KIB : 8 * KIB});
        check_refused((shmem_space_config_t){.size = 1, .flags = differs * SHMEM_SPACE_NO_SYNC});
        check_refused(
            (shmem_space_config_t){.size = 1,
                                   .kind = differs ? SHMEM_SPACE_KIND_NIC : SHMEM_SPACE_KIND_DDR,
                                   .alloc_policy = SHMEM_SPACE_POLICY_PREFERRED});

        describe("member %d differs in what need not agree", odd_one);
        shmem_space_config_t other = {.size = plain.size,
                                      .kind = SHMEM_SPACE_KIND_HBM,
                                      .pgsize = 2 * MIB,
                                      .alloc_policy = SHMEM_SPACE_POLICY_PREFERRED};
        obtain(differs ? other : plain);
    }
}

static int count_descriptors_and_mappings(void)
{
    int count = 0;
    DIR *descriptors = opendir("/proc/self/fd");
    FILE *mappings = fopen("/proc/self/maps", "r");
    CHECK(descriptors && mappings);
    while (readdir(descriptors))
        count++;
    for (int c; (c = getc(mappings)) != EOF;)
        count += c == '\n';
    closedir(descriptors);
    fclose(mappings);
    return count;
}

/* The C library may map a little for itself, but a leak would grow with every round. */
static void test_nothing_leaks(void)
{
    enum { ROUNDS = 24 };
    shmem_space_config_t absent = {.size = plain.size,
                                   .numa_domain = SHMEM_SPACE_NUMA_NODE(1000),
                                   .alloc_policy = SHMEM_SPACE_POLICY_MANDATORY};
    describe("leaks");
    int before = count_descriptors_and_mappings();
    for (int i = 0; i < ROUNDS; i++) {
        check_refused(owners.me == i % owners.size ? absent : plain);
        shmem_space_destroy(create(plain));
    }
    CHECK(count_descriptors_and_mappings() - before < ROUNDS / 2);
}

/* The tests take the machine's PEs to have the same kinds near them. */
static void test_kinds(void)
{
    static const shmem_space_kind_t optional[] = {SHMEM_SPACE_KIND_HBM, SHMEM_SPACE_KIND_CXL,
                                                  SHMEM_SPACE_KIND_NIC};
    shmem_space_config_t config = plain;
    for (size_t i = 0; i < COUNT_OF(optional); i++) {
        describe("kind %d", (int)optional[i]);
        bool present = shmemx_space_available(optional[i]) > 0;
        config.kind = optional[i];
        config.alloc_policy = SHMEM_SPACE_POLICY_PREFERRED;
        CHECK_EQUAL(obtain(config).kind, present ? optional[i] : SHMEM_SPACE_KIND_DDR);
        config.alloc_policy = SHMEM_SPACE_POLICY_MANDATORY;
        if (present)
            CHECK_EQUAL(obtain(config).kind, optional[i]);
        else
            check_refused(config);
    }

    describe("the kinds that every machine has");
    CHECK(shmemx_space_available(SHMEM_SPACE_KIND_DDR) > MIB);
    CHECK(shmemx_space_available(SHMEM_SPACE_KIND_DEFAULT) > MIB);
    config.kind = SHMEM_SPACE_KIND_LOW_LATENCY;
    obtain(config);
    config.kind = SHMEM_SPACE_KIND_DDR;
    config.pgsize = (size_t)sysconf(_SC_PAGESIZE);
    shmem_space_config_t got = obtain(config);
    CHECK(got.kind == SHMEM_SPACE_KIND_DDR && got.pgsize == config.pgsize);
    config.numa_domain = got.numa_domain;
    CHECK_EQUAL(obtain(config).numa_domain, got.numa_domain);

    config.numa_domain = SHMEM_SPACE_NUMA_NEAREST;
    config.alloc_policy = SHMEM_SPACE_POLICY_INTERLEAVED;
    CHECK_EQUAL(obtain(config).kind, SHMEM_SPACE_KIND_DDR);

    describe("a node that is not there");
    config.numa_domain = SHMEM_SPACE_NUMA_NODE(1000);
    config.alloc_policy = SHMEM_SPACE_POLICY_PREFERRED;
    CHECK(obtain(config).numa_domain != config.numa_domain);
}

static void test_named_kind_is_committed(void)
{
    describe("committing the pages of a named kind");
    size_t page = (size_t)sysconf(_SC_PAGESIZE), pages = 64;
    shmem_space_t space =
        create((shmem_space_config_t){.size = pages * page, .kind = SHMEM_SPACE_KIND_DDR});
    unsigned char *resident = allocate(pages);
    CHECK_EQUAL(mincore(shmem_space_align(space, page, pages * page), pages * page, resident), 0);
    for (size_t i = 0; i < pages; i++)
        CHECK(resident[i] & 1);
    free(resident);
    shmem_space_destroy(space);
}

static void test_fallback_with_warning(void)
{
    if (shmemx_space_available(SHMEM_SPACE_KIND_HBM) > 0) skip_test("this machine has HBM");
    if (owners.me < 0) return;
    shmem_space_config_t config = {.size = plain.size, .kind = SHMEM_SPACE_KIND_HBM};
    CHECK_EQUAL(obtain(config).kind, SHMEM_SPACE_KIND_DDR);
}

int main(int argc, char **argv)
{
    start_test();
    CHECK_EQUAL(shmemx_space_error()[0], '\0');
    owners = subset_group();
    if (scenario_is("fallback", argc, argv)) {
        test_fallback_with_warning();
    } else if (owners.me >= 0) {
        test_sizes();
        test_masks();
        test_refusals();
        test_disagreement();
        test_nothing_leaks();
        test_kinds();
        test_named_kind_is_committed();
    }
    return finish_test();
}
