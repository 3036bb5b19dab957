/* The boards lie in one memfd, which a PE opens through /proc. They outlast their PEs, and hold
 * for every node and transport, since reading them asks nothing of the job. */
#include "tools/oshrun/boards.h"

#include "hangs/observe.h"
#include "hangs/report.h"
#include "tools/oshrun/options.h"
#include "tools/oshrun/output.h"

#include <errno.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

static char *boards; /* NULL if they could not be had, for this reason: */
static int failure;
static int pe_count;
static int open_requests; /* the one being answered, and those that came meanwhile */

static struct strata_board *board_of(int pe)
{
    return (struct strata_board *)(boards + (size_t)pe * STRATA_BOARD_BYTES);
}

static void *map_file(int file, size_t size)
{
    /* Past this limit, ftruncate would raise a signal. */
    struct rlimit limit;
    errno = EFBIG;
    if (getrlimit(RLIMIT_FSIZE, &limit) != 0 || limit.rlim_cur < size ||
        ftruncate(file, (off_t)size) != 0)
        return MAP_FAILED;
    return mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
}

/* A job runs as well without them, so a failure waits until a report is asked for. */
void strata_boards_open(int pes)
{
    pe_count = pes;
    unsetenv(STRATA_BOARDS_VARIABLE);
    int file = memfd_create(STRATA_BOARDS_FILE, MFD_CLOEXEC);
    void *mapped = file < 0 ? MAP_FAILED : map_file(file, (size_t)pes * STRATA_BOARD_BYTES);
    failure = errno;
    if (mapped == MAP_FAILED) return;
    boards = mapped;
    char *path = strata_format("/proc/%d/fd/%d", (int)getpid(), file);
    setenv(STRATA_BOARDS_VARIABLE, path, 1);
    free(path);
}

/* Under a wrapper the library knows better, and may have said so already. */
void strata_boards_note_start(int pe, pid_t id)
{
    if (boards)
        __atomic_compare_exchange_n(&board_of(pe)->pid, &(int){0}, id, false, __ATOMIC_RELAXED,
                                    __ATOMIC_RELAXED);
}

void strata_boards_note_exit(int pe, int wait_status)
{
    if (!boards) return;
    board_of(pe)->wait_status = wait_status;
    /* Pairs with the load in observe.c. */
    __atomic_store_n(&board_of(pe)->has_ended, true, __ATOMIC_RELEASE);
}

static void print_report(void)
{
    struct strata_observed pes[STRATA_MAX_LOCAL_PES];
    struct strata_sightings seen = {0};
    for (int pe = 0; pe < pe_count; pe++)
        pes[pe] = (struct strata_observed){pe, board_of(pe)};
    strata_observe(pes, pe_count, pe_count, &seen);
    char *text = strata_hang_report(&seen, pe_count, strata_tool_name);
    if (text) strata_say_lines(text);
    free(text);
    strata_sightings_clear(&seen);
}

/* One more report answers all the requests that came during the last. */
static void *answer_requests(void *unused)
{
    for (int taken = 1; taken > 0;
         taken = __atomic_sub_fetch(&open_requests, taken, __ATOMIC_ACQ_REL))
        print_report();
    return unused;
}

void strata_boards_report(void)
{
    if (!boards) {
        strata_say("cannot say what the PEs wait for, since there was no shared memory for that "
                   "(%s); raise ulimit -f and ulimit -v",
                   strerror(failure));
        return;
    }
    if (__atomic_fetch_add(&open_requests, 1, __ATOMIC_ACQ_REL) > 0) return;
    pthread_t thread;
    if (pthread_create(&thread, NULL, answer_requests, NULL) == 0)
        pthread_detach(thread);
    else
        answer_requests(NULL);
}

bool strata_boards_are_reporting(void)
{
    return __atomic_load_n(&open_requests, __ATOMIC_ACQUIRE) > 0;
}
