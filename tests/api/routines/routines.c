/* Looking through the lists of routines. */
#include "routines.h"

#include <string.h>

const struct spelling *choose_spelling(int argc, char **argv)
{
    if (scenario_is("generic", argc, argv)) return &generic_spelling;
    if (scenario_is("overloaded", argc, argv)) return &overloaded_spelling;
    if (argc > 1) FAIL("'%s' is no spelling; give generic, overloaded or nothing", argv[1]);
    return &typed_spelling;
}

const struct routine *find_routine(const struct routine *list, const char *name)
{
    for (; list->name; list++)
        if (strcmp(list->name, name) == 0) return list;
    FAIL("%s is not in the list", name);
}

size_t count_routines(const struct routine *list)
{
    size_t count = 0;
    while (list[count].name)
        count++;
    return count;
}
