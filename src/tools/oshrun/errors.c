/* Text is held back only from a mark's first byte, a control character, and only for as long as it
 * goes on like a marked line. So prompts and progress bars are not delayed. */
#include "tools/oshrun/errors.h"

#include "hangs/sighting.h"
#include "tools/oshrun/inquiry.h"

#include <errno.h>
#include <poll.h>
#include <string.h>
#include <unistd.h>

#define MARK_LENGTH (sizeof STRATA_SIGHTING_MARK - 1)
enum { LONGEST_TAG = 128 };

static struct {
    char text[LONGEST_TAG + STRATA_SIGHTING_LINE];
    size_t tag_length; /* the launcher's, before the mark */
    size_t length;     /* 0 if nothing is held */
} held;
static bool is_in_line;

/* The launcher may have made the file non-blocking, through its standard output. */
static void write_errors(const char *text, size_t size)
{
    if (size > 0) is_in_line = text[size - 1] != '\n';
    while (size > 0) {
        ssize_t written = write(STDERR_FILENO, text, size);
        if (written < 0 && errno != EAGAIN) return;
        if (written < 0) {
            poll(&(struct pollfd){STDERR_FILENO, POLLOUT, 0}, 1, -1);
            continue;
        }
        text += written;
        size -= (size_t)written;
    }
}

void strata_errors_finish(void)
{
    write_errors(held.text, held.length);
    held.length = 0;
}

void strata_errors_insert(const char *lines)
{
    if (is_in_line) write_errors("\n", 1);
    write_errors(lines, strlen(lines));
}

/* The length of "[1,0]<stderr>:" from mpirun, or " 3: " from srun, if the text ends with one. */
static size_t tag_at_end(const char *text, size_t size)
{
    const char *newline = memrchr(text, '\n', size), *line = newline ? newline + 1 : text;
    size_t length = (size_t)(text + size - line);
    char tag[LONGEST_TAG] = "";
    if (length >= sizeof tag) return 0;
    memcpy(tag, line, length);
    const char *colon = strrchr(tag, ':');
    if (!colon || colon[1 + (colon[1] == ' ')] != '\0') return 0;
    bool is_label = colon > tag && tag + strspn(tag, " 0123456789") == colon;
    return is_label || (tag[0] == '[' && strstr(tag, "]<stderr>")) ? length : 0;
}

/* Returns whether the byte belongs to the held line. */
static bool hold(char byte)
{
    size_t place = held.length - held.tag_length;
    if (place < MARK_LENGTH ? byte != STRATA_SIGHTING_MARK[place]
                            : held.length == sizeof held.text - 1) {
        strata_errors_finish();
        return false;
    }
    held.text[held.length++] = byte;
    if (byte == '\n') {
        held.text[held.length - 1] = '\0';
        held.length = 0;
        strata_inquiry_hear(held.text + held.tag_length);
    }
    return true;
}

void strata_errors_pass(const char *text, size_t size)
{
    for (const char *end = text + size; text < end;) {
        if (held.length > 0) {
            text += hold(*text);
            continue;
        }
        const char *mark = memchr(text, STRATA_SIGHTING_MARK[0], (size_t)(end - text));
        size_t plain = (size_t)((mark ? mark : end) - text);
        held.tag_length = mark ? tag_at_end(text, plain) : 0;
        write_errors(text, plain - held.tag_length);
        if (!mark) return;
        held.length = held.tag_length + 1;
        memcpy(held.text, mark - held.tag_length, held.length);
        text = mark + 1;
    }
}
