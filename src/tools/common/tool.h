/* What every command-line tool needs: fatal messages, allocation and lists of words. */
#ifndef STRATA_TOOLS_TOOL_H
#define STRATA_TOOLS_TOOL_H

#include "base/path.h"
#include "base/util.h"

/* Exit statuses, with the meanings that shells and timeout(1) give them. */
enum {
    STRATA_EXIT_FAILURE = 1,
    STRATA_EXIT_USAGE = 2,
    STRATA_EXIT_TIMEOUT = 124,
    STRATA_EXIT_CANNOT_RUN = 126,
    STRATA_EXIT_NOT_FOUND = 127,
    STRATA_EXIT_SIGNAL_BASE = 128,
};

/* Each tool defines the name that opens its messages. */
extern const char strata_tool_name[];

/* For a message: the settings and arguments that it quotes may hold line breaks or escapes. */
void strata_mask_controls(char *text);

/* Prints one line, after any output so far. */
_Noreturn void strata_die(int status, const char *format, ...) STRATA_PRINTF(2, 3);

/* Ends a tool whose whole job was to print something, failing if that could not be written. */
_Noreturn void strata_exit_after_printing(void);

/* These end the tool when memory runs out. */
void *strata_resize(void *memory, size_t bytes);
char *strata_format(const char *format, ...) STRATA_PRINTF(1, 2);

bool strata_starts_with(const char *text, const char *prefix);

/* The status that a shell gives when exec fails with `error`. */
int strata_exec_status(int error);

/* A growing argument vector. It borrows its words, and `items` ends with NULL once it has any. */
struct strata_words {
    char **items;
    size_t count;
};

void strata_words_add(struct strata_words *words, const char *word);
void strata_words_add_all(struct strata_words *words, char *const *more);

/* Cuts `text`, in place, into words at white space, honouring quotes and backslashes. */
void strata_words_split(struct strata_words *words, char *text);

#endif
