/* Reads a gcc or clang command line far enough to tell whether it compiles and whether it links. */
#include "tools/common/tool.h"
#include "tools/oshcc/oshcc.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

/* A response file may name itself. */
enum { MAX_RESPONSE_DEPTH = 16 };

/* Each list has a space on both sides of every word. */
static const char stop_before_linking[] =
    " -c -S -E -M -MM -r -fsyntax-only --compile --assemble --preprocess --analyze --precompile ";

static const char take_next_word[] =
    " -o -x -I -L -D -U -B -A -T -u -e -z -MF -MT -MQ -MJ -include -imacros -isystem -iquote"
    " -idirafter -iprefix -iwithprefix -iwithprefixbefore -isysroot -imultilib -include-pch"
    " -Xlinker -Xassembler -Xpreprocessor -Xclang -mllvm -target -arch -specs -wrapper -aux-info"
    " -dumpbase -dumpbase-ext -dumpdir --param --sysroot --output ";

static const char header_suffixes[] = " .h .hh .hp .hpp .hxx .h++ .H .HPP .tcc ";

struct scan {
    bool has_input, has_linker_input, stops_early, is_static;
    enum { BY_SUFFIX, HEADER, NOT_HEADER } language;
    enum { ANYTHING, VALUE, LANGUAGE } next;
};

static bool listed(const char *list, const char *word)
{
    size_t length = strlen(word);
    if (length == 0 || strchr(word, ' ')) return false;
    for (const char *at = list; (at = strstr(at, word)); at++)
        if (at[-1] == ' ' && at[length] == ' ') return true;
    return false;
}

static void note_language(struct scan *scan, const char *name)
{
    if (strcmp(name, "none") == 0)
        scan->language = BY_SUFFIX;
    else
        scan->language = strstr(name, "-header") ? HEADER : NOT_HEADER;
}

/* A header alone is precompiled; naming a library beside it would make the compiler link. */
static void note_input(struct scan *scan, const char *name)
{
    const char *suffix = strrchr(name, '.');
    bool is_header = scan->language == BY_SUFFIX ? suffix && listed(header_suffixes, suffix)
                                                 : scan->language == HEADER;
    scan->has_input = true;
    scan->has_linker_input |= !is_header;
}

static void note_word(struct scan *scan, const char *word)
{
    if (scan->next != ANYTHING) {
        if (scan->next == LANGUAGE) note_language(scan, word);
        scan->next = ANYTHING;
    } else if (word[0] != '-' || word[1] == '\0') {
        note_input(scan, word);
    } else if (listed(take_next_word, word)) {
        scan->next = strcmp(word, "-x") == 0 ? LANGUAGE : VALUE;
    } else if (strata_starts_with(word, "-x")) {
        note_language(scan, word + 2);
    } else if (strata_starts_with(word, "-l") || strata_starts_with(word, "-Wl,")) {
        scan->has_input = scan->has_linker_input = true;
    } else {
        scan->stops_early |= listed(stop_before_linking, word);
        scan->is_static |= listed(" -static --static -static-pie ", word);
    }
}

/* Only a regular file: reading a pipe would leave nothing for the compiler. */
static char *read_response_file(const char *path)
{
    struct stat about;
    if (stat(path, &about) != 0 || !S_ISREG(about.st_mode)) return NULL;
    FILE *file = fopen(path, "r");
    if (!file) return NULL;
    char *text = strata_resize(NULL, (size_t)about.st_size + 1);
    text[fread(text, 1, (size_t)about.st_size, file)] = '\0';
    fclose(file);
    return text;
}

static void scan_words(struct scan *scan, char *const *words, int depth)
{
    for (; words && *words; words++) {
        bool names_file = **words == '@' && depth < MAX_RESPONSE_DEPTH;
        char *text = names_file ? read_response_file(*words + 1) : NULL;
        if (!text) {
            note_word(scan, *words);
            continue;
        }
        struct strata_words inner = {0};
        strata_words_split(&inner, text);
        scan_words(scan, inner.items, depth + 1);
        free(inner.items);
        free(text);
    }
}

struct strata_intent strata_intent_of(char *const *arguments)
{
    struct scan scan = {0};
    scan_words(&scan, arguments, 0);
    bool links = scan.has_linker_input && !scan.stops_early;
    return (struct strata_intent){
        .has_input = scan.has_input,
        .links = links,
        .links_statically = links && scan.is_static,
    };
}
