/* Reads an edge list as SNAP, KONECT, Network Repository, Matrix Market and spreadsheets write
 * them. What could be taken in two ways is refused, with its line. */
#include "bfs.h"
#include "table.h"

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

/* More rows of text than this are a graph of names, not a title and a header. */
#define MAX_HEADING_ROWS 5

struct reader {
    struct table table;
    struct edge_list *list;
    bool names;
    int column[2]; /* of an edge's two ends */
    int heading_rows;
    bool titled;    /* a header has named those columns */
    bool two_sided; /* each column numbers its vertices separately */
    bool expect_size;
    unsigned long long promised_edges;
};

static char *skip_digits(char *text)
{
    while (isdigit((unsigned char)*text))
        text++;
    return text;
}

/* The digits of "012", "+12", "12.0" or "1.20e+01", cut out in place; NULL for any other text.
 * That includes "1.2e+17", which has lost digits, and "12.000", which may be twelve thousand. */
char *whole_number(char *text)
{
    text += *text == '+';
    char *point = skip_digits(text);
    char *fraction = point + (*point == '.');
    char *end = skip_digits(fraction);
    size_t places = (size_t)(end - fraction), shift = 0;
    if (point == text || (places == 3 && !*end)) return NULL;

    if (tolower((unsigned char)end[0]) == 'e' && end[1] == '+') shift = strtoul(end + 2, &end, 10);
    if (*end || shift > places) return NULL;
    for (size_t place = shift; place < places; place++)
        if (fraction[place] != '0') return NULL;

    memmove(point, fraction, shift);
    point[shift] = '\0';
    while (text[0] == '0' && text[1])
        text++;
    return text;
}

static bool begins(const char *text, const char *prefix)
{
    return strncasecmp(text, prefix, strlen(prefix)) == 0;
}

static void read_comment(struct reader *reader)
{
    static const char *const errors[] = {"#DIV/0!", "#N/A", "#NAME?", "#NUM!", "#REF!", "#VALUE!"};
    const struct table *table = &reader->table;
    for (size_t i = 0; i < sizeof errors / sizeof *errors; i++)
        if (begins(table->comment, errors[i]))
            fail("%s, line %lu: %s is a spreadsheet's error, not a vertex; correct the cell",
                 table->name, table->line, errors[i]);

    if (reader->list->edges || table->comment[0] != '%') return;
    const char *text = table->comment + strspn(table->comment, "% \t");
    if (table->line == 1 && begins(text, "bip ")) reader->two_sided = true;
    if (!begins(text, "MatrixMarket")) return;
    if (strstr(text, " array "))
        fail("%s, line %lu: a dense Matrix Market array lists no edges; save it in coordinate "
             "format",
             table->name, table->line);
    reader->expect_size = true;
}

/* Matrix Market's first row is "rows columns entries". */
static bool read_size(struct reader *reader)
{
    struct table *table = &reader->table;
    reader->expect_size = false;
    if (table->fields != 3) return false;
    unsigned long long size[3];
    for (int i = 0; i < 3; i++) {
        if (!whole_number(table->field[i])) return false;
        size[i] = strtoull(table->field[i], NULL, 10);
    }
    reader->two_sided = size[0] != size[1];
    reader->promised_edges = size[2];
    return true;
}

/* The first column with one of these titles, alone or followed by the like of "_id"; else -1. */
static int titled_column(const struct table *table, const char *const *titles)
{
    for (int column = 0; column < table->fields; column++) {
        for (const char *const *title = titles; *title; title++) {
            if (!begins(table->field[column], *title)) continue;
            const char *rest = table->field[column] + strlen(*title);
            if (!isalpha((unsigned char)*rest) || begins(rest, "node") || begins(rest, "id"))
                return column;
        }
    }
    return -1;
}

