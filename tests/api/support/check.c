/* Checks, failure messages and small utilities for the test programs. */
#include "check.h"

#include <errno.h>
#include <stdarg.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

enum { SKIPPED = 77, SMALL_JOB = 4 };

int my_pe = -1, n_pes;

static atomic_long checks;
static _Thread_local char description[256];

void start_test(void)
{
    shmem_init();
    my_pe = shmem_my_pe();
    n_pes = shmem_n_pes();
}

int finish_test(void)
{
    shmem_finalize();
    return report_success();
}

int report_success(void)
{
    printf("PE %d passed %ld checks\n", my_pe, atomic_load(&checks));
    fflush(stdout);
    return 0;
}

void skip_test(const char *reason)
{
    if (my_pe == 0) printf("%s\n", reason);
    fflush(stdout);
    shmem_finalize();
    exit(SKIPPED);
}

bool scenario_is(const char *name, int argc, char **argv)
{
    return argc > 1 && strcmp(argv[1], name) == 0;
}

void describe(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(description, sizeof description, format, arguments);
    va_end(arguments);
}

void fail_at(const char *file, int line, const char *format, ...)
{
    char message[512];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    fprintf(stderr, "FAILED on PE %d of %d: %s:%d: %s [%s]\n", my_pe, n_pes, file, line, message,
            description);

    int initialized;
    shmem_query_initialized(&initialized);
    if (initialized) shmem_global_exit(EXIT_FAILURE);
    exit(EXIT_FAILURE);
}

void count_check(void)
{
    atomic_fetch_add_explicit(&checks, 1, memory_order_relaxed);
}

void check_equal_at(const char *file, int line, const char *text, long long actual,
                    long long expected)
{
    if (actual != expected)
        fail_at(file, line, "%s is %lld (%#llx), not %lld (%#llx)", text, actual, actual, expected,
                expected);
    count_check();
}

bool is_checked(void)
{
    return getenv("SHMEM_CHECK") != NULL;
}

static bool tests_kind(const char *name)
{
    const char *kind = getenv("STRATA_TEST_KIND");
    return kind && strcmp(kind, name) == 0;
}

bool tests_fam(void)
{
    return tests_kind("fam");
}

bool tests_nic(void)
{
    return tests_kind("nic");
}

static double test_scale(void)
{
    double scale = 1;
    const char *text = getenv("STRATA_TEST_SCALE");
    if (text) {
        char *end;
        scale = strtod(text, &end);
        if (*end || !(scale > 0 && scale <= 1000))
            FAIL("STRATA_TEST_SCALE is '%s'; give a number above 0 and up to 1000", text);
    }
    return scale;
}

bool is_large_job(void)
{
    return n_pes > 2 * SMALL_JOB || test_scale() <= 0.01;
}

int rounds(int usual)
{
    double scale = test_scale();
    if (n_pes > SMALL_JOB) scale = scale * SMALL_JOB / n_pes;
    int scaled = (int)(usual * scale);
    return scaled < 2 ? 2 : scaled;
}

void sleep_ms(int milliseconds)
{
    struct timespec left = {milliseconds / 1000, milliseconds % 1000 * 1000000L};
    while (nanosleep(&left, &left) != 0 && errno == EINTR)
        continue;
}

uint64_t mix(uint64_t a, uint64_t b)
{
    /* The constants are those of the SplitMix64 generator. */
    uint64_t bits = (a + 1) * 0x9e3779b97f4a7c15U + b;
    bits = (bits ^ bits >> 30) * 0xbf58476d1ce4e5b9U;
    bits = (bits ^ bits >> 27) * 0x94d049bb133111ebU;
    return bits ^ bits >> 31;
}

void *allocate(size_t size)
{
    void *memory = calloc(1, size ? size : 1);
    if (!memory) FAIL("no private memory for %zu bytes", size);
    return memory;
}
