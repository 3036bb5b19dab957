/* Starting and ending a test program, and checking results. A failed check ends the job. */
#ifndef TEST_CHECK_H
#define TEST_CHECK_H

#include <shmemx.h>
#include <stdbool.h>

#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))
#define KIB ((size_t)1 << 10)
#define MIB ((size_t)1 << 20)
#define GIB ((size_t)1 << 30)

/* This PE's place in the world team. */
extern int my_pe, n_pes;

/* Initialises the library, which may be initialised already; finish_test matches it. */
void start_test(void);
int finish_test(void);

/* Prints the line by which the driver knows that this PE ran to its end, and returns 0. */
int report_success(void);

/* Ends the program on all PEs, which must all call it, with the status of a skipped test. */
__attribute__((noreturn)) void skip_test(const char *reason);

/* Whether the program's first argument is `name`. */
bool scenario_is(const char *name, int argc, char **argv);

/* Names what this thread does next, for the message of a failure. */
__attribute__((format(printf, 1, 2))) void describe(const char *format, ...);

__attribute__((noreturn, format(printf, 3, 4))) void fail_at(const char *file, int line,
                                                             const char *format, ...);
void count_check(void);
void check_equal_at(const char *file, int line, const char *text, long long actual,
                    long long expected);

#define FAIL(...) fail_at(__FILE__, __LINE__, __VA_ARGS__)
#define CHECK(condition) ((condition) ? count_check() : FAIL("%s is false", #condition))
#define CHECK_EQUAL(actual, expected) \
    check_equal_at(__FILE__, __LINE__, #actual, (long long)(actual), (long long)(expected))

/* With $STRATA_TEST_KIND set to fam, the tests' spaces are in $SHMEM_FAM_POOL. */
bool tests_fam(void);
/* With STRATA_TEST_KIND=nic, create_space insists on the memory of the card. */
bool tests_nic(void);

/* With $SHMEM_CHECK set, mistakes that a routine would refuse end the job instead. */
bool is_checked(void);

/* Around direct accesses, as a pool with software coherence requires. */
#define PUBLISH(object) shmemx_space_publish(&(object), sizeof(object))
#define FRESH(object) (shmemx_space_refresh(&(object), sizeof(object)), (object))

/* A large job does less on each PE, since its PEs may all share a few cores. So does one
 * with a $STRATA_TEST_SCALE of 0.01 or less, which is for simulated cards. */
bool is_large_job(void);

/* The length of a stress loop: `usual`, less with many PEs, times $STRATA_TEST_SCALE. */
int rounds(int usual);

void sleep_ms(int milliseconds);

/* Well-stirred bits that depend on the arguments alone, so that a PE can predict another's data. */
uint64_t mix(uint64_t a, uint64_t b);

/* Zeroed private memory; never NULL. */
void *allocate(size_t size);

#endif