/* Takes the current row as a title or a header, if it is one. */
static bool read_heading(struct reader *reader)
{
    static const char *const from_titles[] = {"source", "src", "from", NULL};
    static const char *const to_titles[] = {"target", "dst", "dest", "destination", "to", NULL};
    struct table *table = &reader->table;
    int from = titled_column(table, from_titles), to = titled_column(table, to_titles);
    bool titled = from >= 0 && to >= 0;
    if (!titled) {
        if (reader->names || reader->titled || reader->heading_rows >= MAX_HEADING_ROWS)
            return false;
        for (int column = 0; column < table->fields && column < 2; column++) {
            const char *field = table->field[column];
            if (isdigit((unsigned char)field[strspn(field, "+-")])) return false;
        }
        /* pandas and R put row numbers first, under an empty title. */
        from = table->fields > 2 && !*table->field[0];
        to = from + 1;
    } else if (table->separator == ' ' && from == 0 && to == 2 && table->fields > 3 &&
               strcasecmp(table->field[1], table->field[3]) == 0) {
        to = 1; /* titles of two words, as in "from node  to node" */
    }
    reader->titled = titled;
    reader->column[0] = from;
    reader->column[1] = to;
    reader->heading_rows++;
    return true;
}

static uint32_t read_vertex(struct reader *reader, int end)
{
    const struct table *table = &reader->table;
    int column = reader->column[end];
    if (column >= table->fields || !*table->field[column])
        fail("%s, line %lu: column %d is empty; an edge needs two vertices, as in \"3 7\"",
             table->name, table->line, column + 1);

    char *field = table->field[column];
    const char *name = field;
    if (!reader->names) name = whole_number(field);
    if (!reader->names && !name) {
        field[strcspn(field, "\n")] = '\0';
        fail("%s, line %lu: \"%.40s\" is not a plain whole number; correct it, or give --names if "
             "vertices have names%s",
             table->name, table->line, field,
             reader->list->edges ? "" : ", or --skip LINES to pass over a heading");
    }
    if (end == 0 || !reader->two_sided) return edges_vertex(reader->list, name);

    size_t size = strlen(name) + 2;
    char *second_side = allocate(size, 1);
    snprintf(second_side, size, "b%s", name);
    uint32_t vertex = edges_vertex(reader->list, second_side);
    free(second_side);
    return vertex;
}

static void read_row(struct reader *reader)
{
    struct table *table = &reader->table;
    if (table->comment) read_comment(reader);
    if (!table->fields) return;
    if (!reader->list->edges) {
        if (reader->expect_size && read_size(reader)) return;
        if (read_heading(reader)) return;
    }
    uint32_t from = read_vertex(reader, 0);
    edges_add(reader->list, from, read_vertex(reader, 1));
}

/* Under a header, or between names, two tabs enclose an empty cell. Otherwise they only align. */
static bool tabs_are_strict(const struct reader *reader)
{
    if (reader->names || reader->heading_rows) return true;
    const char *row = reader->table.next;
    return !reader->list->edges && !isdigit((unsigned char)row[strspn(row, " \t")]);
}

void edges_read(struct edge_list *list, const char *path, struct read_options options)
{
    const char *extension = strrchr(path, '.');
    struct reader reader = {
        .list = list,
        .names = options.names,
        .column = {0, 1},
        .expect_size = extension && strcasecmp(extension, ".mtx") == 0,
    };
    struct table *table = &reader.table;
    table_open(table, path);
    while (table->next_line <= options.skip && *table->next)
        table_skip_line(table);

    for (;;) {
        table->strict_tabs = tabs_are_strict(&reader);
        if (!table_next_row(table)) break;
        read_row(&reader);
    }
    if (list->edges < reader.promised_edges)
        fail("%s ends after %zu of the %llu entries that it announces; download it again",
             table->name, list->edges, reader.promised_edges);
    if (!list->edges)
        fail("%s has no edges; write each on a line, as in \"3 7\"%s", table->name,
             reader.heading_rows && !reader.names ? ", or give --names if vertices have names"
                                                  : "");
    table_close(table);
}
