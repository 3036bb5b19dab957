/* Loads a text file, and splits its rows at tabs, spaces, commas, semicolons or bars. */
#include "table.h"

#include "bfs.h"

#include <ctype.h>
#include <errno.h>
#include <iconv.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define SPARE_BYTES 2 /* for a final newline and a terminator */

static bool starts_with(const char *text, size_t size, const char *prefix)
{
    return size >= strlen(prefix) && memcmp(text, prefix, strlen(prefix)) == 0;
}

static void refuse_compressed(const char *name, const char *bytes, size_t size)
{
    static const struct {
        const char *magic, *format, *unpack;
    } formats[] = {
        {"\x1f\x8b", "gzip", "gzip -dc"},  {"BZh9", "bzip2", "bzip2 -dc"},
        {"\3757zXZ", "xz", "xz -dc"},      {"\x28\xb5\x2f\xfd", "zstd", "zstd -dc"},
        {"PK\x03\x04", "zip", "unzip -p"},
    };
    for (size_t i = 0; i < sizeof formats / sizeof *formats; i++)
        if (starts_with(bytes, size, formats[i].magic))
            fail("%s is compressed with %s; unpack it first, or run: %s FILE | oshrun -np %d bfs -",
                 name, formats[i].format, formats[i].unpack, shmem_n_pes());
}

static char *read_text(FILE *file, const char *name, size_t *size)
{
    size_t capacity = 1 << 16;
    char *bytes = allocate(capacity + SPARE_BYTES, 1);
    *size = fread(bytes, 1, capacity, file);
    refuse_compressed(name, bytes, *size);
    bool utf16 = starts_with(bytes, *size, "\xff\xfe") || starts_with(bytes, *size, "\xfe\xff");
    if (!utf16 && memchr(bytes, 0, *size))
        fail("%s is not a text file; if it is an archive, unpack it and name the edge list", name);
    while (*size == capacity) {
        capacity *= 2;
        bytes = resize(bytes, capacity + SPARE_BYTES, 1);
        *size += fread(bytes + *size, 1, capacity - *size, file);
    }
    if (ferror(file)) fail("cannot read %s: %s", name, strerror(errno));
    if (!utf16) return bytes;

    size_t room = 2 * *size;
    char *text = allocate(room + SPARE_BYTES, 1), *from = bytes, *to = text;
    iconv_t converter = iconv_open("UTF-8", "UTF-16");
    if ((intptr_t)converter == -1 || iconv(converter, &from, size, &to, &room) == (size_t)-1)
        fail("cannot decode %s as UTF-16; save it as UTF-8", name);
    iconv_close(converter);
    free(bytes);
    *size = (size_t)(to - text);
    return text;
}

/* Drops a byte-order mark, and ends every line with '\n' alone. */
static void normalise(const struct table *table, size_t size)
{
    char *text = table->text, *to = text;
    unsigned long line = 1;
    text[size] = '\0';
    for (size_t at = starts_with(text, size, "\xef\xbb\xbf") ? 3 : 0; at < size; at++) {
        if (!text[at]) fail("%s, line %lu: a zero byte; the file is damaged", table->name, line);
        if (text[at] == '\r' && text[at + 1] == '\n') continue;
        *to = (char)(text[at] == '\r' ? '\n' : text[at]);
        line += *to++ == '\n';
    }
    memcpy(to, "\n", SPARE_BYTES);
}

void table_open(struct table *table, const char *path)
{
    bool piped = strcmp(path, "-") == 0;
    FILE *file = piped ? stdin : fopen(path, "rb");
    if (!file) fail("cannot open %s: %s", path, strerror(errno));
    *table = (struct table){.name = piped ? "standard input" : path, .next_line = 1};
    size_t size;
    table->next = table->text = read_text(file, table->name, &size);
    if (!piped) fclose(file);
    normalise(table, size);
}

void table_close(struct table *table)
{
    free(table->text);
}

void table_skip_line(struct table *table)
{
    if (!*table->next) return;
    table->next = strchr(table->next, '\n') + 1;
    table->next_line++;
}

/* The first separator decides, so that the comma in "1;2;0,5" is not one. ' ' means any blanks. */
static char separator_of(const struct table *table, const char *row)
{
    const char *at = row + strspn(row, " ");
    while (*at == '"' && strchr(at + 1, '"'))
        at = strchr(at + 1, '"') + 1;
    size_t digits = strspn(at, "0123456789"), spaces = strspn(at + digits, " ");
    if (digits && spaces && isdigit((unsigned char)at[digits + spaces])) return ' ';

    at += strcspn(at, "\t,;|\n");
    if (*at == '\n' || (*at == '\t' && !table->strict_tabs)) return ' ';
    return *at;
}

static char *skip_padding(char *at, char separator)
{
    while (*at == ' ' || (*at == '\t' && separator != '\t'))
        at++;
    return at;
}

/* Copies the quoted text at table->next to `to`, and returns the end of the copy. */
static char *unquote(struct table *table, char *to)
{
    char *at = table->next;
    for (char quote = *at++; *at != quote || *++at == quote; *to++ = *at++) {
        if (!*at)
            fail("%s, line %lu: a quote is never closed; close or remove it", table->name,
                 table->line);
        table->next_line += *at == '\n';
    }
    table->next = at;
    return to;
}

/* Cuts the next field out in place, without its padding and quotes. */
static char *cut_field(struct table *table, bool *last)
{
    char separator = table->separator;
    char *field = table->next = skip_padding(table->next, separator);
    char *end = *field == '"' ? unquote(table, field) : field;
    char *at = table->next;
    while (*at != '\n' && *at != separator && !(separator == ' ' && *at == '\t'))
        *end++ = *at++;
    *last = *at == '\n';
    table->next = at + 1;
    while (end > field && isblank((unsigned char)end[-1]))
        end--;
    *end = '\0';
    return skip_padding(field, ' ');
}

/* Returns false at the end of the file. */
bool table_next_row(struct table *table)
{
    if (!*table->next) return false;
    table->line = table->next_line;
    table->fields = 0;
    table->comment = NULL;

    char *start = skip_padding(table->next, ' ');
    if (*start == '#' || *start == '%') {
        table_skip_line(table);
        table->next[-1] = '\0';
        table->comment = start;
        return true;
    }
    table->separator = separator_of(table, table->next);
    bool last = false;
    for (size_t column = 0; !last; column++) {
        char *field = cut_field(table, &last);
        if (column >= MAX_FIELDS) continue;
        table->field[column] = field;
        if (*field) table->fields = (int)column + 1;
    }
    table->next_line++;
    return true;
}
