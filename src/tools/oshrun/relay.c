/* Keeps lines whole. A writer's text waits here until its line ends. The exceptions are a very
 * long line and PE 0's prompts: their start goes out early, and the other writers' text then waits
 * for their end. */
#include "tools/oshrun/relay.h"

#include "tools/common/tool.h"
#include "tools/oshrun/system.h"

#include <errno.h>
#include <math.h>
#include <poll.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/eventfd.h>
#include <sys/ioctl.h>
#include <unistd.h>

enum {
    CHUNK = 64 << 10,
    LONG_LINE = 1 << 20,
    /* Not reading a PE could deadlock the job, so past this much an open line is broken. */
    MAX_WAITING_BYTES = 256 << 20,
};

/* Seconds after which PE 0's unfinished line is shown, since it may be a prompt. */
#define PROMPT_DELAY 0.05
/* Seconds for which an open line on a terminal may keep the others' lines from a person's eyes. */
#define TERMINAL_PATIENCE 1.0

struct writer {
    atomic_int pipe; /* set by the main thread; -1 before that, and after end of file */
    char *text;
    size_t length, capacity;
    size_t whole; /* how much of the text is complete lines */
    double since; /* when the oldest of the text arrived */
    bool ended;
    bool is_binary;
};

struct strata_relay {
    int output, wake, done;
    int pes;
    bool tag_lines, is_terminal;
    atomic_bool finishing;
    atomic_int error;
    struct writer *open_line; /* whose unfinished line the output ends with */
    size_t waiting_bytes;
    size_t staged_bytes;
    char staged[CHUNK];
    struct writer writers[];
};

static void flush(struct strata_relay *relay)
{
    for (size_t sent = 0; sent < relay->staged_bytes && !relay->error;) {
        ssize_t written = write(relay->output, relay->staged + sent, relay->staged_bytes - sent);
        if (written >= 0)
            sent += (size_t)written;
        else if (errno == EAGAIN)
            poll(&(struct pollfd){.fd = relay->output, .events = POLLOUT}, 1, -1);
        else if (errno != EINTR)
            relay->error = errno;
    }
    relay->staged_bytes = 0;
}

static void stage(struct strata_relay *relay, const char *text, size_t length)
{
    while (length > 0) {
        size_t room = CHUNK - relay->staged_bytes;
        size_t part = length < room ? length : room;
        memcpy(relay->staged + relay->staged_bytes, text, part);
        relay->staged_bytes += part;
        text += part;
        length -= part;
        if (relay->staged_bytes == CHUNK) flush(relay);
    }
}

/* Sends the first `length` bytes of a writer's text: its whole lines, or all of it. */
static void emit(struct strata_relay *relay, struct writer *writer, size_t length)
{
    if (length == 0) return;
    if (relay->open_line && relay->open_line != writer) {
        if (!relay->open_line->is_binary) stage(relay, "\n", 1);
        relay->open_line = NULL;
    }

    int pe = (int)(writer - relay->writers);
    bool tagged = relay->tag_lines && pe < relay->pes;
    for (const char *at = writer->text, *end = at + length, *next; at < end; at = next) {
        const char *newline = tagged ? memchr(at, '\n', (size_t)(end - at)) : NULL;
        next = newline ? newline + 1 : end;
        if (tagged && !relay->open_line) {
            char tag[16];
            stage(relay, tag, (size_t)snprintf(tag, sizeof tag, "[%d] ", pe));
        }
        stage(relay, at, (size_t)(next - at));
        relay->open_line = next[-1] == '\n' ? NULL : writer;
    }

    relay->waiting_bytes -= length;
    writer->length -= length;
    memmove(writer->text, writer->text + length, writer->length);
    writer->whole = 0;
    writer->since = strata_now();
}

static void end_writer(struct writer *writer)
{
    if (writer->pipe >= 0) close(writer->pipe);
    writer->pipe = -1;
    writer->ended = true;
}

static void receive(struct strata_relay *relay, struct writer *writer, size_t most)
{
    if (writer->capacity - writer->length < most) {
        writer->capacity = writer->length + writer->length / 2 + most;
        writer->text = strata_resize(writer->text, writer->capacity);
    }
    char *fresh = writer->text + writer->length;
    ssize_t length = read(writer->pipe, fresh, most);
    if (length < 0 && (errno == EAGAIN || errno == EINTR)) return;
    if (length <= 0) {
        end_writer(writer);
        return;
    }

    if (writer->length == 0) writer->since = strata_now();
    writer->length += (size_t)length;
    relay->waiting_bytes += (size_t)length;
    const char *newline = memrchr(fresh, '\n', (size_t)length);
    if (newline) writer->whole = (size_t)(newline + 1 - writer->text);
    if (memchr(fresh, '\0', (size_t)length)) writer->is_binary = true;
}

