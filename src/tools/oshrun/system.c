/* Clocks, pipes and failed system calls. */
#include "tools/oshrun/system.h"

#include "tools/common/tool.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <math.h>
#include <string.h>
#include <unistd.h>

double strata_now(void)
{
    return (double)strata_now_ns() / STRATA_SECOND;
}

int strata_milliseconds_until(double deadline)
{
    if (isinf(deadline)) return -1;
    double left = (deadline - strata_now()) * 1000;
    return left <= 0 ? 0 : left >= INT_MAX - 1 ? INT_MAX : (int)left + 1;
}

int strata_must(int result, const char *action)
{
    if (result < 0) strata_die(STRATA_EXIT_FAILURE, "cannot %s: %s", action, strerror(errno));
    return result;
}

void strata_open_pipe(int ends[2])
{
    strata_must(pipe2(ends, O_CLOEXEC), "open a pipe");
    strata_must(fcntl(ends[0], F_SETFL, O_NONBLOCK), "set up a pipe");
}
