/* The command line. */
#ifndef BFS_OPTIONS_H
#define BFS_OPTIONS_H

#include "bfs.h"

struct options {
    const char *path; /* NULL: generate a graph */
    struct read_options reading;
    unsigned scale;
    uint64_t seed;
    char *source;
    unsigned repeats;
    const char *distances_path, *edges_path;
};

/* Every PE calls this. It ends the program after --help or a mistake. */
struct options parse_options(int argc, char **argv);

#endif
