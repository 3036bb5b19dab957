/* Reads a text file as rows of fields. */
#ifndef BFS_TABLE_H
#define BFS_TABLE_H

#include <stdbool.h>

#define MAX_FIELDS 64

struct table {
    const char *name; /* for messages */
    char *text;       /* the whole file, in UTF-8 with lines that end in '\n' */
    char *next;
    unsigned long line, next_line;
    bool strict_tabs; /* each tab ends a field, rather than any run of blanks */

    const char *comment; /* the current row, if it is a comment */
    int fields;          /* up to the last that is not empty */
    char *field[MAX_FIELDS];
    char separator;
};

/* The path "-" is standard input. */
void table_open(struct table *table, const char *path);
void table_skip_line(struct table *table);
bool table_next_row(struct table *table);
void table_close(struct table *table);

#endif
