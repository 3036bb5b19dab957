/* Chooses how many relays the job's output needs: none, one for both streams, or one each. */
#include "tools/oshrun/output.h"

#include "tools/oshrun/relay.h"
#include "tools/oshrun/system.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <stdarg.h>
#include <stdio.h>
#include <sys/eventfd.h>
#include <sys/stat.h>
#include <unistd.h>

static struct strata_relay *relays[2]; /* the last one in use carries standard error */
static int relay_count, relays_done, done_event;
static int messages = STDERR_FILENO;

static bool same_file(int one, int other)
{
    struct stat a, b;
    return fstat(one, &a) == 0 && fstat(other, &b) == 0 && a.st_dev == b.st_dev &&
           a.st_ino == b.st_ino;
}

void strata_output_start(int pes, bool tag_lines)
{
    done_event = strata_must(eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK), "open an eventfd");
    /* A lone PE has nobody to collide with, and keeps the terminal for debuggers and editors. */
    if (pes == 1 && !tag_lines) return;

    /* With one destination, one pipe keeps each PE's output and errors in their order. */
    relay_count = same_file(STDOUT_FILENO, STDERR_FILENO) ? 1 : 2;
    for (int i = 0; i < relay_count; i++)
        relays[i] = strata_relay_start(STDOUT_FILENO + i, pes, tag_lines, done_event);
    messages = strata_relay_open(relays[relay_count - 1], pes);
}

static int duplicate(int descriptor)
{
    return strata_must(fcntl(descriptor, F_DUPFD_CLOEXEC, 0), "copy a descriptor");
}

void strata_output_open(int pe, int *out, int *err)
{
    *out = relay_count ? strata_relay_open(relays[0], pe) : duplicate(STDOUT_FILENO);
    *err = relay_count == 2 ? strata_relay_open(relays[1], pe)
                            : duplicate(relay_count ? *out : STDERR_FILENO);
}

void strata_say(const char *format, ...)
{
    char message[1024];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    strata_mask_controls(message);
    dprintf(messages, "%s: %s\n", strata_tool_name, message);
}

void strata_say_lines(const char *lines)
{
    dprintf(__atomic_load_n(&messages, __ATOMIC_RELAXED), "%s", lines);
}

int strata_output_finish(void)
{
    for (int i = 0; i < relay_count; i++)
        strata_relay_finish(relays[i]);
    __atomic_store_n(&messages, STDERR_FILENO, __ATOMIC_RELAXED);
    return done_event;
}

bool strata_output_is_written(void)
{
    eventfd_t count;
    if (eventfd_read(done_event, &count) == 0) relays_done += (int)count;
    return relays_done == relay_count;
}

bool strata_output_is_broken(void)
{
    struct pollfd streams[] = {{.fd = STDOUT_FILENO}, {.fd = STDERR_FILENO}};
    return strata_output_error() || poll(streams, 2, 0) > 0;
}

int strata_output_error(void)
{
    for (int i = 0; i < relay_count; i++) {
        int error = strata_relay_error(relays[i]);
        if (error && error != EPIPE) return error;
    }
    return 0;
}
