/* Reads and writes the words and sizes that people type in settings. */
#ifndef STRATA_BASE_TEXT_H
#define STRATA_BASE_TEXT_H

#include "base/util.h"

/* A piece of a string, with no terminator. Print it with "%.*s" and STRATA_QUOTE. */
struct strata_text {
    const char *start;
    size_t length;
};

/* Bounded, so that the remedy which follows a quotation is never cut off. */
#define STRATA_QUOTE(text) (int)strata_min((text).length, 60), (text).start

struct strata_text strata_text_of(const char *string);

/* Drops blanks, line ends and matching quotes from both ends. */
struct strata_text strata_text_trim(struct strata_text text);

/* Removes and returns what precedes the first separator, which is dropped. */
struct strata_text strata_text_take(struct strata_text *rest, const char *separators);

/* These two ignore case. */
bool strata_text_equal(struct strata_text a, struct strata_text b);
bool strata_text_is(struct strata_text text, const char *word);

/* Whether it is one of the words that switch a setting off. */
bool strata_text_means_off(struct strata_text text);

/* Digits only, up to `limit`. */
bool strata_text_to_int(struct strata_text text, int limit, int *value);

/* A number with an optional multiplier (K, M, G or T), rounded up to whole bytes. Letters after the
 * multiplier are skipped, and `rest` receives whatever follows those. */
bool strata_text_to_size(struct strata_text text, size_t *size, struct strata_text *rest);

/* At most one letter added, dropped or changed, or two swapped. Ignores case. */
bool strata_text_is_near(struct strata_text text, const char *word);

struct strata_size_text {
    char text[24];
};
struct strata_size_text strata_size_text(size_t size);

/* Such as "1.5 GiB", valid to the end of the full expression. */
#define STRATA_SIZE(size) (strata_size_text(size).text)

#endif
