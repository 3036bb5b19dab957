/* Lists of sightings, and their form as a line of fields with tabs between them. */
#include "hangs/sighting.h"

#include "base/message.h"

#include <ctype.h>
#include <inttypes.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* Names come from the program, and may hold line breaks or terminal escapes. */
static const char *copy_text(const char *text)
{
    size_t length = text ? strlen(text) : 0;
    char *copy = strata_allocate(length + 1, 1);
    for (size_t i = 0; i < length; i++)
        copy[i] = iscntrl((unsigned char)text[i]) ? '?' : text[i];
    return copy;
}

void strata_sightings_add(struct strata_sightings *list, struct strata_sighting sighting)
{
    if (list->count == list->capacity) {
        list->capacity = 2 * list->capacity + 16;
        struct strata_sighting *items = strata_allocate(list->capacity, sizeof *items);
        if (list->items) memcpy(items, list->items, list->count * sizeof *items);
        free(list->items);
        list->items = items;
    }
    sighting.where = copy_text(sighting.where);
    sighting.what = copy_text(sighting.what);
    sighting.members = copy_text(sighting.members);
    list->items[list->count++] = sighting;
}

void strata_sightings_clear(struct strata_sightings *list)
{
    for (size_t i = 0; i < list->count; i++) {
        free((void *)list->items[i].where);
        free((void *)list->items[i].what);
        free((void *)list->items[i].members);
    }
    free(list->items);
    *list = (struct strata_sightings){0};
}

size_t strata_sighting_encode(const struct strata_sighting *sighting, bool is_last,
                              char line[STRATA_SIGHTING_LINE])
{
    return (size_t)snprintf(line, STRATA_SIGHTING_LINE,
                            STRATA_SIGHTING_MARK "\t%d\t%d\t%d\t%u\t%d\t%" PRIu64 "\t%" PRIu64
                                                 "\t%d\t%.500s\t%.1000s\t%.2400s\t.\n",
                            is_last, sighting->pe, (int)sighting->plight, sighting->seconds,
                            (int)sighting->awaits, sighting->identity, sighting->address,
                            sighting->ahead + 1, sighting->where, sighting->what,
                            sighting->members);
}

/* A bad field leaves nothing to read, which the end of the line then shows. */
static uint64_t take_number(char **rest, uint64_t highest)
{
    char *field = strsep(rest, "\t"), *end = NULL;
    uint64_t number = field && isdigit((unsigned char)*field) ? strtoull(field, &end, 10) : 0;
    if (end && !*end && number <= highest) return number;
    *rest = NULL;
    return 0;
}

bool strata_sighting_decode(char *line, struct strata_sighting *sighting, bool *is_last)
{
    if (strcmp(strsep(&line, "\t"), STRATA_SIGHTING_MARK) != 0) return false;
    *is_last = take_number(&line, 1) != 0;
    sighting->pe = (int)take_number(&line, INT_MAX);
    sighting->plight = (enum strata_plight)take_number(&line, STRATA_PLIGHTS - 1);
    sighting->seconds = (unsigned)take_number(&line, UINT_MAX);
    sighting->awaits = (enum strata_await)take_number(&line, STRATA_AWAITS_NETWORK);
    sighting->identity = take_number(&line, UINT64_MAX);
    sighting->address = take_number(&line, UINT64_MAX);
    sighting->ahead = (int)take_number(&line, INT_MAX) - 1;
    sighting->where = strsep(&line, "\t");
    sighting->what = strsep(&line, "\t");
    sighting->members = strsep(&line, "\t");
    /* A terminal on the way may have added a carriage return. */
    return line && (strcmp(line, ".") == 0 || strcmp(line, ".\r") == 0);
}