/* When a writer's text, or its first part, may be sent; *length says how much. */
static double due(const struct strata_relay *relay, const struct writer *writer, size_t *length)
{
    *length = writer->whole ? writer->whole : writer->length;
    if (*length == 0) return INFINITY;
    if (relay->open_line == writer || relay->waiting_bytes > MAX_WAITING_BYTES) return 0;

    bool is_ready = writer->whole || writer->ended || writer->length >= LONG_LINE;
    if (relay->open_line && !relay->open_line->ended)
        return is_ready && relay->is_terminal ? writer->since + TERMINAL_PATIENCE : INFINITY;
    if (is_ready) return 0;
    return writer == relay->writers ? writer->since + PROMPT_DELAY : INFINITY;
}

/* Returns the time at which there will be more to send, even if nothing new arrives. */
static double emit_what_is_due(struct strata_relay *relay)
{
    double next;
    bool sent;
    do {
        double now = strata_now();
        next = INFINITY;
        sent = false;
        if (relay->open_line && relay->open_line->ended)
            emit(relay, relay->open_line, relay->open_line->length);
        for (struct writer *writer = relay->writers; writer <= relay->writers + relay->pes;
             writer++) {
            size_t length;
            double when = due(relay, writer, &length);
            if (when <= now) {
                emit(relay, writer, length);
                sent = true;
            } else if (when < next) {
                next = when;
            }
        }
    } while (sent);
    flush(relay);
    return next;
}

/* Takes only what is there now, in case a process that we could not end is still writing. */
static void drain(struct strata_relay *relay, struct writer *writer)
{
    int available = 0;
    if (writer->pipe >= 0 && ioctl(writer->pipe, FIONREAD, &available) == 0 && available > 0)
        receive(relay, writer, (size_t)available);
    end_writer(writer);
}

static void *run(void *argument)
{
    struct strata_relay *relay = argument;
    int writers = relay->pes + 1;
    struct pollfd *watched = strata_resize(NULL, ((size_t)writers + 1) * sizeof *watched);
    watched[writers] = (struct pollfd){.fd = relay->wake, .events = POLLIN};

    for (double next = INFINITY; !relay->finishing; next = emit_what_is_due(relay)) {
        for (int i = 0; i < writers; i++) {
            if (relay->error && relay->writers[i].pipe >= 0) end_writer(&relay->writers[i]);
            watched[i] = (struct pollfd){.fd = relay->writers[i].pipe, .events = POLLIN};
        }
        if (poll(watched, (nfds_t)writers + 1, strata_milliseconds_until(next)) <= 0) continue;
        eventfd_t wakes;
        if (watched[writers].revents) eventfd_read(relay->wake, &wakes);
        for (int i = 0; i < writers; i++)
            if (watched[i].revents) receive(relay, &relay->writers[i], CHUNK);
    }

    for (int i = 0; i < writers; i++)
        drain(relay, &relay->writers[i]);
    emit_what_is_due(relay);
    free(watched);
    eventfd_write(relay->done, 1);
    return NULL;
}

struct strata_relay *strata_relay_start(int output, int pes, bool tag_lines, int done)
{
    size_t bytes = sizeof(struct strata_relay) + ((size_t)pes + 1) * sizeof(struct writer);
    struct strata_relay *relay = memset(strata_resize(NULL, bytes), 0, bytes);
    relay->output = output;
    relay->wake = strata_must(eventfd(0, EFD_CLOEXEC), "open an eventfd");
    relay->done = done;
    relay->pes = pes;
    relay->tag_lines = tag_lines;
    relay->is_terminal = isatty(output);
    for (int i = 0; i <= pes; i++)
        relay->writers[i].pipe = -1;

    pthread_t thread;
    errno = pthread_create(&thread, NULL, run, relay);
    strata_must(errno ? -1 : 0, "start a thread");
    pthread_detach(thread);
    return relay;
}

int strata_relay_open(struct strata_relay *relay, int writer)
{
    int ends[2];
    strata_open_pipe(ends);
    relay->writers[writer].pipe = ends[0];
    eventfd_write(relay->wake, 1);
    return ends[1];
}

void strata_relay_finish(struct strata_relay *relay)
{
    relay->finishing = true;
    eventfd_write(relay->wake, 1);
}

int strata_relay_error(const struct strata_relay *relay)
{
    return relay->error;
}
