/* Formats the library's messages, and sees to it that one fault gives one line. */
#include "base/message.h"

#include <ctype.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { LINE_LIMIT = 1024 };

struct strata_messages strata_messages = {.pe = -1, .failure_status = EXIT_FAILURE};

static int speaking_pe(void)
{
    if (strata_messages.pe >= 0) return strata_messages.pe;
    static const char *const ranks[] = {"PMIX_RANK", "PMI_RANK", "SLURM_PROCID"};
    for (size_t i = 0; i < STRATA_COUNT(ranks); i++) {
        const char *rank = getenv(ranks[i]);
        if (rank) return (int)strtol(rank, NULL, 10);
    }
    return 0;
}

/* One write, so that the lines of different PEs never mix. */
static void say(const char *level, const char *routine, const char *format, va_list arguments)
{
    char line[LINE_LIMIT];
    int head = snprintf(line, sizeof line, "strata: PE %d: %s%s%s", speaking_pe(), level,
                        routine ? routine : "", routine ? ": " : "");
    vsnprintf(line + head, sizeof line - (size_t)head, format, arguments);
    size_t length = strlen(line);
    /* Quoted settings may hold line breaks or terminal escapes. */
    for (size_t i = 0; i < length; i++)
        if (iscntrl((unsigned char)line[i])) line[i] = '?';
    line[length] = '\n';
    if (write(STDERR_FILENO, line, length + 1) < 0) return;
}

/* A PE that expects another to report the fault waits to be ended. If it outlives the wait, the
 * fault was its own. */
static void defer_to_first_reporter(bool everywhere)
{
    uint32_t *first_error = strata_messages.first_error;
    unsigned seconds = 0;
    if ((everywhere || !first_error) && speaking_pe() != 0)
        seconds = !everywhere ? 1 : strata_messages.follows_on_host ? 6 : 3;
    else if (first_error && __atomic_exchange_n(first_error, 1, __ATOMIC_RELAXED))
        seconds = 5;
    while (seconds > 0)
        seconds = sleep(seconds);
}

static _Noreturn void die(bool everywhere, const char *routine, const char *format,
                          va_list arguments)
{
    if (ftrylockfile(stdout) == 0) {
        fflush(stdout);
        funlockfile(stdout);
    }
    defer_to_first_reporter(everywhere);
    char call[LINE_LIMIT / 4] = "";
    if (routine) snprintf(call, sizeof call / 2, "%s", routine);
    if (routine && strata_messages.name_caller)
        strata_messages.name_caller(call + strlen(call), sizeof call / 2);
    say("", routine ? call : NULL, format, arguments);
    if (strata_messages.end_job) strata_messages.end_job(strata_messages.failure_status);
    _exit(strata_messages.failure_status);
}

void strata_fatal(const char *routine, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    die(false, routine, format, arguments);
}

void strata_fatal_once(const char *routine, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    die(true, routine, format, arguments);
}

void strata_warn(const char *routine, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    say("warning: ", routine, format, arguments);
    va_end(arguments);
}

void strata_debug(const char *format, ...)
{
    if (!strata_messages.debug) return;
    va_list arguments;
    va_start(arguments, format);
    say("debug: ", NULL, format, arguments);
    va_end(arguments);
}

bool strata_refuse(struct strata_reason *why, const char *format, ...)
{
    /* Through a copy, so that a caller can wrap the reason that it was given. */
    struct strata_reason reason;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(reason.text, sizeof reason.text, format, arguments);
    va_end(arguments);
    *why = reason;
    return false;
}

void *strata_allocate(size_t count, size_t size)
{
    void *memory = calloc(count ? count : 1, size ? size : 1);
    if (!memory)
        strata_fatal(NULL, "no private memory is left for %zu bytes; free some or raise ulimit -v",
                     strata_product(count, size));
    return memory;
}
