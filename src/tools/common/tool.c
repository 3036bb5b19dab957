/* Fatal messages, allocation and lists of words for the command-line tools. */
#include "tools/common/tool.h"

#include <ctype.h>
#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

void strata_mask_controls(char *text)
{
    for (; *text; text++)
        if (iscntrl((unsigned char)*text)) *text = '?';
}

void strata_die(int status, const char *format, ...)
{
    char message[2048];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    strata_mask_controls(message);
    fflush(stdout);
    fprintf(stderr, "%s: %s\n", strata_tool_name, message);
    /* Other threads may be running, so no exit handler may pull their state away. */
    _exit(status);
}

void strata_exit_after_printing(void)
{
    if (fflush(stdout) != 0 || ferror(stdout))
        strata_die(STRATA_EXIT_FAILURE, "cannot write to standard output: %s", strerror(errno));
    _exit(0);
}

void *strata_resize(void *memory, size_t bytes)
{
    memory = realloc(memory, bytes ? bytes : 1);
    if (!memory) strata_die(STRATA_EXIT_FAILURE, "out of memory");
    return memory;
}

char *strata_format(const char *format, ...)
{
    char *text;
    va_list arguments;
    va_start(arguments, format);
    int length = vasprintf(&text, format, arguments);
    va_end(arguments);
    if (length < 0) strata_die(STRATA_EXIT_FAILURE, "out of memory");
    return text;
}

bool strata_starts_with(const char *text, const char *prefix)
{
    return strncmp(text, prefix, strlen(prefix)) == 0;
}

int strata_exec_status(int error)
{
    return error == ENOENT ? STRATA_EXIT_NOT_FOUND : STRATA_EXIT_CANNOT_RUN;
}

void strata_words_add(struct strata_words *words, const char *word)
{
    words->items = strata_resize(words->items, (words->count + 2) * sizeof *words->items);
    words->items[words->count++] = (char *)word; /* exec's vector is not const, but is only read */
    words->items[words->count] = NULL;
}

void strata_words_add_all(struct strata_words *words, char *const *more)
{
    for (; more && *more; more++)
        strata_words_add(words, *more);
}

void strata_words_split(struct strata_words *words, char *text)
{
    for (;;) {
        while (isspace((unsigned char)*text))
            text++;
        if (!*text) return;

        strata_words_add(words, text);
        char *end = text;
        for (char quote = 0; *text && (quote || !isspace((unsigned char)*text)); text++) {
            if (*text == quote)
                quote = 0;
            else if (!quote && (*text == '\'' || *text == '"'))
                quote = *text;
            else if (*text == '\\' && quote != '\'' && text[1])
                *end++ = *++text;
            else
                *end++ = *text;
        }
        if (*text) text++;
        *end = '\0';
    }
}
