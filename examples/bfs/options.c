/* Parses the command line. */
#include "options.h"

#include <errno.h>
#include <getopt.h>
#include <limits.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

static const char usage[] =
    "usage: oshrun -np N bfs [OPTION...] [FILE]\n"
    "Searches an undirected graph breadth first. FILE lists an edge on each line, and - is\n"
    "standard input. Without FILE, the graph is generated.\n"
    "  --source VERTEX   start here (default: the first vertex of the first edge)\n"
    "  --repeat N        search N times and report the median time (default 5)\n"
    "  --distances OUT   write each vertex and its distance, -1 if it was not reached\n"
    "  --edges OUT       write the edges\n"
    "With FILE:\n"
    "  --names           vertices are any text, not only whole numbers\n"
    "  --skip LINES      pass over so many lines at the start\n"
    "Without FILE:\n"
    "  --scale S         up to 2^S vertices, and 16 times as many edges (default 18)\n"
    "  --seed N          the same seed gives the same graph (default 1)\n";

/* All PEs come to the same verdict, so PE 0 speaks and they leave together. */
static _Noreturn __attribute__((format(printf, 1, 2))) void refuse(const char *format, ...)
{
    if (shmem_my_pe() == 0) {
        va_list arguments;
        va_start(arguments, format);
        fputs("bfs: ", stderr);
        vfprintf(stderr, format, arguments);
        fputs("; see bfs --help\n", stderr);
        va_end(arguments);
    }
    shmem_finalize();
    exit(2);
}

static unsigned long long number(const char *option, unsigned long long least,
                                 unsigned long long most)
{
    const char *digits = whole_number(optarg);
    errno = 0;
    unsigned long long value = digits ? strtoull(digits, NULL, 10) : 0;
    if (!digits || errno || value < least || value > most)
        refuse("%s takes a whole number from %llu to %llu, not \"%s\"", option, least, most,
               optarg);
    return value;
}

struct options parse_options(int argc, char **argv)
{
    static const struct option known[] = {
        {"source", required_argument, NULL, 'v'},
        {"repeat", required_argument, NULL, 'r'},
        {"distances", required_argument, NULL, 'd'},
        {"edges", required_argument, NULL, 'e'},
        {"names", no_argument, NULL, 'n'},
        {"skip", required_argument, NULL, 'k'},
        {"scale", required_argument, NULL, 's'},
        {"seed", required_argument, NULL, 'x'},
        {"help", no_argument, NULL, 'h'},
        {0},
    };
    struct options options = {.scale = 18, .seed = 1, .repeats = 5};
    bool generating = false;

    for (int option; (option = getopt_long(argc, argv, ":h", known, NULL)) != -1;) {
        switch (option) {
        case 'v':
            options.source = optarg;
            break;
        case 'r':
            options.repeats = (unsigned)number("--repeat", 1, 1000000);
            break;
        case 'd':
            options.distances_path = optarg;
            break;
        case 'e':
            options.edges_path = optarg;
            break;
        case 'n':
            options.reading.names = true;
            break;
        case 'k':
            options.reading.skip = (unsigned long)number("--skip", 0, UINT_MAX);
            break;
        case 's':
            options.scale = (unsigned)number("--scale", 1, MAX_SCALE);
            generating = true;
            break;
        case 'x':
            options.seed = number("--seed", 0, UINT64_MAX);
            generating = true;
            break;
        case 'h':
            if (shmem_my_pe() == 0) fputs(usage, stdout);
            shmem_finalize();
            exit(EXIT_SUCCESS);
        case ':':
            refuse("%s needs a value", argv[optind - 1]);
        default:
            refuse("there is no option %s", argv[optind - 1]);
        }
    }
    if (argc - optind > 1) refuse("give one file, not %d", argc - optind);
    options.path = argv[optind];
    if (options.path && generating) refuse("give a file, or --scale and --seed, but not both");
    return options;
}
